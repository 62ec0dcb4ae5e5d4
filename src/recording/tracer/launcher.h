// Runs the user's program with CUDA set to record it.
#pragma once

#include <stdint.h>

#include "base/file.h"
#include "recording/cupti/stopwatch.h"

typedef struct {
    Path folder;     // a temporary one, where each process leaves its records
    Path library;    // that makes a process record itself
    int64_t started; // on the host's clock
    int status;      // as a shell would give it
    int signal;      // that ended the program, or 0
} Launched;

// Makes the folder and the library. From here on, an interrupt goes to the program and not to us.
bool launcher_prepare(Launched *launched, Error *error);
// Fails only when the program cannot be started. `command` ends with NULL.
bool launcher_run(Launched *launched, char *const *command, Error *error);
// Runs it again with no tracer and no input or output, and gives the window's time in microseconds.
// `settings` are such as NAME=VALUE, and end with NULL.
bool launcher_time(Launched *launched, char *const *command, Stopwatch watch, char *const *settings,
                   double *time, Error *error);
void launcher_clean_up(const Launched *launched);
