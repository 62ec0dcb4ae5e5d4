// CUPTI's activity records, cut down to what a replay needs. A traced process writes them to a
// file as they are, and the streamlab that started it reads them back.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "recording/frameworks.h"

#define RECORDS_FOLDER "STREAMLAB_RECORDS" // the variable that says where
#define RECORDS_SUFFIX ".records"
// These come after that, for the process's other files.
#define WORK_SUFFIX ".work"
#define SAMPLES_SUFFIX ".samples"
#define MAPS_SUFFIX ".maps" // a copy of its /proc/self/maps

enum { LONGEST_NAME = 65536, MOST_RECORDS = 20000000 };

// Of a trace. A machine with little memory may need a lower limit.
static inline long most_records(void) {
    enum { FEWEST = 1000 };
    const char *asked = getenv("STREAMLAB_MOST_RECORDS");
    long most = asked ? strtol(asked, NULL, 10) : 0;
    return most >= FEWEST && most < MOST_RECORDS ? most : MOST_RECORDS;
}

static inline bool names_records(const char *file) {
    const char *suffix = strstr(file, RECORDS_SUFFIX);
    return suffix && strcmp(suffix, RECORDS_SUFFIX) == 0;
}

typedef enum {
    RECORD_CALL,
    RECORD_KERNEL,
    RECORD_UPLOAD,
    RECORD_DOWNLOAD,
    RECORD_DEVICE_COPY,
    RECORD_MEMSET,
    RECORD_EVENT,
    RECORD_WAIT,
    RECORD_STREAM,  // `variety` is its StreamKind, and `amount` its priority
    RECORD_DROPPED, // `amount` were lost
    RECORD_NAME,    // `amount` bytes follow: the next name
    RECORD_TROUBLE, // `name` says why the process could not be traced; if `variety` is 1, only what
                    // is missing
    RECORD_END,     // the process left in good order
    // Results folders store these numbers, so a new kind goes last.
    RECORD_STREAM_TARGET, // the stream that a call waits for or asks about
    RECORD_EVENT_TARGET,  // likewise its event, as `id`
    RECORD_DEVICE_TARGET, // likewise its device
    RECORD_NEW_EVENT,     // `variety` is 1 if it has timing
    RECORD_WAIT_VALUE,
    RECORD_HOST_FUNCTION,
    RECORD_DEPENDENCY,    // the graph node `id` waits for the node `owner`
    RECORD_CLONE,         // the graph node `id` is a copy of the node `owner`
    RECORD_PAGE_FAULTS,   // a kernel waited for managed memory
    RECORD_CONNECTIONS,   // `amount` is the process's CUDA_DEVICE_MAX_CONNECTIONS
    RECORD_EAGER_LOADING, // its CUDA_MODULE_LOADING is EAGER
    RECORD_RANGE,         // of the thread `owner`; `variety` is its RangeKind
    RECORD_SITE,          // the next place in the source; src/recording/sites.c lays it out
    RECORD_PROCESS,       // `amount` is its pid, and `variety` its Framework
    // `owner` is the Recorder. `variety` is 1 if it began in mid-run. A whole trace has no such
    // record.
    RECORD_PROFILER,
    RECORD_GPU,     // `amount` stands for the physical GPU that the process calls `device`
    RECORD_BUFFERS, // `amount` has a bit for each allocation that a call's work is given; some
                    // share one
    // These two are only on their way from the process. Each becomes a site or a range.
    RECORD_STACK,  // from an earlier release, of a call; `name` is a traceback, or addresses
    RECORD_MARKER, // the start of the NVTX range `id`, or with no `start` its end
    // What the thread `owner` was doing at `start`. `variety` is its SampledState, `id` its site or
    // 0, and `amount` the ns between samples.
    RECORD_SAMPLE,
    RECORD_FRAME, // on its way to a site: the next frame, `name`, which the frame `id` called
    RECORD_SEEN,  // `amount` is what was Seen of a call's copy, and `id` its `same_bytes_apart`
    RECORD_RANK,  // `amount` is the process's, and `id` how many the job has, or 0
    // The process comes from the file or machine numbered `owner`, whose recording began at
    // `start`.
    RECORD_CLOCK,
    // Of a kernel: `id` stands for its group of ranks, and `amount` is its message's bytes.
    // `shared` is its Peer.
    RECORD_COLLECTIVE,
    RECORD_CUT_SHORT,  // the program had more to do when the recording ended
    RECORD_SOURCE,     // `name` is the file that the process comes from
    RECORD_FEW_STACKS, // it is from an earlier release, which took the stacks of only some calls
    RECORD_KINDS,
} RecordKind;

