#include "explain/loops/passes.h"

#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "plan/blocking.h"

#define SPREAD_PER_DEVIATION 1.4826 // makes a median deviation a standard one

static bool make_the_same_call(const Plan *plan, int a, int b) {
    return plan->tasks[plan->ops[a].task].call == plan->tasks[plan->ops[b].task].call;
}

// As the call that starts CUDA is.
static bool is_much_slower(const Trace *trace, int call, int twin) {
    const OpTimes *times = trace->times;
    return times[call].returned - times[call].called >
           2 * (times[twin].returned - times[twin].called) + SLOW_CALL_US;
}

// The first operation of the turn that starts with this launch. The turn before keeps its waits.
static int op_after_waits(const Launches *launches, int launch) {
    const Plan *plan = &launches->trace->plan;
    int start = launches->ops[launch];
    while (start - 1 > launches->ops[launch - 1] && !op_blocks(plan, &plan->ops[start - 1]) &&
           !plan->ops[start - 1].node)
        start--;
    return start;
}

// The first turn starts with the calls that the second starts with, as far as it has them. Gives
// when the host came to it.
static double find_first_start(const Launches *launches, const Turns *turns, int *starts) {
    const Trace *trace = launches->trace;
    int own = launches->ops[turns->starts[0]];
    int twin = launches->ops[turns->starts[1]];
    int earliest = turns->starts[0] > 0 ? launches->ops[turns->starts[0] - 1] + 1 : 0;
    while (twin > starts[1] && own > earliest && !is_much_slower(trace, own - 1, twin - 1) &&
           make_the_same_call(&trace->plan, own - 1, twin - 1)) {
        own--;
        twin--;
    }
    starts[0] = own;
    double pause = trace->times[twin].called - trace->times[twin - 1].returned;
    double earliest_time = own > 0 ? trace->times[own - 1].returned : 0;
    return fmin(trace->times[own].called, fmax(trace->times[own].called - pause, earliest_time));
}

// Likewise, the last turn ends with the calls that the one before it ends with.
static int find_last_end(const Launches *launches, const Turns *turns, const int *starts) {
    const Plan *plan = &launches->trace->plan;
    int next = turns->starts[turns->count];
    int latest = next < launches->count ? launches->ops[next] : plan->op_count;
    int own = launches->ops[next - 1] + 1;
    int twin = launches->ops[turns->starts[turns->count - 1] - 1] + 1;
    while (own < latest &&
           (op_is_in_graph(&plan->ops[own - 1]) ||
            (twin < starts[turns->count - 1] && make_the_same_call(plan, own, twin)))) {
        own++;
        twin++;
    }
    return own;
}

// These two give each bound the time at which the host came to it.
static void bound_by_calls(Passes *passes, const Launches *launches, const Turns *turns) {
    for (int i = 1; i < passes->count; i++)
        passes->starts[i] = op_after_waits(launches, turns->starts[i]);
    passes->bounds[0] = find_first_start(launches, turns, passes->starts);
    passes->starts[passes->count] = find_last_end(launches, turns, passes->starts);
    for (int i = 1; i <= passes->count; i++)
        passes->bounds[i] = launches->trace->times[passes->starts[i] - 1].returned;
}

static void bound_by_ranges(Passes *passes, const Trace *trace, const Interval *named) {
    for (int i = 0, op = 0; i <= passes->count; i++) {
        passes->bounds[i] = i < passes->count ? named[i].from : named[i - 1].to;
        while (op < trace->plan.op_count && trace->times[op].called < passes->bounds[i])
            op++;
        passes->starts[i] = op;
    }
}

// Turns that launches or ranges show may still all start at one line. From 1, or 0.
static int line_of_first_launches(const Launches *launches, const Turns *turns) {
    const Trace *trace = launches->trace;
    int site = trace->origins[launches->ops[turns->starts[0]]].site;
    for (int i = 1; i < turns->count; i++)
        if (trace->origins[launches->ops[turns->starts[i]]].site != site)
            return 0;
    return trace_has_every_stack(trace) && site != NONE && trace->sites[site].line > 0 ? site + 1
                                                                                       : 0;
}

