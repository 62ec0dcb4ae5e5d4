#include "plan/work.h"

#include "base/alloc.h"

const char *const kernel_names[] = {CHOSEN_KERNELS, "data", "own", "other", NULL};
const char *const host_memory_names[] = {"pinned", "pageable", NULL};
const char *const stream_kind_names[] = {"blocking", "nonblocking", "default", "per-thread", NULL};
ONE_ROW_EACH(kernel_names, KERNEL_OTHER + 1);
ONE_ROW_EACH(host_memory_names, HOST_PAGEABLE + 1);
ONE_ROW_EACH(stream_kind_names, STREAM_PER_THREAD + 1);
