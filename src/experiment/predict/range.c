// How far a measurement may lie from a prediction. The model's error is mostly in the host's costs,
// so the range comes from playing the point again on a quicker host and on a slower one.
#include <string.h>

#include "base/alloc.h"
#include "experiment/predict/predictor.h"

// Each of these is a miss that `make bench PARTS=model` shows. It also counts how many of its
// measurements the ranges hold.
#define HOST_ERROR 1.2       // a call's or a copy's cost, from one process or host to the next
#define DEVICE_ERROR 1.03    // the rest
#define POLLING_ERROR_US 4.0 // half a step of the copy engine's polling
#define FULL_CROWDING 1.0    // at which threads take turns, as they can inside the driver

static Profile with_host_costs(const Profile *profile, double factor) {
    Profile changed = *profile;
    double costs[sizeof changed.host / sizeof(double)];
    memcpy(costs, &changed.host, sizeof costs);
    for (int i = 0; i < COUNT_OF(costs); i++)
        costs[i] *= factor;
    memcpy(&changed.host, costs, sizeof costs);
    double *const rates[] = {&changed.copy.up,         &changed.copy.down,
                             &changed.copy.stage_up,   &changed.copy.stage_up_cached,
                             &changed.copy.stage_down, &changed.copy.stage_down_cached};
    for (int i = 0; i < COUNT_OF(rates); i++)
        *rates[i] /= factor;
    return changed;
}

// A slower host can also shorten a run, as by issuing into a queue that has emptied.
Estimate predicted_range(const Point *point, const Profile *profile, double wall) {
    Profile quicker = with_host_costs(profile, 1 / HOST_ERROR);
    Profile slower = with_host_costs(profile, HOST_ERROR);
    quicker.host.thread_crowding = profile->host.thread_crowding;
    slower.host.thread_crowding = fmax(profile->host.thread_crowding, FULL_CROWDING);
    double one = predicted_wall(point, &quicker);
    double other = predicted_wall(point, &slower);
    double low = fmin(wall, fmin(one, other)) / DEVICE_ERROR;
    return (Estimate){.median = wall,
                      .low = fmax(low / 2, low - POLLING_ERROR_US),
                      .high = fmax(wall, fmax(one, other)) * DEVICE_ERROR + POLLING_ERROR_US};
}
