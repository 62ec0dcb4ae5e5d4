// A plan is what a program asks of CUDA: a table of streams, and a list of operations on them. A
// config builds one, and so does a recording. The GPU can run the first kind, and the model can run
// both. A plan makes no CUDA call.
#pragma once

#include <math.h>
#include <stdio.h>

#include "base/names.h"
#include "base/text.h"
#include "plan/action.h"
#include "plan/seen.h"
#include "plan/work.h"

typedef struct {
    StreamKind kind;
    int number;   // as people count them; NONE for a legacy default stream
    int priority; // as in CUDA, a lower number is more urgent
    int sms;      // the size of its partition; or 0 for the whole device, and -n for all but n SMs
    int device, process;
    bool per_thread; // a blocking stream that is its thread's own default stream
    int context;     // one for each pair of those two, counted from 0
} Stream;

// One more than the rank that a kernel sends to, or the negative of that for the rank that it
// receives from; or 0.
typedef int Peer;

// What an operation does. Operations that do the same share a task; a config has one for each step.
typedef struct {
    Action action;
    int registers;    // a thread, for a recorded kernel
    int call, name;   // in the plan's names: the CUDA call and the kernel; or NONE
    int communicates; // 1 for a kernel that exchanges data with other GPUs, and so waits for them
    uint32_t group;   // for such a kernel, stands for its group of ranks; or 0 if that is not known
    Peer peer;
    int unused; // a task is told from another by its bytes, so it may have no padding
    Work work;
} Task;

// What a recording says of an operation, in microseconds. For NAN, the model uses its profile.
typedef struct {
    float gap;      // the host's time outside CUDA before the call
    float dispatch; // the part of that which was seen to be a framework's
    float own_work; // and the part that is taken for the program's own, or blocked
    float call;     // the call's own time, without any wait for the device
    float tail;     // from the end of what the call waited for until it returned
    float duration; // of its work on the device, with the device to itself
    float late;     // by how much its work started later than anything visible explains
    float faulting; // the part of its duration that went to page faults
} Recorded;

typedef struct {
    int stream; // a call that names none has one of its context's
    int thread;
    int worker;       // NONE for what belongs to no worker
    int task;         // NONE for what a config's plan adds
    int slot;         // which event, allocation, kernel record or collective it uses
    int dependencies; // the first of its own, in the plan's list; or NONE
    int woken_by;     // another thread's call, from whose return its gap counts; or NONE
    Seen seen;        // of its data, in a live trace
    uint64_t buffers; // a bit for each buffer that its work is given; 0 if that is not known
    Recorded recorded;
    int origin; // its place in the trace that is explained, however an edit has moved it
    Action action : 8;
    bool captured : 1; // it is issued by the launch of a graph, and keeps its stream's order
    bool node : 1;     // likewise, but in the order of its dependencies; that launch has this too
    bool synchronous : 1; // a copy by cudaMemcpy and not cudaMemcpyAsync
    bool loads : 1;       // it loads a module
    bool drains : 1;      // it was seen to wait for the whole device, as loading can
    bool never_waits : 1; // whatever the rule for its kind of call
    bool dependent : 1;   // a kernel that may start before the one ahead of it has ended
    bool crossed : 1; // a copy whose duration includes sharing the link with the other direction
    bool held_up : 1; // a kernel that was seen to wait its turn while other work ran
    bool unseen : 1;  // its call was not recorded, so the plan has one of no length
    bool lost : 1;    // a launch that left no record of its work
    bool leaves_early : 1;   // its part of a collective ended before the last rank came
    bool target_unknown : 1; // a wait whose event was not recorded, or work that may have followed
                             // one
} Op;

// An operation waits for an earlier one, besides what its stream makes it wait for.
typedef struct {
    int earlier;
    int next; // the same operation's next dependency, or NONE
} Dependency;

