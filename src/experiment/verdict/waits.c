#include "experiment/verdict/waits.h"

#include <math.h>
#include <sys/param.h>

#include "experiment/verdict/room.h"
#include "plan/blocking.h"

#define DISPATCH_US 20.0     // ready work takes up to this long to start on an idle device
#define DISPATCH_EACH_US 8.0 // and this much more for each kernel that starts before it
#define HANDOVER_US 40.0     // from the end of what held it up to its start, or a call's return

#define SPAN_SLACK_US 2.0 // how far host and device times may disagree
enum { MOST_CANDIDATES = 256, CALLS_TO_FILL_A_QUEUE = 500 };

typedef bool Holds(const TimelineIndex *indexed, int holder, int work);

// The last work that passes the test and ended between `ready` and the late work's start.
static int find_holder(const TimelineIndex *indexed, int work, double ready, Holds *holds) {
    const Span *late = span_at(indexed, work);
    int last = last_ended_by(indexed, late->start + SPAN_SLACK_US);
    for (int at = last; at >= 0 && last - at < MOST_CANDIDATES; at--) {
        int holder = indexed->by_end[at];
        const Span *span = span_at(indexed, holder);
        if (span->end <= ready)
            break;
        if (span->start < late->start && holds(indexed, holder, work))
            return holder;
    }
    return NONE;
}

static bool takes_room(const TimelineIndex *indexed, int holder, int work) {
    (void)work;
    return span_is_kernel(span_at(indexed, holder));
}

static bool leaves_no_room(const TimelineIndex *indexed, int holder, int work) {
    return takes_room(indexed, holder, work) &&
           shortage_for(indexed, work, holder).resource != NONE;
}

static bool takes_the_engine(const TimelineIndex *indexed, int holder, int work) {
    int engine = engine_of(indexed->device, span_at(indexed, work)->action);
    return engine != NONE && engine == engine_of(indexed->device, span_at(indexed, holder)->action);
}

static bool is_a_host_function(const TimelineIndex *indexed, int holder, int work) {
    (void)work;
    return span_at(indexed, holder)->action == DO_HOST_FUNCTION;
}

// A queue stops at an operation that must wait for its own stream's earlier work. That is either
// the holder's follower, ahead of the late work, or the late work itself.
static bool stops_the_queue(const TimelineIndex *indexed, int holder, int work) {
    const Span *late = span_at(indexed, work);
    const Span *span = span_at(indexed, holder);
    int follower = indexed->follower[holder];
    bool is_follower = late->after != NONE && indexed->follower[late->after] == work &&
                       span_is_work(span_at(indexed, late->after));
    return holder < work && span->stream != late->stream && span_duration(span) > DISPATCH_US &&
           ((follower != NONE && follower < work) || is_follower);
}

// A later call, just before the work started, that makes a batching driver send what it holds.
static int find_flush(const TimelineIndex *indexed, int work) {
    const Span *late = span_at(indexed, work);
    for (int i = late->call + 1; i < indexed->timeline->count; i++) {
        const Span *call = span_at(indexed, i);
        if (call->place != ON_HOST || call->start > late->start)
            break;
        if (call->action != DO_CPU && late->start - call->start < HANDOVER_US &&
            call->start - span_at(indexed, late->call)->end > DISPATCH_US)
            return i;
    }
    return NONE;
}

// Room comes free block by block, so the kernel that gave it up may have ended a little later.
static int find_room_giver(const TimelineIndex *indexed, int work, double ready) {
    int giver = find_holder(indexed, work, ready, takes_room);
    const Span *late = span_at(indexed, work);
    int first = last_ended_by(indexed, late->start) + 1;
    for (int at = first; giver == NONE && at < MIN(indexed->work_count, first + MOST_CANDIDATES);
         at++) {
        const Span *span = span_at(indexed, indexed->by_end[at]);
        if (span_is_kernel(span) && span->start < late->start)
            giver = indexed->by_end[at];
    }
    return giver;
}

static Wait wait_for_room(const TimelineIndex *indexed, int work, double ready, Load load) {
    double waited = span_at(indexed, work)->start - ready;
    if (!span_is_kernel(span_at(indexed, work)) ||
        fmax(load.capped, load.full) <= fmax(0, waited / 2))
        return (Wait){LIMIT_NONE, NONE, NONE};
    Limit cause = load.full >= load.capped ? LIMIT_SM_RESOURCES : LIMIT_GRID_LIMIT;
    int holder = waited > DISPATCH_US ? find_room_giver(indexed, work, ready)
                                      : find_holder(indexed, work, ready, takes_room);
    return (Wait){holder == NONE ? LIMIT_NONE : cause, holder, work};
}

