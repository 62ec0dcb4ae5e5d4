// Walks back from the last work to end, always to whatever let the current span go.
#include "experiment/verdict/path.h"

#include <math.h>

#include "experiment/verdict/waits.h"
#include "plan/blocking.h"

#define PROMPT_START_US 4.0

typedef struct {
    const TimelineIndex *indexed;
    const Span *spans;
    CriticalPath path;
    double cursor; // everything later is accounted for
    double floor;  // where the walk stops
    int worker;    // whose work counts as the work itself: the last to finish
    Limit cause;   // why other workers' work is on the path
} Walk;

static void charge(Walk *walk, Part part, Limit cause, double back_to) {
    double time = fmax(0, walk->cursor - fmax(walk->floor, back_to));
    walk->path.parts[part] += time;
    walk->path.causes[cause].time += time;
    walk->cursor -= time;
}

static void note_witness(Walk *walk, Limit cause, int witness, int holder, double held) {
    Blame *blame = &walk->path.causes[cause];
    if (blame->witness == NONE || held > blame->held)
        *blame = (Blame){blame->time, witness, holder, held};
}

// A dependent kernel that starts as soon as it is issued was waiting for the host, even if the one
// before it was still running.
static bool starts_on_issue(const Walk *walk, const Span *span) {
    return !isnan(span->lead) && walk->spans[span->call].action == DO_KERNEL &&
           span->start < walk->spans[span->call].end + PROMPT_START_US;
}

// A small copy or memset was timed alone with its launch, so a line of them is inferred to fall
// behind the host even where it keeps up. It has kept up if it still starts soon after its call.
static bool keeps_up_with_host(const Walk *walk, const Span *span, const Span *earlier) {
    return span->inferred && span->alone < SLOW_CALL_US && earlier->inferred &&
           earlier->alone < SLOW_CALL_US &&
           span->start < walk->spans[span->call].end + 2 * SLOW_CALL_US &&
           walk->spans[span->call].action != DO_GRAPH;
}

// Even alone, a copy or a memset takes longer than the hardware needs: it has to be started, and
// pageable memory has to be staged.
static void charge_overhead(Walk *walk, int index) {
    const Span *span = &walk->spans[index];
    if (isnan(span->ideal))
        return;
    if (host_wait_of(span->action, span->host_memory, span->bytes) == WAITS_FOR_NOTHING) {
        charge(walk, PART_WAIT, LIMIT_LAUNCH, span->start + span->ideal);
        return;
    }
    charge(walk, PART_SLOWDOWN, LIMIT_HOST_BLOCK, span->start + span->ideal);
    note_witness(walk, LIMIT_HOST_BLOCK, span->call, index,
                 span_duration(&walk->spans[span->call]));
}

// A kernel outlasts its time alone because its blocks ran slower, or because some started late.
static void charge_own_work(Walk *walk, int index) {
    const Span *span = &walk->spans[index];
    double extra = fmax(0, walk->cursor - span->start - span->alone);
    bool crowded = load_between(walk->indexed, span->start, span->end).full > 0;
    double slower = span_is_kernel(span) && crowded && isnan(span->block_alone) ? 0 : extra;
    if (span_is_kernel(span) && span->block_alone > 0)
        slower = fmin(extra, span->alone * fmax(0, span->block_time / span->block_alone - 1));
    Limit sharing = span->action == DO_HOST_FUNCTION ? LIMIT_LAUNCH
                    : action_is_copy(span->action)   ? LIMIT_COPY_ENGINE
                                                     : LIMIT_CONTENTION;
    charge(walk, PART_SLOWDOWN, sharing, walk->cursor - slower);
    note_witness(walk, sharing, index, NONE, slower);

    Limit late_blocks = crowded ? LIMIT_SM_RESOURCES : LIMIT_LAUNCH;
    charge(walk, PART_WAIT, late_blocks, walk->cursor - (extra - slower));
    note_witness(walk, late_blocks, index, NONE, extra - slower);
    charge_overhead(walk, index);
    bool led = span->lead > 0 && span->after != NONE &&
               walk->spans[span->after].end > span->start && !starts_on_issue(walk, span);
    charge(walk, PART_WORK, LIMIT_NONE, span->start + (led ? span->lead : 0));
}

