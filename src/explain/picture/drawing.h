// Makes the pictures of a baseline.
#pragma once

#include "explain/fixes/trials.h"
#include "explain/picture/picture.h"

// picture.c: one pass as it ran, and with the first finding's fix. Gives that pass's time.
Interval draw_pass(const Baseline *baseline, const Trials *trials, Picture *picture);
// marks.c: the ranges and the findings' calls within a stretch of time.
void find_marks(const Baseline *baseline, const Trials *trials, Interval stretch, Picture *marks);

// lanes.c: threads, streams and work, by the names that the program has for them.
// These go by the operations of a plan that may have been edited. Each gives a list to free: by
// thread, and by stream.
Label *thread_names(const Trace *trace, const Plan *plan);
Label *stream_names(const Plan *plan);
// With the operator or the line that the operation comes from. Free it.
char *name_with_issuer(const Trace *trace, int op, const char *name);
// The function or range that has most of the time before an operation, or "outside CUDA".
const char *host_work_before(const Trace *trace, int op);
