// Threads, streams and work, by the names that the program has for them.
#pragma once

#include "recording/trace/trace.h"

// These go by the operations of a plan that may have been edited. Each gives a list to free: by
// thread, and by stream.
Label *thread_names(const Trace *trace, const Plan *plan);
Label *stream_names(const Plan *plan);

// With the operator or the line that the operation comes from. Free it.
char *name_with_issuer(const Trace *trace, int op, const char *name);
// The function or range that has most of the time before an operation, or "outside CUDA".
const char *host_work_before(const Trace *trace, int op);
