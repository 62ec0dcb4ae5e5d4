// What one kernel, copy or memset is asked to do, and the settings that CUDA reads as it starts.
#pragma once

#include <stdint.h>

enum { DEFAULT_CONNECTIONS = 8 };
enum { MOST_STREAMS = 4096, MOST_THREADS = 64, MOST_CONNECTIONS = 32, MOST_STEPS = 64 };

typedef enum {
    KERNEL_SHARED,
    KERNEL_SPIN,
    KERNEL_COMPUTE,
    KERNEL_MEMORY,
    KERNEL_COUNT,               // of those that a config can name
    KERNEL_DATA = KERNEL_COUNT, // a pipeline's
    KERNEL_OWN,                 // the user's, or a recorded program's
} KernelId;
typedef enum { HOST_PINNED, HOST_PAGEABLE } HostMemory;
typedef enum { STREAM_BLOCKING, STREAM_NONBLOCKING, STREAM_DEFAULT, STREAM_PER_THREAD } StreamKind;
typedef enum { LOADING_LAZY, LOADING_EAGER } ModuleLoading;
typedef enum { WAIT_SPIN, WAIT_YIELD, WAIT_BLOCK } WaitPolicy;

#define CHOSEN_KERNELS "shared", "spin", "compute", "memory"
extern const char *const kernel_names[];
extern const char *const host_memory_names[];
extern const char *const stream_kind_names[];

// Each member is also a config key, which is why they are all 64 bits wide.
typedef struct {
    int64_t kernel;
    int64_t length; // ns
    int64_t grid;
    int64_t block;
    int64_t shared;
    int64_t bytes;
    int64_t host_memory;
} Work;

typedef struct {
    int64_t connections;
    int64_t launch_blocking;
    int64_t wait;
    int64_t loading;
} Startup;
