#include "figures/trace.h"

#include "base/alloc.h"

const OwnColumn trace_columns[] = {
    [TRACE_START_UP] = {.name = "start_up_us"},
    [TRACE_START_UP_LOADING] = {.name = "start_up_loading_us"},
    [TRACE_BUSY] = {.name = "busy_us"},
    [TRACE_KERNELS] = {.name = "kernels"},
    [TRACE_TRACING] = {.name = "tracing_us"},
    [TRACE_FOCUS] = {.name = "focus_us"},
    [TRACE_REPLAY_ERROR] = {.name = "replay_error_percent"},
    [TRACE_UNTRACED] = {.name = "untraced_us"},
    [TRACE_ALL_FIXES] = {.name = "all_fixes_save_us"},
    [TRACE_PAGE_FAULTS] = {.name = "page_faults_us"},
    {0},
};
ONE_ROW_EACH(trace_columns, TRACE_FIGURES);
_Static_assert((int)TRACE_FIGURES <= MOST_OWN_FIGURES, "too many figures");
