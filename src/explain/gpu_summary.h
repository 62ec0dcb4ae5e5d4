// The figures of a recorded program, for one physical GPU. What comes from a replay is that of all
// the processes that use it. An int that is not known is NONE, and a double is NAN.
#pragma once

#include "explain/lengths/baseline.h"
#include "explain/loops/window.h"
#include "plan/limit.h"

typedef struct {
    int gpu;
    WindowKind window;
    double wall;             // the window, as it was recorded
    double start_up;         // before it
    double start_up_loading; // the part of that which loaded kernels
    double focus;            // the middle of the pass that is drawn
    int pass_count;
    int passes_named; // 1 if they are the profiler's steps
    double pass, pass_deviation;

    double untraced;         // the window with no tracer, as predicted
    double all_fixes;        // likewise, what the listed fixes save together
    double sure_fixes;       // and the sure ones alone
    double floor;            // what the kernels need once they all are made
    double variables_proved; // what the fixes that are variables were measured to save together
    double tracing;          // added to a launch
    double replay_error;     // the unedited replay against the wall time, in percent
    double kept_delay;       // for which work started late for no visible reason, likewise

    LostWork lost_work;
    double share_of_run; // the percentage of the recorded kernels that the window holds
    int kernels, peak;
    double busy;     // with any kernel, copy or memset going on
    double sms_used; // the percentage that have a block, while kernels run
    double page_faults;
    double communication;
    double communication_overlap; // the part of that beside compute, in percent
    // Each moment of the window counts for the first of these five that holds.
    double compute;               // a kernel computes
    double exposed_communication; // a kernel communicates
    double exposed_copies;        // a copy or memset runs
    double exposed_waits;         // the host is held in a CUDA call
    double idle;
    Limit limit; // the first finding's cause
    Detail detail;
} GpuSummary;
