#include "experiment/figures/figures.h"

#include "base/alloc.h"
#include "base/text.h"
#include "experiment/figures/own_figures.h"

const char *const output_names[] = {"same", "differs", "varies", NULL};
const char *const behaviour_names[] = {"at-once", "slow", "waits", NULL};
ONE_ROW_EACH(behaviour_names, BEHAVIOUR_WAITS + 1);

static const OwnColumn latency_columns[] = {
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

static const OwnColumn blocking_columns[] = {
    [BLOCKING_IDLE] = {.name = "idle_us"},
    [BLOCKING_BEHIND_LONG] = {.name = "behind_long_us"},
    [BLOCKING_LONG_LENGTH] = {.name = "long_length_us"},
    [BLOCKING_BEHAVIOUR] = {"behaviour", behaviour_names},
    {0},
};
ONE_ROW_EACH(blocking_columns, BLOCKING_FIGURES);

static const OwnColumn pipeline_columns[] = {
    [PIPELINE_WHOLE_KERNEL] = {.name = "whole_kernel_us"},
    [PIPELINE_COPIES] = {.name = "copies_us"},
    [PIPELINE_BOUND] = {.name = "bound_us"},
    {0},
};
ONE_ROW_EACH(pipeline_columns, PIPELINE_FIGURES);

static const OwnColumn loop_columns[] = {
    [LOOP_PASS_WORK] = {.name = "pass_work_us"},
    [LOOP_PASS_OVERHEAD] = {.name = "pass_overhead_us"},
    [LOOP_WASTED] = {.name = "wasted_passes"},
    [LOOP_COPY_WAIT] = {.name = "copy_wait_us"},
    [LOOP_COPY_MOVE] = {.name = "copy_move_us"},
    {0},
};
ONE_ROW_EACH(loop_columns, LOOP_FIGURES);

static const OwnColumn side_by_side_columns[] = {
    {.name = "first_alone_us"},  {.name = "first_waited_us"},
    {.name = "first_ran_us"},    {.name = "other_alone_us"},
    {.name = "other_waited_us"}, {.name = "other_ran_us"},
    {.name = "overlap_us"},      {0},
};
ONE_ROW_EACH(side_by_side_columns, SIDES_FIGURES);

_Static_assert((int)LATENCY_FIGURES <= MOST_OWN_FIGURES &&
                   (int)BLOCKING_FIGURES <= MOST_OWN_FIGURES &&
                   (int)PIPELINE_FIGURES <= MOST_OWN_FIGURES &&
                   (int)LOOP_FIGURES <= MOST_OWN_FIGURES && (int)SIDES_FIGURES <= MOST_OWN_FIGURES,
               "too many figures");

const OwnColumn *own_columns(KindId kind) {
    static const OwnColumn none[] = {{0}};
    static const OwnColumn *const by_kind[KIND_COUNT] = {[KIND_LATENCY] = latency_columns,
                                                         [KIND_BLOCKING] = blocking_columns,
                                                         [KIND_PIPELINE] = pipeline_columns,
                                                         [KIND_LOOP] = loop_columns,
                                                         [KIND_SIDE_BY_SIDE] =
                                                             side_by_side_columns};
    return by_kind[kind] ? by_kind[kind] : none;
}

Figures no_figures(void) {
    return (Figures){.wall = {NAN, NAN, NAN},
                     .event = NAN,
                     .submit = NAN,
                     .span = NAN,
                     .peak = NONE,
                     .latency = NAN,
                     .serial = NAN,
                     .kernel = NAN,
                     .build = NAN,
                     .repay = NAN,
                     .started = NAN,
                     .registers = NAN,
                     .occupancy = NAN,
                     .throughput = NAN,
                     .clock_error = NAN,
                     .clock_change = NAN,
                     .busy_percent = NAN,
                     .busy_wall = NAN,
                     .output = (OutputCheck)NONE,
                     .own = no_own_figures()};
}

// A call that waits grows with the kernel. One that is only slow does not.
Behaviour behaviour_of(Behind shorter, Behind longer) {
    if (longer.call - shorter.call > (longer.length - shorter.length) / 2)
        return BEHAVIOUR_WAITS;
    return shorter.call > AT_ONCE_US ? BEHAVIOUR_SLOW : BEHAVIOUR_AT_ONCE;
}

void figures_compare(Figures *figures, const double walls[REFERENCE_COUNT]) {
    figures->serial = walls[REFERENCE_SERIAL];
    double saved = walls[REFERENCE_STREAMS] - figures->wall.median;
    figures->repay = saved > 0 ? ceil(figures->build / saved) : NAN;
    if (isnan(walls[REFERENCE_KERNEL]) && isnan(walls[REFERENCE_COPIES])) // it is no pipeline
        return;
    double kernel = figures->own.of[PIPELINE_WHOLE_KERNEL] = walls[REFERENCE_KERNEL];
    double copies = figures->own.of[PIPELINE_COPIES] = walls[REFERENCE_COPIES];
    figures->own.of[PIPELINE_BOUND] = isnan(kernel + copies) ? NAN : fmax(kernel, copies);
}
