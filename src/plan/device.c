#include "plan/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "plan/work.h"

enum { REGISTER_GRAIN = 256 };

enum { MOST_BLOCKS_AN_SM = 256, MOST_RESIDENT_KERNELS = 1 << 24 };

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

bool device_is_usable(const Device *device, Error *error) {
    if (device->sms < 1 || device->sms > MOST_SMS)
        return FAIL(error, "sms is not from 1 to %d", MOST_SMS);
    if (device->blocks_per_sm < 1 || device->blocks_per_sm > MOST_BLOCKS_AN_SM)
        return FAIL(error, "blocks_per_sm is not from 1 to %d", MOST_BLOCKS_AN_SM);
    if (device->resident_kernels < 1 || device->resident_kernels > MOST_RESIDENT_KERNELS)
        return FAIL(error, "resident_kernels is not from 1 to %d", MOST_RESIDENT_KERNELS);
    return device->copy_engines > 0 || FAIL(error, "copy_engines must be 1 or more");
}

static long major_of(const Device *device) {
    return strtol(device->compute_capability, NULL, 10);
}

double sms_reached(const Device *device, int64_t blocks) {
    if (blocks == UNKNOWN_GRID || strcmp(device->name, UNNAMED_GPU) == 0)
        return NAN;
    return fmin(1, (double)blocks / device->sms);
}

bool has_dependent_launch(const Device *device) {
    return major_of(device) >= 9;
}

bool has_clusters(const Device *device) {
    return major_of(device) >= 9;
}

// These two are from NVIDIA's description of cuDevSmResourceSplitByCount.
static int partition_grain(const Device *device) {
    return major_of(device) >= 9 ? 8 : 2;
}

int smallest_partition(const Device *device) {
    return major_of(device) == 8 ? 4 : partition_grain(device);
}

bool partition_fits(const Device *device, int sms, Error *error) {
    int least = smallest_partition(device);
    if (sms >= device->sms)
        return FAIL(
            error,
            "a partition of %d SM%s does not fit: %.100s has %d, and the other streams need some",
            sms, plural(sms), device->name, device->sms);
    return (sms >= least && sms % partition_grain(device) == 0) ||
           FAIL(
               error,
               "a partition of %d SM%s does not fit: on %.100s, partitions have %d, %d, %d SMs and "
               "so on",
               sms, plural(sms), device->name, least, least + partition_grain(device),
               least + 2 * partition_grain(device));
}

int64_t sm_supply(const Device *device, SmResource resource) {
    const int supplies[] = {device->threads_per_sm, device->blocks_per_sm, device->registers_per_sm,
                            device->shared_per_sm};
    return supplies[resource];
}

// The register file is in equal partitions, and a warp's registers must all lie in one. So each
// warp also uses up its share of what is left over in its partition.
static int64_t registers_a_warp(const Device *device, int registers) {
    int partitions = strcmp(device->compute_capability, "6.0") == 0 ? 2 : 4;
    int64_t partition = device->registers_per_sm / partitions;
    int64_t own = roundup((int64_t)registers * WARP, REGISTER_GRAIN);
    return own > 0 && own <= partition ? partition / (partition / own) : own;
}

static int shared_grain(const Device *device) {
    return major_of(device) < 8 ? 256 : 128;
}

int64_t block_need(const Device *device, Footprint footprint, SmResource resource) {
    int64_t warps = howmany((int64_t)footprint.block, WARP);
    switch (resource) {
    case SM_THREADS:
        return warps * WARP;
    case SM_REGISTERS:
        return warps * registers_a_warp(device, footprint.registers);
    case SM_SHARED:
        return roundup((int64_t)footprint.shared + device->shared_reserved, shared_grain(device));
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

int64_t shared_set_aside(const Device *device, Footprint footprint) {
    static const int splits_kib[] = {8, 16, 32, 64, 100, 132, 164, 196}; // from cuda_occupancy.h
    int64_t wanted = block_need(device, footprint, SM_SHARED) * blocks_that_fit(device, footprint);
    for (int i = 0; i < COUNT_OF(splits_kib); i++)
        if (splits_kib[i] * KIB >= wanted)
            return MIN(splits_kib[i] * KIB, device->shared_per_sm);
    return device->shared_per_sm;
}

int engine_of(const Device *device, Action action) {
    if (action == DO_D2H || action == DO_RESULT)
        return device->copy_engines > 1 ? ENGINE_DOWN : ENGINE_UP;
    return action == DO_H2D ? ENGINE_UP : action == DO_MEMSET ? ENGINE_MEMSET : NONE;
}
