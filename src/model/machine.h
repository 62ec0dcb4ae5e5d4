// A plan on its way through the model. host.c, queues.c and engines.c each play their part of it.
#pragma once

#include "model/agenda.h"
#include "model/sms.h"

// Each operation has these moments on the agenda. A kernel is offered to the SMs after its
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
    Agenda agenda;
    OpTimes *times;

    int last_call[MOST_THREADS];
    int crowd;           // the most streams that have had work pending at once, in an earlier run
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
} Machine;

static inline int moment(int op, Stage stage) {
    return op == NONE ? NONE : op * STAGE_COUNT + (int)stage;
}

// The operation's keys; the plan's own operations have the point's.
static inline const Work *work_of(const Machine *machine, int op) {
    int step = machine->plan->ops[op].step;
    return step == NONE ? &machine->plan->point.work : &machine->plan->steps.at[step].work;
}

static inline bool is_pageable_copy(const Machine *machine, int op) {
    return action_is_copy(machine->plan->ops[op].action) &&
           work_of(machine, op)->host_memory == HOST_PAGEABLE;
}

// host.c
void host_start(Machine *machine);
void host_call(Machine *machine, int op);
void host_return(Machine *machine, int op);

// queues.c: puts work in its stream and hardware queue, as of the time `issued`.
void queues_add(Machine *machine, int index, double issued);
void queues_end(Machine *machine, int op);
// Makes a moment wait for what a stream holds, by the legacy default stream's rules too.
void queues_await(Machine *machine, int waiting, int stream, double delay);

// engines.c
void engines_dispatch(Machine *machine, int op);
bool is_inline_upload(const Machine *machine, int op);
double staging_us(const Machine *machine, int op, int64_t bytes);
double engines_next_time(const Machine *machine);
void engines_advance(Machine *machine, double now);
