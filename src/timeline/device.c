#include "timeline/device.h"

#include <sys/param.h>

enum { REGISTER_GRAIN = 256, SHARED_GRAIN = 128 };

#define DEVICE(member, type) \
    { #member, type, MEMBER(Device, member) }

const Field device_fields[] = {
    DEVICE(name, FIELD_TEXT),
    DEVICE(compute_capability, FIELD_TEXT),
    DEVICE(driver, FIELD_TEXT),
    DEVICE(toolkit, FIELD_TEXT),
    DEVICE(sms, FIELD_INT),
    DEVICE(threads_per_sm, FIELD_INT),
    DEVICE(blocks_per_sm, FIELD_INT),
    DEVICE(registers_per_sm, FIELD_INT),
    DEVICE(shared_per_sm, FIELD_INT),
    DEVICE(threads_per_block, FIELD_INT),
    DEVICE(shared_per_block, FIELD_INT),
    DEVICE(shared_reserved, FIELD_INT),
    DEVICE(resident_kernels, FIELD_INT),
    DEVICE(copy_engines, FIELD_INT),
    DEVICE(l2_bytes, FIELD_LONG),
    DEVICE(memory_bytes, FIELD_LONG),
    DEVICE(timer_step_us, FIELD_REAL),
    {0},
};

int64_t sm_supply(const Device *device, SmResource resource) {
    const int supplies[] = {device->threads_per_sm, device->blocks_per_sm, device->registers_per_sm,
                            device->shared_per_sm};
    return supplies[resource];
}

int64_t block_need(const Device *device, Footprint footprint, SmResource resource) {
    int64_t warps = howmany((int64_t)footprint.block, WARP);
    switch (resource) {
    case SM_THREADS:
        return warps * WARP;
    case SM_REGISTERS:
        return warps * roundup((int64_t)footprint.registers * WARP, REGISTER_GRAIN);
    case SM_SHARED:
        return roundup((int64_t)footprint.shared + device->shared_reserved, SHARED_GRAIN);
    default:
        return 1;
    }
}

// How many such blocks the resource alone would let onto one SM.
static int blocks_allowed(const Device *device, Footprint footprint, SmResource resource) {
    int64_t need = block_need(device, footprint, resource);
    return need > 0 ? (int)(sm_supply(device, resource) / need) : INT_MAX;
}

SmResource scarcest_resource(const Device *device, Footprint footprint) {
    SmResource scarcest = SM_THREADS;
    for (SmResource resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        if (blocks_allowed(device, footprint, resource) <
            blocks_allowed(device, footprint, scarcest))
            scarcest = resource;
    return scarcest;
}

int blocks_that_fit(const Device *device, Footprint footprint) {
    return blocks_allowed(device, footprint, scarcest_resource(device, footprint));
}