static int later_of(const Walk *walk, int a, int b) {
    if (a == NONE || b == NONE)
        return a == NONE ? b : a;
    return walk->spans[b].end > walk->spans[a].end ? b : a;
}

// A barrier that only passes on the end of the stream's own work is not what held it.
static int last_dependency(const Walk *walk, int index) {
    int own = later_of(walk, walk->spans[index].after, walk->spans[index].awaits);
    int barrier = walk->indexed->barrier[index];
    bool passes_on = own != NONE && barrier != NONE && !span_is_work(&walk->spans[barrier]) &&
                     walk->indexed->barrier[barrier] == own &&
                     later_of(walk, own, walk->spans[barrier].after) == own;
    return passes_on ? own : later_of(walk, own, barrier);
}

static void note_dependency(Walk *walk, int index, int earlier) {
    const Span *span = &walk->spans[index];
    const Span *holder = &walk->spans[earlier];
    Limit cause = LIMIT_NONE;
    // What a worker waits for by a signal is as much a part of its work as its own steps are.
    if (earlier == span->awaits && span->worker == walk->worker && holder->worker != NONE)
        walk->worker = holder->worker;
    if (earlier != span->after && earlier != span->awaits)
        cause = LIMIT_DEFAULT_STREAM;
    else if (earlier == span->after && span->worker != NONE && holder->worker != NONE &&
             span->worker != holder->worker)
        cause = LIMIT_SERIAL;
    if (cause == LIMIT_NONE)
        return;
    walk->cause = cause;
    note_witness(walk, cause, index, earlier,
                 holder->end - issue_time(walk->indexed->timeline, span));
}

// A graph's work starts while its one call is still running, so the call's end says nothing about
// when it was ready. It waited for the host, unless the device had no room meanwhile.
static Wait wait_within_graph_launch(const Walk *walk, int index, int earlier, double *ready) {
    double soonest = walk->spans[walk->spans[index].call].start;
    if (earlier != NONE)
        soonest = fmax(soonest, walk->spans[earlier].end);
    Wait wait = explain_late_start(walk->indexed, index, soonest);
    if (wait.cause != LIMIT_SM_RESOURCES && wait.cause != LIMIT_GRID_LIMIT)
        return (Wait){LIMIT_LAUNCH, NONE, index};
    *ready = soonest;
    return wait;
}

static int step_back_on_device(Walk *walk, int index) {
    const Span *span = &walk->spans[index];
    if (!span_is_work(span))
        charge(walk, PART_WAIT, LIMIT_LAUNCH, span->start);
    else if (span->worker == walk->worker)
        charge_own_work(walk, index);
    else
        charge(walk, PART_WAIT, walk->cause, span->start);

    int earlier = last_dependency(walk, index);
    double issued = issue_time(walk->indexed->timeline, span);
    bool host_was_last = earlier == NONE || walk->spans[earlier].end < issued ||
                         starts_on_issue(walk, span) ||
                         keeps_up_with_host(walk, span, &walk->spans[earlier]);
    double ready = host_was_last ? issued : walk->spans[earlier].end;

    Wait wait = explain_late_start(walk->indexed, index, ready);
    if (host_was_last && wait.cause == LIMIT_LAUNCH && walk->spans[span->call].action == DO_GRAPH)
        wait = wait_within_graph_launch(walk, index, earlier, &ready);
    note_witness(walk, wait.cause, wait.witness, wait.holder, span->start - ready);
    charge(walk, PART_WAIT, wait.cause, wait.holder == NONE ? ready : walk->spans[wait.holder].end);
    if (wait.holder != NONE) {
        walk->cause = wait.cause;
        return wait.holder;
    }
    if (host_was_last)
        return span->call;
    note_dependency(walk, index, earlier);
    return earlier;
}