typedef struct {
    Stream *streams;
    Task *tasks;
    Op *ops; // each thread's are in the order of issue
    Dependency *dependencies;
    int stream_count, task_count, op_count, dependency_count;
    int thread_count, event_count, context_count, device_count, collective_count;
    const Names *names; // not the plan's own; NULL if its tasks have none
    Startup startup;
    bool mps; // the contexts on a device run side by side, and do not take turns

    // What the GPU needs, to run a config's plan and check its results.
    int worker_count;
    int join_stream;    // the workers' streams come before it, and the default stream after
    int captured_count; // this many operations at the start go into a graph
    int allocation_count;
    int record_count;     // one for each worker's kernel
    int workers_a_launch; // more than 1 only when fused
    int watched;          // the worker whose latency is wanted, or NONE
    int partition;        // the SMs that one stream has to itself, or 0
    bool dependent_launch;
    int64_t lead; // ns: with that, the part of each kernel that needs nothing from the one before
    bool gated;   // timing starts at the release, which is the call before the last
    bool cold;    // no kernel is loaded beforehand
    bool mapped_results; // the kernels write their results to the host themselves
    bool chunked;        // the workers are the chunks of a pipeline
} Plan;

// It has no task, no links and nothing recorded.
Op blank_op(Action action, int stream);
Plan plan_copy(const Plan *plan);
void plan_free(Plan *plan);

// These give the new row's index.
int plan_add_stream(Plan *plan, Stream stream);
int plan_add_task(Plan *plan, Task task);
void plan_add_dependency(Plan *plan, int op, int earlier);

// Leaves the operations listed in `kept`, in that order. Links to any other are cut.
void plan_rearrange(Plan *plan, const int *kept, int count);
// A new plan with the operations from `first` up to `end`.
Plan plan_slice(const Plan *plan, int first, int end);
// Adds the operations of a slice of `whole`, with the streams, tasks and threads that it has gained
// since.
void plan_append(Plan *plan, const Plan *whole, const Plan *slice);

// All zeros for an operation with no task.
const Work *work_of(const Plan *plan, const Op *op);

// A config's plan has, and a recording's has not.
static inline bool plan_has_workers(const Plan *plan) {
    return plan->worker_count > 0;
}

static inline const Stream *stream_of(const Plan *plan, const Op *op) {
    return &plan->streams[op->stream];
}

static inline int sms_of(const Stream *stream, int device_sms) {
    return stream->sms > 0 ? stream->sms : device_sms + stream->sms;
}

// As it was recorded.
static inline const char *op_call_name(const Plan *plan, const Op *op) {
    return op->task == NONE ? "" : plan->names->at[plan->tasks[op->task].call];
}

static inline bool op_is_queued(const Op *op) {
    return action_is_queued(op->action) || op->node;
}

// It is part of a graph, and so has no call of its own.
static inline bool op_is_in_graph(const Op *op) {
    return op->captured || (op->node && op->action != DO_GRAPH);
}

static inline bool op_is_pageable_copy(const Plan *plan, const Op *op) {
    return action_is_copy(op->action) && work_of(plan, op)->host_memory == HOST_PAGEABLE;
}

static inline bool op_launches_own_kernel(const Plan *plan, const Op *op) {
    return op->action == DO_KERNEL && kernel_is_own(work_of(plan, op)->kernel);
}

static inline bool op_communicates(const Plan *plan, const Op *op) {
    return op->task != NONE && plan->tasks[op->task].communicates;
}

// Kernels of several ranks that are parts of one collective have the same number; others have NONE.
static inline int op_collective(const Plan *plan, const Op *op) {
    return plan->collective_count > 0 && op->action == DO_KERNEL ? op->slot : NONE;
}

// Whether every copy that was looked at showed the one, and none its opposite.
static inline bool was_always(const Op *op, Seen seen, Seen opposite) {
    return (op->seen & seen) && !(op->seen & opposite);
}

static inline double recorded_or(float recorded, double otherwise) {
    return isnan(recorded) ? otherwise : recorded;
}

// The part of a kernel that may run beside the one before it, in microseconds.
double lead_of(const Plan *plan, const Op *op);
bool plan_has_priorities(const Plan *plan);
bool plan_has_own_kernel(const Plan *plan);
bool plan_copies_with(const Plan *plan, HostMemory memory);
int64_t plan_result_bytes(const Plan *plan);
// When the gate gives up, in ns: long after all the work could have been queued.
int64_t plan_gate_limit(const Plan *plan);
void plan_print(FILE *out, const Plan *plan);
