#include "experiment/figures/trace.h"

#include "base/alloc.h"

static const char *const window_names[] = {"steady", "profiled", "range", "times", "whole", NULL};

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
    [TRACE_GPU] = {.name = "gpu"},
    [TRACE_WINDOW] = {"window", window_names},
    [TRACE_PASS] = {.name = "pass_us"},
    [TRACE_PASS_COUNT] = {.name = "pass_count"},
    [TRACE_KEPT_DELAY] = {.name = "kept_delay_percent"},
    [TRACE_COMPUTE] = {.name = "compute_us"},
    [TRACE_EXPOSED_COMMUNICATION] = {.name = "exposed_communication_us"},
    [TRACE_EXPOSED_COPIES] = {.name = "exposed_copies_us"},
    [TRACE_EXPOSED_WAITS] = {.name = "exposed_waits_us"},
    [TRACE_IDLE] = {.name = "gpu_idle_us"},
    [TRACE_COMMUNICATION] = {.name = "communication_us"},
    [TRACE_COMMUNICATION_OVERLAP] = {.name = "communication_overlap_percent"},
    [TRACE_VARIABLES_PROVED] = {.name = "all_variables_proved_us"},
    [TRACE_PASS_DEVIATION] = {.name = "pass_deviation_us"},
    [TRACE_PASSES_NAMED] = {.name = "passes_named"},
    {0},
};
ONE_ROW_EACH(trace_columns, TRACE_FIGURES);
_Static_assert((int)TRACE_FIGURES <= MOST_OWN_FIGURES, "too many figures");
