// A point: one value for every key. It is plain data, so it can be copied and sent to a child.
#pragma once

#include <stdint.h>

enum {
    MOST_STREAMS = 4096,
    MOST_POINTS = 20000,
    MOST_THREADS = 64,
    MOST_CONNECTIONS = 32,
    NAME_SIZE = 256,
    STEPS_SIZE = 1024,
    TEXT_SIZE = 512,
};

// Each enum follows the order of its word list; the first word is the default.
typedef enum {
    KIND_FANOUT,
    KIND_LATENCY,
    KIND_BLOCKING,
    KIND_CPU_OVERLAP,
    KIND_PIPELINE,
    KIND_LOOP,
    KIND_OWN_KERNEL,
    KIND_TRACE, // no config can ask for it
    KIND_COUNT,
} KindId;
typedef enum {
    KERNEL_SHARED,
    KERNEL_SPIN,
    KERNEL_COMPUTE,
    KERNEL_MEMORY,
    KERNEL_COUNT,               // of those that the key can name
    KERNEL_DATA = KERNEL_COUNT, // a pipeline's
    KERNEL_OWN,                 // the user's
} KernelId;
typedef enum {
    LAUNCH_STREAMS,
    LAUNCH_SERIAL,
    LAUNCH_GATED,
    LAUNCH_GRAPH,
    LAUNCH_THREADS,
    LAUNCH_FUSED,
} Launch;
typedef enum { RESULT_COPY, RESULT_MAPPED } ResultPath;
typedef enum { ORDER_DEPTH, ORDER_BREADTH } Order;
typedef enum { HOST_PINNED, HOST_PAGEABLE } HostMemory;
typedef enum { STREAM_BLOCKING, STREAM_NONBLOCKING, STREAM_DEFAULT } StreamKind;
typedef enum { WAIT_SPIN, WAIT_YIELD, WAIT_BLOCK } WaitPolicy;
typedef enum { START_WARM, START_COLD } Start;
typedef enum {
    CONTROL_SYNC,
    CONTROL_BATCHED,
    CONTROL_MAPPED,
    CONTROL_WHILE,
    CONTROL_UNROLLED,
    CONTROL_PERSISTENT,
} Control;

extern const char *const kind_names[];
extern const char *const kernel_names[];
extern const char *const launch_names[];
extern const char *const host_memory_names[];
extern const char *const stream_kind_names[];

// The keys that one step can override.
typedef struct {
    int64_t kernel;
    int64_t length; // ns
    int64_t grid;
    int64_t block;
    int64_t shared;
    int64_t bytes;
    int64_t host_memory;
} Work;

// The keys that CUDA reads as a process starts.
typedef struct {
    int64_t connections;
    int64_t launch_blocking;
    int64_t wait;
    int64_t loading;
} Startup;

// The keys that name the user's kernel.
typedef struct {
    char file[TEXT_SIZE];
    char function[TEXT_SIZE];
    char arguments[TEXT_SIZE];
} OwnKernel;

typedef struct {
    char experiment[NAME_SIZE];
    char steps[STEPS_SIZE]; // as steps_text() writes them
    OwnKernel own;
    int64_t kind;
    int64_t streams;
    int64_t launch;
    int64_t result;
    int64_t order;
    int64_t stream_kind;
    int64_t threads;
    int64_t start;
    int64_t argument_bytes;
    int64_t call;
    int64_t cpu_time; // ns
    int64_t chunks;
    int64_t control;
    int64_t every;
    int64_t items;
    int64_t passes;
    Work work;
    Startup startup;
    int64_t precision; // millionths of a percent
    int64_t min_rounds;
    int64_t max_time; // ns
    int64_t timeout;  // ns
} Point;
