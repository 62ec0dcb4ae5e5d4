// What one kernel, copy or memset is asked to do, and the settings that CUDA reads as it starts.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { DEFAULT_CONNECTIONS = 8 };
enum { UNKNOWN_GRID = INT32_MAX }; // of a recorded kernel, which is then taken to leave no room
enum { MOST_STREAMS = 4096, MOST_THREADS = 64, MOST_CONNECTIONS = 32, MOST_STEPS = 64 };

typedef enum {
    KERNEL_SHARED,
    KERNEL_SPIN,
    KERNEL_COMPUTE,
    KERNEL_MEMORY,
    KERNEL_COUNT,               // of those that a config can name
    KERNEL_DATA = KERNEL_COUNT, // a pipeline's
    KERNEL_OWN,                 // the user's, or a recorded program's
    KERNEL_OTHER,               // the user's second, which runs beside the first
} KernelId;
typedef enum { HOST_PINNED, HOST_PAGEABLE } HostMemory;
typedef enum { STREAM_BLOCKING, STREAM_NONBLOCKING, STREAM_DEFAULT, STREAM_PER_THREAD } StreamKind;
typedef enum { LOADING_LAZY, LOADING_EAGER } ModuleLoading;
typedef enum { WAIT_SPIN, WAIT_YIELD, WAIT_BLOCK } WaitPolicy;

#define CHOSEN_KERNELS "shared", "spin", "compute", "memory"
extern const char *const kernel_names[];
extern const char *const host_memory_names[];
extern const char *const stream_kind_names[];

static inline bool kernel_is_own(int64_t kernel) {
    return kernel >= KERNEL_OWN;
}

// The second and third sides of a grid, block or cluster. Both are 0 if it has one dimension.
typedef struct {
    int32_t y, z;
} Sides;

typedef struct {
    unsigned x, y, z;
} Extent;

static inline Extent extent_of(int64_t count, Sides sides) {
    return sides.y ? (Extent){(unsigned)(count / sides.y / sides.z), (unsigned)sides.y,
                              (unsigned)sides.z}
                   : (Extent){count > 0 ? (unsigned)count : 1, 1, 1};
}

static inline bool extent_divides(Extent part, Extent whole) {
    return whole.x % part.x == 0 && whole.y % part.y == 0 && whole.z % part.z == 0;
}

// Each number is also a config key, which is why they are all 64 bits wide.
typedef struct {
    int64_t kernel;
    int64_t length; // ns
    int64_t grid;   // these two count the whole, whatever its sides
    int64_t block;
    int64_t shared;
    int64_t bytes;
    int64_t host_memory;
    // Only the user's kernels heed the rest.
    int64_t cluster;
    int64_t cooperative;
    int64_t buffer; // for a copy: which of its kernel's arguments it moves, from 1; or 0
    Sides grid_sides, block_sides, cluster_sides;
} Work;

typedef struct {
    int64_t connections;
    int64_t launch_blocking;
    int64_t wait;
    int64_t loading;
} Startup;