static Limit cause_of_call(const Span *call) {
    if (call->action == DO_CPU)
        return LIMIT_HOST_WORK;
    return call->first_use ? LIMIT_LAZY_LOAD : LIMIT_LAUNCH;
}

static int step_back_on_host(Walk *walk, int index) {
    const Span *call = &walk->spans[index];
    charge(walk, PART_ISSUE, LIMIT_LAUNCH, call->end);
    int holder = call_waited_for(walk->indexed, index, walk->cursor);
    if (holder != NONE) {
        walk->cause = LIMIT_HOST_BLOCK;
        note_witness(walk, LIMIT_HOST_BLOCK, index, holder, span_duration(call));
        charge(walk, PART_WAIT, LIMIT_HOST_BLOCK, walk->spans[holder].end);
        return holder;
    }
    note_witness(walk, cause_of_call(call), index, NONE, span_duration(call));
    charge(walk, PART_ISSUE, cause_of_call(call), call->start);
    return walk->indexed->previous_call[index];
}

// After the last work ends there is only the join, unless the host is still busy with its own.
static void charge_tail(Walk *walk, double last_end) {
    double tail = walk->cursor - last_end;
    double busy[MOST_THREADS] = {0};
    double busiest = 0;
    for (int i = 0; i < walk->indexed->timeline->count && walk->spans[i].place == ON_HOST; i++) {
        const Span *call = &walk->spans[i];
        if (call->action != DO_CPU || call->end <= last_end)
            continue;
        busy[call->thread] += call->end - fmax(call->start, last_end);
        busiest = fmax(busiest, busy[call->thread]);
        note_witness(walk, LIMIT_HOST_WORK, i, NONE, span_duration(call));
    }
    charge(walk, PART_ISSUE, LIMIT_HOST_WORK, walk->cursor - fmin(busiest, tail));
    charge(walk, PART_JOIN, LIMIT_LAUNCH, last_end);
}

// From the work `index`, which may be NONE, back to the floor.
static CriticalPath walk_back(Walk *walk, int index) {
    walk->worker = index == NONE ? NONE : walk->spans[index].worker;
    // A call is met at most twice, before and after the work that it waited for.
    for (int steps = 0;
         index != NONE && walk->cursor > walk->floor && steps < 2 * walk->indexed->timeline->count;
         steps++)
        index = walk->spans[index].place == ON_HOST ? step_back_on_host(walk, index)
                                                    : step_back_on_device(walk, index);
    charge(walk, PART_ISSUE, index == NONE ? LIMIT_LAUNCH : LIMIT_UNKNOWN, 0);
    return walk->path;
}

static Walk walk_between(const TimelineIndex *indexed, double from, double to) {
    Walk walk = {indexed, indexed->timeline->spans, .cursor = to, .floor = from,
                 .cause = LIMIT_UNKNOWN};
    for (Limit cause = 0; cause < LIMIT_COUNT; cause++)
        walk.path.causes[cause] = (Blame){.witness = NONE, .holder = NONE};
    return walk;
}

CriticalPath critical_path(const TimelineIndex *indexed) {
    Walk walk = walk_between(indexed, 0, timeline_wall(indexed->timeline));
    int index = indexed->work_count > 0 ? indexed->by_end[indexed->work_count - 1] : NONE;
    charge_tail(&walk, index == NONE ? 0 : walk.spans[index].end);
    return walk_back(&walk, index);
}

CriticalPath critical_path_of(const TimelineIndex *indexed, WorkerSpan part) {
    Walk walk = walk_between(indexed, part.asked, span_at(indexed, part.last)->end);
    return walk_back(&walk, part.last);
}
