// What analysis needs to know about a GPU.
#pragma once

#include <stdint.h>

#include "base/field.h"
#include "plan/action.h"

enum { WARP = 32, MOST_SMS = 4096 };

// The name of a GPU that a profile does not describe. Its limits are assumed.
#define UNNAMED_GPU "a GPU that the file does not name"

typedef struct {
    char name[256];
    char compute_capability[16];
    char driver[64];  // such as "580.65.06, CUDA 13.0"
    char toolkit[16]; // the runtime that was linked
    int sms;
    int threads_per_sm;
    int blocks_per_sm;
    int registers_per_sm;
    int shared_per_sm;
    int threads_per_block;
    int shared_per_block;
    int shared_reserved; // by the driver, for each block
    int resident_kernels;
    int copy_engines;
    int64_t l2_bytes;
    int64_t memory_bytes;
    double timer_step_us;
} Device;

extern const Field device_fields[];

// For facts that came from a file: fails if the model could not work with them.
bool device_is_usable(const Device *device, Error *error);

// The share of the SMs that a grid can reach, or NAN if it or the GPU is not known.
double sms_reached(const Device *device, int64_t blocks);
// Whether it can start a kernel before the one ahead of it in its stream has ended.
bool has_dependent_launch(const Device *device);
bool has_clusters(const Device *device);
// Fails, saying why, unless it can set so many SMs apart for one stream.
bool partition_fits(const Device *device, int sms, Error *error);
int smallest_partition(const Device *device);

typedef enum { SM_THREADS, SM_BLOCK_SLOTS, SM_REGISTERS, SM_SHARED, SM_RESOURCE_COUNT } SmResource;

// What one block takes from an SM.
typedef struct {
    int block;
    int shared;
    int registers; // a thread
} Footprint;

SmResource scarcest_resource(const Device *device, Footprint footprint);
int blocks_that_fit(const Device *device, Footprint footprint);

// How much of a resource an SM has, and how much one block takes.
int64_t sm_supply(const Device *device, SmResource resource);
int64_t block_need(const Device *device, Footprint footprint, SmResource resource);

// An idle SM splits its memory between shared memory and cache to suit the first kernel to come,
// and keeps that split until it is idle again. This is the shared memory that such a kernel leaves
// it.
int64_t shared_set_aside(const Device *device, Footprint footprint);

// What does one operation at a time, in the order in which they become ready. Memsets have no
// engine of their own, but one large memset takes all the memory's bandwidth, so they take turns
// too.
typedef enum { ENGINE_UP, ENGINE_DOWN, ENGINE_MEMSET, ENGINE_COUNT } EngineId;
// NONE for an action that needs none.
int engine_of(const Device *device, Action action);
