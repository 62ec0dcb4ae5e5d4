#include "experiment/figures/figures.h"

#include <math.h>

#include "base/text.h"
#include "experiment/figures/blocking.h"
#include "experiment/figures/latency.h"
#include "experiment/figures/loop.h"
#include "experiment/figures/pipeline.h"
#include "experiment/figures/side_by_side.h"

const char *const output_names[] = {"same", "differs", "varies", NULL};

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
