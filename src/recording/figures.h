// The figures of a recorded program, for one GPU.
#pragma once

typedef enum {
    WINDOW_STEADY,
    WINDOW_PROFILED,
    WINDOW_RANGE,
    WINDOW_TIMES,
    WINDOW_WHOLE
} WindowKind;

enum {
    TRACE_START_UP,         // before the window
    TRACE_START_UP_LOADING, // the part of that which loaded kernels
    TRACE_BUSY,             // with any kernel, copy or memset going on
    TRACE_KERNELS,
    TRACE_TRACING,      // added to a launch
    TRACE_FOCUS,        // where the timeline graph looks
    TRACE_REPLAY_ERROR, // the unedited replay against the wall time
    TRACE_UNTRACED,     // the window with no tracer, as predicted
    TRACE_ALL_FIXES,    // likewise, what the listed fixes save together
    TRACE_PAGE_FAULTS,  // for which kernels waited for managed memory
    TRACE_GPU,
    TRACE_WINDOW, // a WindowKind
    TRACE_PASS,
    TRACE_PASS_COUNT,
    TRACE_KEPT_DELAY, // for which work started late for no visible reason, in percent
    // Each moment of the window counts for the first of these five that holds.
    TRACE_COMPUTE,               // a kernel computes
    TRACE_EXPOSED_COMMUNICATION, // a kernel communicates
    TRACE_EXPOSED_COPIES,        // a copy or memset runs
    TRACE_EXPOSED_WAITS,         // the host is held in a CUDA call
    TRACE_IDLE,
    TRACE_COMMUNICATION,
    TRACE_COMMUNICATION_OVERLAP, // the part of that beside compute, in percent
    TRACE_VARIABLES_PROVED,      // what the fixes that are variables were measured to save together
    TRACE_PASS_DEVIATION,
    TRACE_PASSES_NAMED, // 1 if they are the profiler's steps
    TRACE_FIGURES,
};
