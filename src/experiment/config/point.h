// A point: one value for every key. It is plain data, so it can be copied and sent to a child.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "plan/work.h"

enum {
    MOST_POINTS = 20000,
    LONGEST_WORKLIST = 1 << 24,
    MOST_OPERATIONS = MOST_STREAMS * MOST_STEPS, // in one point
    NAME_SIZE = 256,
    STEPS_SIZE = 1024,
    TEXT_SIZE = 512,
};

// Each enum follows the order of its table or word list, whose first row is the default.
typedef enum {
    KIND_FANOUT,
    KIND_LATENCY,
    KIND_BLOCKING,
    KIND_CPU_OVERLAP,
    KIND_PIPELINE,
    KIND_LOOP,
    KIND_OWN_KERNEL,
    KIND_SIDE_BY_SIDE,
    KIND_COUNT,
} KindId;
typedef enum {
    LAUNCH_STREAMS,
    LAUNCH_SERIAL,
    LAUNCH_GATED,
    LAUNCH_GRAPH,
    LAUNCH_THREADS,
    LAUNCH_FUSED,
    LAUNCH_COUNT,
} Launch;
typedef enum { RESULT_COPY, RESULT_MAPPED } ResultPath;
typedef enum { ORDER_DEPTH, ORDER_BREADTH } IssueOrder;
typedef enum { START_WARM, START_COLD } Start;
typedef enum {
    CONTROL_SYNC,
    CONTROL_BATCHED,
    CONTROL_MAPPED,
    CONTROL_WHILE,
    CONTROL_UNROLLED,
    CONTROL_PERSISTENT,
} Control;

// The keys that name the user's kernel, or host function.
typedef struct {
    char file[TEXT_SIZE];
    char function[TEXT_SIZE];
    char arguments[TEXT_SIZE];
} OwnKernel;

typedef struct {
    char experiment[NAME_SIZE];
    char steps[STEPS_SIZE]; // as steps_text() writes them
    OwnKernel own, other;
    char include[TEXT_SIZE]; // folders, with commas between
    char define[TEXT_SIZE];  // NAME=VALUE, with spaces between
    char libraries[TEXT_SIZE];
    int64_t kind;
    int64_t streams;
    int64_t launch;
    int64_t result;
    int64_t order;
    int64_t stream_kind;
    int64_t threads;
    int64_t start;
    int64_t repeat;
    int64_t priority, sms, watch; // each as controls.h encodes it
    int64_t dependent_launch;
    int64_t lead; // ns
    int64_t argument_bytes;
    int64_t call;
    int64_t cpu_time; // ns
    int64_t chunks;
    int64_t control;
    int64_t every;
    int64_t items;
    int64_t passes;
    Work work;
    Work other_work; // the shape of the other kernel's launch
    Startup startup;
    int64_t precision; // millionths of a percent
    int64_t min_rounds;
    int64_t max_time; // ns
    int64_t timeout;  // ns
} Point;

// A default stream of either kind is there already.
static inline bool point_creates_streams(const Point *point) {
    return point->stream_kind != STREAM_DEFAULT && point->stream_kind != STREAM_PER_THREAD;
}

static inline const OwnKernel *point_kernel(const Point *point, int64_t kernel) {
    return kernel == KERNEL_OTHER ? &point->other : &point->own;
}

static inline const char *point_file(const Point *point, int64_t kernel) {
    const char *file = point_kernel(point, kernel)->file;
    return *file ? file : point->own.file;
}
