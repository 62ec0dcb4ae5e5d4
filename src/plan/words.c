// The words by which configs and stored files name the members of this folder's enums.
#include "base/alloc.h"
#include "plan/limit.h"
#include "plan/seen.h"
#include "plan/work.h"

const char *const kernel_names[] = {CHOSEN_KERNELS, "data", "own", "other", NULL};
const char *const host_memory_names[] = {"pinned", "pageable", NULL};
const char *const stream_kind_names[] = {"blocking", "nonblocking", "default", "per-thread", NULL};
ONE_ROW_EACH(kernel_names, KERNEL_OTHER + 1);
ONE_ROW_EACH(host_memory_names, HOST_PAGEABLE + 1);
ONE_ROW_EACH(stream_kind_names, STREAM_PER_THREAD + 1);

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

const char *const seen_names[] = {
    "read",         "unread",          "rewritten",   "left-alone", "new-bytes",
    "same-bytes",   "just-downloaded", "same-launch", "new-shape",  "new-numbers",
    "new-pointers", "new-structs",     "counting",    "steering",   "host-memory",
    "choosing",     "new-memory",      "old-memory",  NULL};
