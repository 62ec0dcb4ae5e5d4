#include "experiment/export/subject.h"

#include <stdlib.h>

#include "experiment/config/turns.h"

static int64_t place_of(const Subject *subject, Turn turn, Nesting nesting) {
    int64_t in_sequence = (int64_t)turn.repeat * subject->steps.count + turn.step;
    return nesting == BY_WORKER ? (int64_t)turn.worker * MOST_OPERATIONS + in_sequence
                                : in_sequence * MOST_STREAMS + turn.worker;
}

static bool are_nested(const Subject *subject, const Turns *turns, Nesting nesting) {
    for (int i = 1; i < turns->count; i++)
        if (place_of(subject, turns->at[i - 1], nesting) > place_of(subject, turns->at[i], nesting))
            return false;
    return true;
}

static Nesting nesting_of(const Subject *subject) {
    Turns turns;
    Error impossible;
    turns_of(subject->point, &subject->steps, subject->workers, &turns, &impossible);
    Nesting nesting = are_nested(subject, &turns, BY_STEP)     ? BY_STEP
                      : are_nested(subject, &turns, BY_WORKER) ? BY_WORKER
                                                               : IN_TURNS;
    free(turns.at);
    return nesting;
}

Subject subject_of(const Point *point) {
    Subject subject = {point, point_steps(point), .plan = plan_build(point)};
    bool waits = has_step(&subject.steps, DO_WAIT);
    subject.workers = subject.plan.worker_count / subject.plan.workers_a_launch;
    subject.joins_early = point->order == ORDER_DEPTH && !waits;
    subject.nesting = subject.joins_early ? BY_WORKER : nesting_of(&subject);
    subject.counts_signals =
        waits && (subject.nesting == IN_TURNS || subject.plan.thread_count > 1);
    return subject;
}
