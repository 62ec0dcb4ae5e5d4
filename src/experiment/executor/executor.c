#include "experiment/executor/executor.h"

#include <math.h>

#include "experiment/figures/pipeline.h"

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
