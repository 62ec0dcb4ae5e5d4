// The figures of a recorded program. Its wall time is that of the window that was analysed.
#pragma once

#include "figures/figures.h"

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
    TRACE_FIGURES,
};

extern const OwnColumn trace_columns[];
