#include "experiment/measure/calibrations.h"

#include <string.h>

#include "base/alloc.h"
#include "experiment/config/steps.h"

void keep_first_calibrations(Calibrations *known, const Point *point, AloneTimes *alone_times) {
    Steps steps = point_steps(point);
    for (int step = 0; step < steps.count; step++) {
        const Work *work = &steps.at[step].work;
        if (steps.at[step].action != DO_KERNEL || kernel_is_own(work->kernel))
            continue;
        int i = 0;
        while (i < known->count && memcmp(&known->at[i].work, work, sizeof *work) != 0)
            i++;
        if (i == known->count)
            PUSH(known->at, known->count,
                 ((Calibration){.work = *work, .alone = alone_times->of[step]}));
        alone_times->of[step] = known->at[i].alone;
    }
}
