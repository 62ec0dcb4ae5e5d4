#include "experiment/verdict/room.h"

#include <math.h>
#include <sys/param.h>

// What the running kernels held, on the average SM.
typedef struct {
    double used[SM_RESOURCE_COUNT];
    int64_t set_aside;
} Usage;

static Usage usage_at(const TimelineIndex *indexed, double time) {
    const Device *device = indexed->device;
    Usage usage = {0};
    int first = last_ended_by(indexed, time) + 1;
    for (int at = first; at < MIN(indexed->work_count, first + 2 * device->resident_kernels);
         at++) {
        const Span *span = span_at(indexed, indexed->by_end[at]);
        if (!span_is_kernel(span) || span->start > time)
            continue;
        double blocks = fmin((double)span->grid / device->sms, span->blocks_per_sm);
        for (SmResource resource = 0; resource < SM_RESOURCE_COUNT; resource++)
            usage.used[resource] += blocks * (double)block_need(device, span->footprint, resource);
        usage.set_aside = MAX(usage.set_aside, shared_set_aside(device, span->footprint));
    }
    return usage;
}

Shortage shortage_for(const TimelineIndex *indexed, int kernel, int holder) {
    const Device *device = indexed->device;
    Footprint footprint = span_at(indexed, kernel)->footprint;
    double time = fmin(span_at(indexed, holder)->end, span_at(indexed, kernel)->start);
    Usage usage = usage_at(indexed, nextafter(time, -INFINITY));
    if (usage.used[SM_BLOCK_SLOTS] < 1 - 1e-9) // some SM was idle
        return (Shortage){NONE, 0};
    for (SmResource resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        if (usage.used[resource] + (double)block_need(device, footprint, resource) >
            (double)sm_supply(device, resource))
            return (Shortage){(int)resource, 0};
    double shared = usage.used[SM_SHARED] + (double)block_need(device, footprint, SM_SHARED);
    return shared > (double)usage.set_aside ? (Shortage){SM_SHARED, usage.set_aside}
                                            : (Shortage){NONE, 0};
}
