// Runs the user's program with CUDA set to record it.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/file.h"
#include "recording/cupti/stopwatch.h"
#include "recording/period.h"

typedef struct {
    Path folder;  // a temporary one, where each process leaves its records
    Path library; // that makes a process record itself
    Path cupti;   // a copy for processes that have none; or empty
    pid_t pid;
    int64_t started; // on the host's clock
    bool runs_on;    // its period has been recorded, and it has not been seen to end
    int status;      // as a shell would give it
    int signal;      // that ended the program, or 0
} Launched;

// Makes the folder and the library. From here on, an interrupt goes to the program and not to us.
bool launcher_prepare(Launched *launched, char *const *command, Error *error);
// Fails only when the program cannot be started. `command` ends with NULL.
// It returns once the program or its period has ended. The period counts from the program's start.
bool launcher_run(Launched *launched, char *const *command, Period period, Error *error);
// For one that runs on.
bool launcher_wait(Launched *launched, Error *error);
// Runs it again with no tracer and no input or output, and gives the window's time in microseconds.
// `settings` are such as NAME=VALUE, and end with NULL.
bool launcher_time(Launched *launched, char *const *command, Stopwatch watch, char *const *settings,
                   double *time, Error *error);
void launcher_clean_up(const Launched *launched);