typedef enum {
    // A thread's running time is sampled to measure the tracer's share of it.
    STATE_TRACING, // in CUPTI's code or ours
    STATE_COUNTED, // anywhere else, where Python's frames say more
    STATE_UNKNOWN,
    STATE_RUNNING,
    STATE_COLLECTING, // Python's garbage
    // The rest are blocked.
    STATE_SLEEP,
    STATE_LOCK, // or another thread: a condition variable, a queue or a join
    STATE_GIL,
    STATE_FILE, // or a socket or a pipe
    STATE_PROCESS,
    STATE_SYSTEM, // anything else, such as a page that is read from disk
    STATE_COUNT,
} SampledState;

typedef enum {
    RANGE_NAMED,    // by the program, with NVTX or record_function
    RANGE_OPERATOR, // a framework's own, such as aten::item
    RANGE_FRAME,    // a Python function's run; `id` is its site, or 0 for one of no interest
} RangeKind;

typedef enum { BY_STREAMLAB, BY_PYTORCH, BY_NSIGHT } Recorder;

typedef struct {
    int64_t start, end; // on the host's clock
    // A kernel's blocks, a copy's bytes, or the ns that the tracer took after a call.
    int64_t amount;
    uint32_t correlation; // shared by a call and its work
    uint32_t owner;       // a call's thread, or the work's stream
    uint32_t name;
    uint32_t id; // an event's or a graph node's; for a call, its site or 0
    // A kernel has its shape here, a launch its Digest, a site what is known of its line, and a
    // sample its Gil.
    union {
        uint32_t shared;
        uint32_t structs;
        uint32_t text;
        uint32_t gil;
    };
    union {
        uint16_t block;
        uint16_t numbers;
        uint16_t authorship; // from 1; an earlier release left it 0
    };
    union {
        uint16_t registers;
        uint16_t pointers;
    };
    uint16_t process; // set by the reader
    uint8_t kind;
    uint8_t device;
    uint8_t variety; // a copy's HostMemory
    uint8_t padding[3];
} Record;

// CUPTI's 64 bits are a graph's number and the node's own. Nodes of one graph keep their order.
static inline uint32_t node_id(uint64_t cupti_id) {
    return (uint32_t)(cupti_id >> 32) * 40503U + (uint32_t)cupti_id;
}

enum { DIGEST_PRIME = 65521 }; // one less than a digest of numbers is a remainder of this

// A digest of a launch's arguments. Each part is 0 if it is not known.
typedef struct {
    uint16_t numbers;  // those that are passed by themselves; a counter makes this count too
    uint16_t pointers; // into allocations, wherever they are
    uint16_t structs;  // the rest, whose padding may differ though nothing else does
} Digest;

static inline Digest digest_of_call(const Record *call) {
    return (Digest){
        .numbers = call->numbers, .pointers = call->pointers, .structs = (uint16_t)call->structs};
}

#define HOST_BUFFER_BIT (UINT64_C(1) << 63) // in RECORD_BUFFERS: a kernel is given host memory

static inline bool record_is_named(const Record *record) {
    return record->kind == RECORD_CALL || record->kind == RECORD_KERNEL ||
           record->kind == RECORD_SOURCE ||
           (record->kind == RECORD_RANGE && record->variety != RANGE_FRAME);
}

static inline bool record_is_work(const Record *record) {
    return record->kind >= RECORD_KERNEL && record->kind <= RECORD_MEMSET;
}

// Work that had not ended when it was recorded has no times. CUPTI 12.6.2 to 13.0 can also leave
// them out of a kernel that had.
static inline bool record_is_timed_work(const Record *record) {
    return record_is_work(record) && record->start > 0 && record->end >= record->start;
}
