// A plan on its way through the model. host.c plays the calls, queues.c decides when their work may
// start, and engines.c plays that work. Only they and simulate.c include this.
#pragma once

#include "model/schedule.h"
#include "model/shares.h"
#include "model/simulate.h"
#include "model/sms.h"

// Each operation has these moments on the schedule. A kernel is offered to the SMs after its
// dispatch.
typedef enum { CALLED, RETURNED, DISPATCHED, OFFERED, ENDED, STAGE_COUNT } Stage;
// With dependent launch it has two more, which are numbered after all the others. A dependent
// kernel is dispatched once the one ahead of it has placed all its blocks, and released when that
// has ended.
typedef enum { PLACED, RELEASED, DEPENDENT_STAGES } DependentStage;

enum { UPLOADS, DOWNLOADS, KERNELS, QUEUE_KINDS };
// Timing events take turns too, and so do host functions.
enum { ENGINE_TIMESTAMP = ENGINE_COUNT, ENGINE_HOST_FUNCTION, ALL_ENGINES };
enum { STAGING_BUFFERS = 4 };
// A stream with a priority or a partition of its own shares no queue with the ordinary ones.
enum { QUEUES_A_KIND = 2 * MOST_CONNECTIONS, QUEUES_A_CONTEXT = QUEUE_KINDS * QUEUES_A_KIND };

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
    double idle_since;
} Engine;

typedef struct {
    Engine engines[ALL_ENGINES];
    double engines_at, next_engine_end;
    Shares shares; // for recorded kernels
    Line outside;  // those for which it has no place yet
    int admitted;  // of that line
    double next_kernel_end;
    double last_kernel_start;
} Gpu;

// The ranks' kernels wait for the last of them, and only then begin to move data.
typedef struct {
    int missing;
    int last; // to come, so far
    Line waiting;
} Collective;

typedef struct {
    const Plan *plan;
    const Profile *profile;
    const Delays *delays;
    Schedule schedule;
    Order *order;
    OpTimes *times;

    int *next_call;      // by operation: its thread's next
    int *last_call;      // by thread
    int pending_streams; // the most that have had work pending at once, in an earlier run
    int lock_holder;     // the latest call to take the driver's allocation lock
    int64_t small_bytes; // allocated within shared pages
    int64_t *allocated;  // by allocation: its size
    Line staged;         // pageable uploads
    bool buffers_are_cached;

    int *pending_work; // by stream: its last work, until that ends
    int busy_streams, most_busy_streams;
    bool uses_pool;
    bool graph_has_memset;  // a small one, with which its branches share the queues as streams do
    float *slowdowns;       // of each call, by the other threads; NULL where there are none
    bool *has_allocated;    // from it, by stream
    int allocating_streams; // since the last cudaFree
    Line *queues;           // the hardware's, by context and then by kind

    Gpu *gpus;
    int *soonest; // a tournament of the GPUs by their next ends, whose winner is at 1
    Collective *collectives;
    Sms *sms;          // for a config's kernels, on its one device; or NULL
    Grid *grids;       // likewise, by operation
    double first_look; // of the copy of the results

    // By operation, and only where the critical path is wanted.
    int *behind;    // the work that had to end before its own could run, or NONE
    float *issuing; // its call's cost
} Simulation;

static inline int moment(int op, Stage stage) {
    return op == NONE ? NONE : op * STAGE_COUNT + (int)stage;
}

static inline int dependent_moment(const Simulation *sim, int op, DependentStage stage) {
    return sim->plan->op_count * STAGE_COUNT + op * DEPENDENT_STAGES + (int)stage;
}

static inline bool has_come(const Simulation *sim, int op, Stage stage) {
    return sim->schedule.entries[moment(op, stage)].past;
}

static inline int64_t bytes_of(const Simulation *sim, int op) {
    return work_of(sim->plan, &sim->plan->ops[op])->bytes;
}

static inline bool is_polled(const Simulation *sim, const Op *op) {
    return op->action == DO_RESULT && sim->profile->copy.poll > 0;
}

static inline double next_end(const Gpu *gpu) {
    return gpu->next_engine_end < gpu->next_kernel_end ? gpu->next_engine_end
                                                       : gpu->next_kernel_end;
}

// path.c
Legs walk_path(const Simulation *sim);

// host.c
void host_start(Simulation *sim);
// A thread sets out for its next call, which may be NONE.
void host_go_to(Simulation *sim, int index);
void host_call(Simulation *sim, int op);

// queues.c: puts work in its stream and hardware queue, as of the time `issued`.
void queues_add(Simulation *sim, int index, Edges edges, double issued);
void queues_end(Simulation *sim, int op);

// engines.c
// Makes ready to find the GPU whose work ends first.
void engines_open_tournament(Simulation *sim);
void engines_dispatch(Simulation *sim, int op);
void engines_offer(Simulation *sim, int index);
void engines_advance(Simulation *sim, Gpu *gpu, double now);
void engines_end_kernel(Simulation *sim, Gpu *gpu);
double staging_us(const Simulation *sim, int op, int64_t bytes);
