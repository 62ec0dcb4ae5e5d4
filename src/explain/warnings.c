#include "explain/explanation.h"

#include <math.h>

static void warn_of_lost_work(LostWork lost, Error *warning) {
    if (lost.launches > MOST_LOST_LAUNCHES)
        error_set(warning, "%.0f%% of the window's launches left no record of their kernels",
                  lost.launches);
    else
        error_set(warning,
                  "for %.0f%% of the window the host waits for work that is not in the recording, "
                  "such as lost kernels or another program's",
                  lost.waiting);
    APPEND(warning->text, ", so the GPU is less idle than it seems, and no fix was tried");
}

Warnings warnings_about(const Explanation *explanation) {
    Warnings warnings = {0};
    double replay_error = 0;
    const GpuSummary *gpus = explanation->gpus;
    for (const GpuSummary *gpu = gpus; gpu < gpus + explanation->gpu_count; gpu++) {
        replay_error = fmax(replay_error, gpu->replay_error);
        if (warnings.count == 0 && has_lost_work(gpu->lost_work))
            warn_of_lost_work(gpu->lost_work, &warnings.at[warnings.count++]);
    }
    if (replay_error > MOST_REPLAY_ERROR)
        error_set(&warnings.at[warnings.count++],
                  "the replay is %.0f%% off the recorded time, so the savings are unreliable",
                  replay_error);
    return warnings;
}
