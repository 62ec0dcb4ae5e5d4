// Everything that the host or the device can be seen to do, with one row of facts for each. Code
// asks the row, so a new action needs only that and its handlers on the GPU and in the model.
#pragma once

#include <stdbool.h>

typedef enum {
    // The steps that a config can name.
    DO_KERNEL,
    DO_H2D,
    DO_D2H,
    DO_MEMSET,
    DO_EVENT,
    DO_QUERY,
    DO_SYNC,
    DO_MALLOC,
    DO_FREE,
    DO_CPU,
    DO_HOST_FUNCTION,
    DO_MALLOC_ASYNC,
    DO_FREE_ASYNC,
    DO_RECORD, // an event with timing disabled; as a step, a signal
    DO_WAIT,   // one stream waits for another's event
    // What else a config's plan adds around them.
    DO_RESULT,  // the results go to the host
    DO_FINISH,  // the host waits for the join stream
    DO_GATE,    // a kernel that holds everything back
    DO_RELEASE, // the host opens the gate
    DO_GRAPH,   // the captured operations before it, in one launch
    DO_GATHER,  // the main thread waits for the other threads
    // What else a recorded program does.
    DO_D2D,  // a copy within or between devices
    DO_CALL, // any other CUDA call
    DO_EVENT_SYNC,
    DO_DEVICE_SYNC,
    DO_WAIT_VALUE,  // a stream waits for a word in memory
    DO_LOAD,        // a call that can load a module
    DO_SET_UP,      // making or destroying a stream, event or mapping, or asking about the device
    DO_BUILD_GRAPH, // capturing, instantiating or destroying a graph
    // What a fix leaves in an operation's place.
    DO_JOIN,    // every stream waits for all the others, with no part for the host
    DO_NOTHING, // only the host's time before it remains
    ACTION_COUNT,
} Action;

enum { STEP_ACTION_COUNT = DO_WAIT + 1 };

// What a call waits for before it returns.
typedef enum {
    WAITS_FOR_NOTHING,
    WAITS_FOR_STREAM,
    WAITS_FOR_EVENT,
    WAITS_FOR_DEVICE,
    WAITS_FOR_STAGING, // its bytes must pass through the driver's pinned buffers
} HostWait;

// What means something to a step: parts of a Work, or a signal's name.
enum { TAKES_SHAPE = 1, TAKES_LENGTH = 2, TAKES_BYTES = 4, TAKES_HOST_MEMORY = 8, TAKES_NAME = 16 };

typedef struct {
    const char *name; // in configs and timelines
    const char *call; // the CUDA call behind it, or a few words where there is none
    unsigned takes;
    HostWait waits;   // whatever its arguments; host_wait_of() has the whole rule
    bool queued;      // it takes a place in a stream
    bool marker;      // but sends the device nothing, and only passes on what came before it
    bool work;        // a kernel, copy or memset
    bool copy;        // between the host and the device
    bool needs_host;  // so it cannot be queued ahead of time
    bool sets_up;     // a program need not do it in its loop
    bool pooled;      // it uses the stream-ordered pool
    int allocates;    // +1 if it allocates device memory, and -1 if it frees some
    const char *step; // its name as a step, where that is another
} ActionFacts;

extern const ActionFacts actions[];

static inline bool action_is_copy(Action action) {
    return actions[action].copy;
}

static inline bool action_is_work(Action action) {
    return actions[action].work;
}

// Work, or a host function: its stream waits for either.
static inline bool action_occupies_stream(Action action) {
    return action_is_work(action) || action == DO_HOST_FUNCTION;
}

static inline bool action_is_queued(Action action) {
    return actions[action].queued;
}

static inline const char *step_name_of(Action action) {
    return actions[action].step ? actions[action].step : actions[action].name;
}
