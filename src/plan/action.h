// Everything that the host or the device can be seen to do.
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
    // What a plan adds around them.
    DO_RECORD,  // an event with timing disabled
    DO_WAIT,    // one stream waits for another's event
    DO_RESULT,  // the results go to the host
    DO_FINISH,  // the host waits for the join stream
    DO_GATE,    // a kernel that holds everything back
    DO_RELEASE, // the host opens the gate
    DO_GRAPH,   // the captured operations, in one launch
    DO_GATHER,  // the main thread waits for the other threads
    // What else a traced program does.
    DO_D2D,  // a copy within or between devices
    DO_CALL, // any other CUDA call
    ACTION_COUNT,
} Action;

enum { STEP_ACTION_COUNT = DO_CPU + 1 };

extern const char *const action_names[];

// The CUDA call behind an action, or a few words where there is none.
const char *action_call(Action action);

bool action_is_copy(Action action);
bool action_is_work(Action action);   // a worker's kernel, copy or memset
bool action_is_queued(Action action); // takes a place in a stream