Passes passes_of(const Launches *launches, const Turns *turns) {
    Passes passes = {.starts = NEW(int, turns->count + 1),
                     .bounds = NEW(double, turns->count + 1),
                     .count = turns->count,
                     .site = turns->site ? turns->site : line_of_first_launches(launches, turns),
                     .are_steps = turns->are_steps};
    if (turns->named)
        bound_by_ranges(&passes, launches->trace, turns->named);
    else
        bound_by_calls(&passes, launches, turns);
    double ended = -INFINITY;
    for (int i = 0, launch = 0; i <= passes.count; i++) {
        for (; launch < turns->starts[i]; launch++)
            ended = fmax(ended, launches->ran[launch].to);
        ended = passes.bounds[i] = fmax(passes.bounds[i], ended);
    }
    return passes;
}

Passes find_passes(const Trace *trace, Interval window) {
    Launches launches = launches_of(trace);
    Loops loops = find_loops(&launches);
    Passes longest = {0};
    double most = LOOP_OF_A_WINDOW * interval_length(window);
    for (const Turns *turns = loops.at; turns < loops.at + loops.count; turns++) {
        Passes passes = passes_of(&launches, turns);
        for (int i = 0; i <= passes.count; i++)
            passes.bounds[i] = fmin(fmax(passes.bounds[i], window.from), window.to);
        if (passes.are_steps || interval_length(time_of_passes(&passes)) >= most) {
            most = interval_length(time_of_passes(&passes));
            passes_free(&longest);
            longest = passes;
        } else {
            passes_free(&passes);
        }
    }
    loops_free(&loops);
    launches_free(&launches);
    return longest;
}

int pass_holding(const Passes *passes, const Trace *trace, int op) {
    int first = 0;
    for (int last = passes->count - 1; first < last;) {
        int middle = (first + last + 1) / 2;
        if (passes->starts ? passes->starts[middle] <= op
                           : passes->bounds[middle] <= trace->times[op].called)
            first = middle;
        else
            last = middle - 1;
    }
    return first;
}

void passes_drop_first(Passes *passes, int count) {
    for (int i = 0; i < count; i++)
        PUSH(passes->warm_up, passes->warm_up_count, passes->bounds[i]);
    passes->count -= count;
    size_t kept = (size_t)passes->count + 1;
    memmove(passes->starts, passes->starts + count, kept * sizeof *passes->starts);
    memmove(passes->bounds, passes->bounds + count, kept * sizeof *passes->bounds);
}

void passes_free(Passes *passes) {
    free(passes->starts);
    free(passes->bounds);
    free(passes->warm_up);
    *passes = (Passes){0};
}

double mean_pass(const Passes *passes) {
    return passes->count > 0 ? interval_length(time_of_passes(passes)) / passes->count : NAN;
}

double deviation_of_passes(const Passes *passes) {
    double mean = mean_pass(passes);
    double squares = 0;
    for (int i = 0; i < passes->count; i++)
        squares += pow(passes->bounds[i + 1] - passes->bounds[i] - mean, 2);
    return passes->count > 1 ? sqrt(squares / (passes->count - 1)) : NAN;
}

static double median_distance(const Passes *passes, double from) {
    double *distances = NEW(double, passes->count);
    for (int i = 0; i < passes->count; i++)
        distances[i] = fabs(passes->bounds[i + 1] - passes->bounds[i] - from);
    double middle = median(distances, passes->count);
    free(distances);
    return middle;
}

double median_pass(const Passes *passes) {
    return median_distance(passes, 0);
}

double spread_of_passes(const Passes *passes, double middle) {
    return passes->count > 1 ? SPREAD_PER_DEVIATION * median_distance(passes, middle) : NAN;
}

double *pass_boundaries(const Passes *passes, const Plan *plan, const OpTimes *times, double zero) {
    double *boundaries = NEW(double, passes->count + 1);
    double end = zero;
    for (int pass = 0, op = 0; passes->count > 0 && pass <= passes->count; pass++) {
        for (; op < passes->starts[pass]; op++)
            end = action_is_work(plan->ops[op].action) ? fmax(end, times[op].end) : end;
        boundaries[pass] = end;
    }
    return boundaries;
}
