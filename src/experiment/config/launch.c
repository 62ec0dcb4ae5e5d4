#include "experiment/config/launch.h"

#include "base/alloc.h"

const LaunchMode launch_modes[] = {
    [LAUNCH_STREAMS] = {.name = "streams"},
    [LAUNCH_SERIAL] = {"serial", .one_stream = true},
    [LAUNCH_GATED] = {"gated", .gated = true},
    [LAUNCH_GRAPH] = {"graph", .graph = true},
    [LAUNCH_THREADS] = {"threads", .threads = true},
    [LAUNCH_FUSED] = {"fused", .fused = true},
    {0},
};
ONE_ROW_EACH(launch_modes, LAUNCH_COUNT);
