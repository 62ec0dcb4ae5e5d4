// What a program is written with: how each framework is recognised, and where it has its own ways.
#pragma once

#include <stdbool.h>

typedef enum { PLAIN_CUDA, PYTORCH, CUPY, JAX, FRAMEWORK_COUNT } Framework;

enum { MOST_SIGNS = 6 };

typedef struct {
    const char *name;              // as the recipes have it
    const char *library;           // part of the path of one that its process loads
    const char *signs[MOST_SIGNS]; // what its operators' and kernels' names start with
    // Its arrays' and streams' own files, which make just the call that the user's line asks for.
    const char *thin_files[MOST_SIGNS];
    const char *helper;            // what a thread is called that works for another
    bool waits_after_uploads;      // unless it is told not to
    bool downloads_in_a_helper;    // while the line that asked waits for that thread
    bool cannot_capture_libraries; // it raises an error at cuBLAS and its like
} FrameworkFacts;

extern const FrameworkFacts frameworks[FRAMEWORK_COUNT];

// By the text of a process's /proc/PID/maps.
Framework framework_by_libraries(const char *maps);
// For a recording that does not say.
Framework framework_by_names(char *const *names, int count);
