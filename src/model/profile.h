// A device and its host, as the model knows them. profile.c says what each figure means.
#pragma once

#include <math.h>

#include "plan/device.h"
#include "plan/work.h"

enum { USUAL_STREAMS = 48 }; // with which the calls' costs are measured
enum { BLOCK_SIZES = 6 };    // 32 threads, doubling up to 1024

// Times are in microseconds, and rates in GB/s.
typedef struct {
    Device device;
    struct {
        double launch, record, wait, event, copy, memset, query, sync;
        double blocking_launch, launch_each, wait_each, blocking_wait_each;
        double malloc, map, unmap, unmap_each_mib;
        double graph, graph_branch, graph_join, graph_copy;
        double thread_crowding, wake;
        double launch_each_stream, dependent_launch, host_function, malloc_async, malloc_async_each,
            free_async, pool_tracking;
    } host;
    struct {
        double dispatch, gap, start_each, block_each, handover, barrier, timestamp, notice,
            least_kernel, depth;
        double graph_gap, dependent_gap, to_host_function, from_host_function, host_function_gap;
    } queue;
    struct {
        double poll, poll_first, poll_late;
        double least, up, down, crossing, memset;
        double stage_up, stage_up_cached, stage_down, stage_down_cached, cache_mib;
    } copy;
    double loads[KERNEL_COUNT][BLOCK_SIZES];
} Profile;

// `name` is a shipped profile's, or a file's.
bool profile_load(const char *name, Profile *profile, Error *error);
void profile_write(FILE *out, const Profile *profile);

static inline double transfer_us(int64_t bytes, double gb_per_s) {
    return (double)bytes / gb_per_s / 1e3;
}

// How many times slower two copies are while they cross, from their times alone and together.
static inline double crossing_of(double up, double down, double both) {
    return fmax(1, (both - fabs(up - down)) / fmax(1, fmin(up, down)));
}
