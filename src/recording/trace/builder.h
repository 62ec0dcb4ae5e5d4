// A recording on its way to being a plan. scopes.c finds where each call came from. to_plan.c goes
// through the calls, tables.c numbers what they name, and graphs.c adds a graph's nodes. Then
// missing.c, evidence.c and threads.c add what only the times can show, and for a live trace the
// rest add what its stacks and samples show. Only this folder includes this.
#pragma once

#include "base/lookup.h"
#include "recording/trace/call_names.h"
#include "recording/trace/samples.h"

typedef struct {
    int slot; // of its latest record, or NONE
    bool timed;
} EventState;

typedef struct {
    int last;   // its latest operation, or NONE
    int stream; // the one that it used last
    bool capturing;
    int operators, frames; // entered since its latest operation
    double stacking;       // the time that the tracer took after its calls since then
} ThreadState;

// Which of a graph's nodes wait for which, by the ids of the nodes that were first made.
typedef struct {
    Ids nodes;
    int *original;         // by node: what it is a copy of, or itself
    int *first_dependency; // by node
    int *op_of;            // by node: the latest operation that ran it, or NONE
    Dependency *dependencies;
    int dependency_count;
} Graphs;

typedef struct {
    Recording *recording;
    Trace trace;
    CallFacts *calls; // by name
    int *stems;       // likewise: the name that a range goes by
    Ids threads, contexts, streams, events, tasks, launched;
    Lookup stream_facts; // by a process and its id for a stream: the first fact about that
    ThreadState *thread_states;
    EventState *event_states;
    int *last_in_stream; // by stream: its latest operation, or NONE
    uint8_t *first_gpus; // by process
    int numbered_streams;
    int captures;       // under way, in which any thread may launch
    int captured_until; // the operations before this one lie in a capture whose start is missing

    bool events_are_timed; // those that were not seen to be made
    Graphs graphs;
} Builder;

// One call, with the records that share its correlation.
typedef struct {
    const Record *record;
    const Record *work;
    int work_count;
    int thread;
    double called, returned;
    Origin origin;
} Call;

enum { UNKNOWN_THREAD = -1 }; // the owner of a call that stands in for a missing one

// ranges.c
// Gives each run of a data loader a call at its start and at its end.
void mark_loaders(Recording *recording);
void keep_ranges(Builder *builder, const char *wanted);

// scopes.c: gives each call's origin, and the trace its scopes and slices. The calls and the ranges
// are in the order of their starts. `calls_issue` says of each call whether it issues work.
Origin *origins_of_calls(Builder *builder, const bool *calls_issue);

// missing.c
void add_missing_calls(Recording *recording);
// Leaves `lost` only on the launches whose work should have been recorded.
void excuse_launches_at_the_edges(Trace *trace);
void infer_waits(Trace *trace);

// tables.c
void tables_open(Builder *builder);
void tables_close(Builder *builder);
double time_of(const Builder *builder, int64_t ns);
int thread_for(Builder *builder, const Record *call);
int stream_for(Builder *builder, const Record *work);
// The same, but NONE for one that has not been used yet.
int find_stream(const Builder *builder, const Record *work);
int default_stream_for(Builder *builder, int process, int device);
// One of the streams that a graph's branches run in, beside the one that it is launched into.
int side_stream_for(Builder *builder, int stream, int branch);
EventState *event_for(Builder *builder, const Record *record);
// The site of a call, a frame or a sample; or NONE.
int site_in(const Builder *builder, const Record *record);
// Adds an operation that lasts as long as the call, and gives its number. `work` is its record, or
// NULL.
int add_op(Builder *builder, const Call *call, Op op, const Record *work);

// samples.c
Samples samples_of(Builder *builder);

// graphs.c
void graphs_open(Builder *builder);
void graphs_close(Graphs *graphs);
void add_graph_launch(Builder *builder, const Call *call);

// few_stacks.c
void guess_missing_stacks(Trace *trace);
// lines.c: each operation's site becomes its stack, and it gets that stack's line for a site.
void find_lines(Trace *trace, Names *names);
void disown_generated_functions(Trace *trace);
// ranks.c: gives a job's ranks, each with GPUs and a stretch of time of its own, one after
// another. All that follows then meets one rank at a time.
Ranks lay_out_ranks(Recording *recording);
// Leaves only these ranks' operations.
void keep_ranks(Trace *trace, const bool *is_kept);
// Moves a rank's times.
void move_rank(Trace *trace, int rank, double later);
// collectives.c: puts the ranks on one clock, and numbers the collectives that they share.
void join_ranks(Trace *trace, Recording *recording);

// lock_waits.c: gives a call to each wait on a lock that the GPU ended. The calls are in order.
void add_lock_waits(Recording *recording);
// xla.c
void find_waits_of_xla(Trace *trace);
// threads.c
void drop_polling_threads(Trace *trace);
void link_threads(Trace *trace, const Samples *samples);
// evidence.c
void weigh_evidence(Trace *trace);
void spread_what_was_seen(Trace *trace);
// Of the work that its process issued shortly before `op` and not before `first`, what ended last
// by `time`; or NONE.
int last_to_end(const Trace *trace, int first, int op, double time);
