// The parent's handle on the process that runs CUDA. A fault or a hang there costs one request.
#pragma once

#include <sys/types.h>

#include "experiment/measure/protocol.h"

typedef struct {
    int device;
    pid_t pid; // 0 when there is none
    int socket;
    Startup startup;
    bool used_cupti;
    int programs; // how many of the user's kernels it has been sent
} Child;

// Starts a process where the request needs a new one. Trouble comes back as a failed reply.
// The caller frees the timeline, which may be NULL.
void child_ask(Child *child, const Request *request, Reply *reply, Timeline *timeline);
void child_stop(Child *child);
// Puts a fresh process in its place, for this point. Trouble shows at the next request.
void child_replace(Child *child, const Point *point);
