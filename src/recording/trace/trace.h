// A trace is a recorded program as a plan, with the time at which each operation was seen.
//
// The plan says what the program asked of CUDA. It has no durations yet: those take the model's
// rules to work out, which src/explain does.
#pragma once

#include "plan/interval.h"
#include "plan/layout.h"
#include "plan/order.h"
#include "recording/sites.h"
#include "recording/trace/scopes.h"

// Where in the program an operation came from.
typedef struct {
    int site;                   // the user's innermost line, or else a library's; or NONE
    int stack;                  // in a live trace, the innermost site of all; or NONE
    int scope;                  // or NONE
    uint16_t operators, frames; // those that its thread entered since its last call
    float stacking;             // the time that its thread spent on stacks and evidence since then
    float traced; // what samples show of the time that it spent in the tracer since then
    float gap;    // before its call, as it was recorded
    Digest digest;
    uint16_t same_bytes_apart; // for an upload that was seen to repeat one: so many of its size ago
} Origin;

// The two lines that a stack is known by. Of sites that are the same line, each is the first.
typedef struct {
    int own;     // the user's innermost, or NONE
    int library; // the innermost of a library's below that, or NONE
    int call_path;
} Lines;

// A way through the program's call tree from its outermost frame. A frame is a line of the user's,
// or else has only a name: a library's function, a module, an operator or a range.
typedef struct {
    int site, name; // one of the two is NONE
    int caller;     // the path without that last frame, or NONE
    bool has_users_line;
} CallPath;

// A range that the program named.
typedef struct {
    Interval when;
    int name, process;
    int stem;   // its name in a Scope
    int thread; // NONE if it made no CUDA call
} Range;

// What the recording lacks.
typedef struct {
    bool events;    // the stream in which some event was recorded
    bool waits;     // what some stream's wait was for
    bool all_waits; // it has no call but those that issue work
    bool start;     // the program was already running
    bool end;       // it ran on, or was killed
    bool stacks;    // of most calls, in a live trace of an earlier release
} Lacks;

// One rank of a job. Its operations are contiguous, and so are its ranges.
typedef struct {
    int number; // as the job counts its ranks, of which some may be missing here
    int process;
    int gpu;        // the first of those that it has to itself in the plan
    int first, end; // its operations
    int source;     // where the rank is only our own number, the name of its file; or NONE
    int clock;      // ranks from one file or machine share one
    double shift;   // while the trace is built: how much later than its own its times are
    double began;   // when its recording did, by its own clock
} Rank;

// In the order of their ranks. There are none unless several processes run collectives.
typedef struct {
    Rank *at;
    int count;
    int world; // how many ranks the job has, as far as that is known
} Ranks;

typedef struct {
    Plan plan;
    OpTimes *times;  // by operation, from the start of the recording
    Origin *origins; // likewise
    Interval
        profiled; // from cudaProfilerStart to cudaProfilerStop; `from` is NAN with no such call
    Interval *page_faults; // in order, and none overlaps another
    Range *ranges;         // in the order of their starts
    Range *runs;           // likewise, of the user's functions that issue work; `name` is the site
    Site *sites;
    Lines *lines; // by site, in a live trace
    Scope *scopes;
    CallPath *call_paths;
    Ids call_path_ids;
    HostSlices *slices; // by thread
    int page_fault_count, range_count, run_count, site_count, scope_count;
    int *pids; // by process; its own number where the recording has none
    Ranks ranks;
    Framework framework;
    Recorder recorder;
    Lacks lacks;
    bool sets_connections; // its environment has CUDA_DEVICE_MAX_CONNECTIONS
    double tracer_sample; // the time that a sample of the tracer stands for, or 0 if there are none
    // By task, once the trace has been narrowed: the longest that the kernel took before the
    // window, with no other kernel beside it; or 0.
    double *alone_before;
    double share_of_run; // likewise: of all the kernels, those in the window
} Trace;

// This uses up the records. The trace borrows the recording's names. Of a framework's operators,
// its ranges hold only those called `wanted`, which may be NULL.
Trace trace_of(Recording *recording, const char *wanted);
void trace_free(Trace *trace);

static inline bool trace_has_every_stack(const Trace *trace) {
    return trace->recorder == BY_STREAMLAB && !trace->lacks.stacks;
}

// call_paths.c. Each gives the number of the path that goes on from `caller`.
int call_path_to_site(Trace *trace, int caller, int site, int name);
// The name that a library's site has in a path, or NONE for one that only passes a call on.
int name_in_call_path(const Site *site, Names *names);
int call_path_to_name(Trace *trace, int caller, int name);
// An operation's, or NONE.
int call_path_of(const Trace *trace, int op);

// For NONE, one whose fields are all NONE.
const Scope *scope_of(const Trace *trace, int scope);

// The line of a library's, below the user's own, that made an operation's call; or NONE.
int library_line_of(const Trace *trace, int op);

// Stands for the lines and the operator from which an operation comes.
uint64_t place_key(const Trace *trace, int op);
// One line can make copies of several sizes, and this tells those apart too.
uint64_t copy_key(const Trace *trace, int op);

// Leaves the operations listed in `kept`, which are in their own order.
void trace_keep(Trace *trace, const int *kept, int count);
// Gives each rank its `first` and `end`.
void find_ops_of_ranks(Trace *trace);
// What trace_keep() would leave, as a new trace, which borrows all but its operations.
Trace trace_part(const Trace *trace, const int *kept, int count);
void trace_part_free(Trace *part);
// One rank's operations, as a trace that is no job. Free only its plan, as it borrows the rest.
Trace trace_of_rank(const Trace *trace, int rank);
// The one that an operation belongs to.
int rank_at(const Trace *trace, int op);

// "ProfilerStep#12" and "step 7" each have a stem, which is the name without its number.
size_t stem_length(const char *name);
// By its whole name, or by its stem.
bool range_is_called(const char *name, const char *wanted);

// When the last of what the edges lead to ended: either the host's waits, or all the others.
double last_end(const Trace *trace, Edges edges, bool of_host_waits);
