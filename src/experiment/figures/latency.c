#include "experiment/figures/latency.h"

#include "base/alloc.h"

const OwnColumn latency_columns[] = {
    [LATENCY_CONTEXT] = {.name = "context_us"},
    [LATENCY_FIRST_LAUNCH] = {.name = "first_launch_us"},
    [LATENCY_CALL] = {.name = "call_us"},
    [LATENCY_CALL_P90] = {.name = "call_p90_us"},
    [LATENCY_CALL_P99] = {.name = "call_p99_us"},
    [LATENCY_TO_START] = {.name = "to_start_us"},
    [LATENCY_TO_START_P90] = {.name = "to_start_p90_us"},
    [LATENCY_TO_START_P99] = {.name = "to_start_p99_us"},
    [LATENCY_TRIP] = {.name = "trip_us"},
    [LATENCY_TRIP_P90] = {.name = "trip_p90_us"},
    [LATENCY_TRIP_P99] = {.name = "trip_p99_us"},
    [LATENCY_CPU_CALL] = {.name = "cpu_call_us"},
    [LATENCY_QUEUE_DEPTH] = {.name = "queue_depth"},
    {0},
};
ONE_ROW_EACH(latency_columns, LATENCY_FIGURES);
_Static_assert((int)LATENCY_FIGURES <= MOST_OWN_FIGURES, "too many figures");
