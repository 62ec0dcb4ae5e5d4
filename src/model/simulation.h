// A plan on its way through the model. host.c, queues.c and engines.c each play their part of it.
#pragma once

#include "model/schedule.h"
#include "model/sms.h"

// Each operation has these moments on the schedule. A kernel is offered to the SMs after its
// dispatch.
typedef enum { CALLED, RETURNED, DISPATCHED, OFFERED, ENDED, STAGE_COUNT } Stage;

enum { UPLOADS, DOWNLOADS, KERNELS, QUEUE_KINDS };
enum { ENGINE_TIMESTAMP = ENGINE_COUNT, ALL_ENGINES }; // timing events take turns too
enum { STAGING_BUFFERS = 4 };

// Operations, in order.
typedef struct {
    int *ops;
    int count;
} Line;

// Does one thing at a time.
typedef struct {
    Line line;
    int current;
    double left; // of the current operation's time alone
} Engine;

typedef struct {
    const Plan *plan;
    const Profile *profile;
    Schedule schedule;
    OpTimes *times;

    int last_call[MOST_THREADS];
    int pending_streams; // the most streams that have had work pending at once, in an earlier run
    int lock_holder;     // the latest call to take the driver's allocation lock
    int64_t small_bytes; // allocated within shared pages
    int64_t *allocated;  // by allocation: its size
    Line staged;         // pageable uploads
    bool buffers_are_cached;

    int *last_in_stream; // by stream + 1, which puts the default stream at 0
    int *last_work;      // likewise, passing over records and waits
    int busy_streams, most_busy_streams;
    int *recorded_by;   // by event
    Line since_default; // in blocking streams, since the default stream's last operation
    Line queues[QUEUE_KINDS][MOST_CONNECTIONS];

    Grid *grids; // by operation
    Sms *sms;
    double last_kernel_start;
    Engine engines[ALL_ENGINES];
    double engines_at;
} Simulation;

static inline int moment(int op, Stage stage) {
    return op == NONE ? NONE : op * STAGE_COUNT + (int)stage;
}

// The operation's keys; the plan's own operations have the point's.
static inline const Work *work_of(const Simulation *sim, int op) {
    int step = sim->plan->ops[op].step;
    return step == NONE ? &sim->plan->point.work : &sim->plan->steps.at[step].work;
}

static inline bool is_pageable_copy(const Simulation *sim, int op) {
    return action_is_copy(sim->plan->ops[op].action) &&
           work_of(sim, op)->host_memory == HOST_PAGEABLE;
}

// host.c
void host_start(Simulation *sim);
void host_call(Simulation *sim, int op);
void host_return(Simulation *sim, int op);

// queues.c: puts work in its stream and hardware queue, as of the time `issued`.
void queues_add(Simulation *sim, int index, double issued);
void queues_end(Simulation *sim, int op);
// Makes a moment wait for what a stream holds, by the legacy default stream's rules too.
void queues_await(Simulation *sim, int waiting, int stream, double delay);

// engines.c
void engines_dispatch(Simulation *sim, int op);
bool is_inline_upload(const Simulation *sim, int op);
double staging_us(const Simulation *sim, int op, int64_t bytes);
double engines_next_time(const Simulation *sim);
void engines_advance(Simulation *sim, double now);
