#include "executor/executor.h"

#include <math.h>

Figures no_figures(void) {
    return (Figures){
        .wall = {NAN, NAN, NAN},
        .event = NAN,
        .submit = NAN,
        .span = NAN,
        .peak = NONE,
        .serial = NAN,
        .kernel = NAN,
        .repay = NAN,
        .clock_error = NAN,
        .clock_change = NAN,
        .metrics = no_metrics(),
    };
}

void figures_compare(Figures *figures, const double walls[REFERENCE_COUNT]) {
    figures->serial = walls[REFERENCE_SERIAL];
    double saved = walls[REFERENCE_STREAMS] - figures->wall.median;
    figures->repay = saved > 0 ? ceil(figures->metrics.of[METRIC_BUILD] / saved) : NAN;
    double kernel = figures->metrics.of[METRIC_WHOLE_KERNEL] = walls[REFERENCE_KERNEL];
    double copies = figures->metrics.of[METRIC_COPIES] = walls[REFERENCE_COPIES];
    figures->metrics.of[METRIC_BOUND] = isnan(kernel + copies) ? NAN : fmax(kernel, copies);
}