static Wait wait_in_line(const TimelineIndex *indexed, int work, double ready) {
    const Span *late = span_at(indexed, work);
    int holder = find_holder(indexed, work, ready, takes_the_engine);
    if (holder != NONE)
        return (Wait){late->action == DO_MEMSET ? LIMIT_CONTENTION : LIMIT_COPY_ENGINE, holder,
                      work};
    // The SMs need not be full to have no room for this kernel's shape.
    holder = span_is_kernel(late) ? find_holder(indexed, work, ready, leaves_no_room) : NONE;
    if (holder != NONE && late->start - span_at(indexed, holder)->end < HANDOVER_US)
        return (Wait){LIMIT_SM_RESOURCES, holder, work};
    holder = find_holder(indexed, work, ready, stops_the_queue);
    if (holder == NONE)
        return (Wait){LIMIT_NONE, NONE, NONE};
    double handover = late->start - span_at(indexed, holder)->end;
    bool explains = handover < fmax(HANDOVER_US, (late->start - ready) / 2);
    return (Wait){explains ? LIMIT_QUEUES : LIMIT_NONE, holder, work};
}

// CUDA runs host functions one at a time, in a thread that has to be woken for each.
static Wait wait_of_host_function(const TimelineIndex *indexed, int work, double ready) {
    int holder = find_holder(indexed, work, ready, is_a_host_function);
    if (holder == NONE && span_at(indexed, work)->start - ready > HANDOVER_US) {
        Wait queued = wait_in_line(indexed, work, ready);
        if (queued.cause != LIMIT_NONE)
            return queued;
    }
    return (Wait){LIMIT_HOST_WORK, holder, work};
}

Wait explain_late_start(const TimelineIndex *indexed, int work, double ready) {
    const Span *late = span_at(indexed, work);
    if (late->action == DO_HOST_FUNCTION)
        return wait_of_host_function(indexed, work, ready);
    double waited = late->start - ready;
    if (waited < 0 && late->lead > 0) // it began beside the kernel before it
        return (Wait){LIMIT_LAUNCH, NONE, work};
    Load load = load_between(indexed, ready, late->start);
    Wait wait = wait_for_room(indexed, work, ready, load);
    if (wait.cause == LIMIT_NONE && waited > DISPATCH_US)
        wait = wait_in_line(indexed, work, ready);
    if (wait.cause != LIMIT_NONE)
        return wait;
    if (waited <= DISPATCH_US + DISPATCH_EACH_US * load.kernel_starts)
        return (Wait){LIMIT_LAUNCH, NONE, work};
    int flush = load.busy < waited / 2 ? find_flush(indexed, work) : NONE;
    return flush != NONE ? (Wait){LIMIT_LAUNCH_HELD, NONE, flush}
                         : (Wait){LIMIT_UNKNOWN, NONE, work};
}

// The last work, issued no later than the call, to end while the call ran.
static int ended_during(const TimelineIndex *indexed, int call, double until) {
    int last = last_ended_by(indexed, until + SPAN_SLACK_US);
    for (int at = last; at >= 0 && last - at < MOST_CANDIDATES; at--) {
        const Span *work = span_at(indexed, indexed->by_end[at]);
        if (work->end <= span_at(indexed, call)->start)
            break;
        if (work->call <= call && work->start < until)
            return indexed->by_end[at];
    }
    return NONE;
}

// A pageable upload holds the host while its bytes move, and may return before the last arrive.
static int own_upload(const TimelineIndex *indexed, int call, double until) {
    for (int at = last_ended_by(indexed, span_at(indexed, call)->start) + 1;
         at < indexed->work_count; at++) {
        const Span *work = span_at(indexed, indexed->by_end[at]);
        if (work->call == call)
            return work->start < until - SLOW_CALL_US / 2 ? indexed->by_end[at] : NONE;
    }
    return NONE;
}

// A call may merely have been running, or waiting for another thread's lock, when some work ended.
static bool was_held_by(const TimelineIndex *indexed, int call, int work, double until) {
    const Span *span = span_at(indexed, call);
    const Span *ended = span_at(indexed, work);
    if (until - ended->end >= HANDOVER_US)
        return false;
    if (ended->call == call)
        return indexed->launches_block;
    bool could_block =
        !action_is_queued(span->action) || call - ended->call >= CALLS_TO_FILL_A_QUEUE;
    return could_block && ended->end - span->start > SLOW_CALL_US;
}

int call_waited_for(const TimelineIndex *indexed, int call, double until) {
    const Span *span = span_at(indexed, call);
    if (until <= span->start || span->action == DO_CPU || span->action == DO_GRAPH ||
        span->action == DO_GATHER || span->first_use)
        return NONE;
    HostWait wait = host_wait_of(span->action, span->host_memory, span->bytes);
    if (span_is_waiting_code(span)) // it launches its work first, and only then waits
        return span_at(indexed, span->awaits)->start < until - SPAN_SLACK_US ? span->awaits : NONE;
    if (span->awaits != NONE && span_at(indexed, span->awaits)->end > span->start)
        return span->awaits;
    if (wait == WAITS_FOR_STAGING)
        return until - span->start > SLOW_CALL_US ? own_upload(indexed, call, until) : NONE;
    int work = ended_during(indexed, call, until);
    if (work == NONE || (wait != WAITS_FOR_NOTHING && !action_is_queued(span->action)))
        return work;
    return was_held_by(indexed, call, work, until) ? work : NONE;
}
