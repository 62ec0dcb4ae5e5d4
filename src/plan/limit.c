#include "plan/limit.h"

#include "base/alloc.h"

const char *const limit_names[] = {
    "none",        "launch",         "serial",    "host-block",   "host-work",
    "launch-held", "default-stream", "queues",    "sm-resources", "grid-limit",
    "contention",  "copy-engine",    "lazy-load", "unknown",      NULL,
};
ONE_ROW_EACH(limit_names, LIMIT_COUNT);

const char *const detail_names[] = {
    "threads",    "block-slots",     "registers",  "shared-memory", "pageable", "sync",
    "allocation", "blocking-launch", "full-queue", "host-function", NULL,
};
ONE_ROW_EACH(detail_names, DETAIL_COUNT);
