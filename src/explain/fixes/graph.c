// graph: a run of launches that repeats becomes one launch of a graph.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/fixes/fixes.h"

// Less work of the host's stays where it is, and delays the nodes that follow it.
#define LONGEST_KEPT_US (2 * LONGEST_DISPATCH_US)
// Python on the way to a launch takes no longer, so what nothing explains of a longer gap is not
// that.
#define LONGEST_PYTHON_US (20 * LONGEST_DISPATCH_US)
#define BUILDING_A_NODE_US \
    9.0 // `make run CONFIG=configs/launch-modes.ini` builds 16 in 140 to 190 us
enum { FEWEST_NODES = 3, NODES_A_LAUNCH = 256, MOST_STOPS = 8, MOST_STOPS_NAMED = 3 };

// CuPy raises an error when it is asked to call one of these during a capture. Gives that library,
// by the names of its kernels, or NULL.
static const char *forbidden_library(const Edit *edit, const Op *op) {
    static const char *const signs[][2] = {
        {"cusparse", "cuSPARSE"}, {"curand", "cuRAND"},    {"rng_config", "cuRAND"},
        {"cusolver", "cuSOLVER"}, {"getrf", "cuSOLVER"},   {"potrf", "cuSOLVER"},
        {"geqr", "cuSOLVER"},     {"syevj", "cuSOLVER"},   {"gesvd", "cuSOLVER"},
        {"cublas", "cuBLAS"},     {"xmma_gemm", "cuBLAS"}, {"nvjet_", "cuBLAS"},
        {"_sgemm_", "cuBLAS"},    {"_dgemm_", "cuBLAS"},   {"cutlass::Kernel", "cuBLAS"}};
    if (edit->trace->framework != CUPY || op->action != DO_KERNEL)
        return NULL;
    for (int i = 0; i < COUNT_OF(signs); i++)
        if (strstr(edit->plan.names->at[edit->plan.tasks[op->task].name], signs[i][0]))
            return signs[i][1];
    return NULL;
}

// The host must be there for it.
static bool stops_capture(const Edit *edit, const Op *op) {
    if (op->action == DO_NOTHING || op_is_in_graph(op) || op->node)
        return false;
    return op_blocks(&edit->plan, op) || op_is_pageable_copy(&edit->plan, op) ||
           forbidden_library(edit, op) || op->action == DO_MALLOC || op->action == DO_QUERY;
}

static bool can_be_captured(const Edit *edit, const Op *op) {
    if (op->unseen || op->node || op->captured || stops_capture(edit, op))
        return false;
    return action_is_work(op->action) ? !op->loads
                                      : op->action == DO_CALL || op->action == DO_NOTHING ||
                                            op->action == DO_EVENT || actions[op->action].marker;
}

// A capture removes all that a framework and its libraries do, and leaves the program's own work.
static float work_left(const Edit *edit, const Op *op) {
    float own = op->recorded.own_work;
    if (own == 0 || own > LONGEST_PYTHON_US || edit->trace->framework == PLAIN_CUDA ||
        edit->selection.spares_unexplained)
        return own;
    Gap gap = gap_before(edit->trace, op->origin);
    return fminf(own, (float)(gap.of[DOING_OWN_WORK] + gap.of[DOING_BLOCKED]));
}

typedef struct {
    int first, last;
    int nodes, new_shapes;
} Run;

// From one piece of work to the last that follows it with nothing in between for the host to do.
static Run run_from(const Edit *edit, int first) {
    Run run = {.first = first, .last = first};
    for (int i = first; i != NONE; i = edit->next[i]) {
        const Op *op = &edit->plan.ops[i];
        if (i != first && (!can_be_captured(edit, op) || op->woken_by != NONE ||
                           work_left(edit, op) >= LONGEST_KEPT_US))
            break;
        run.last = op_is_queued(op) ? i : run.last;
        run.nodes += action_is_work(op->action);
        run.new_shapes += (op->seen & SEEN_NEW_SHAPE) != 0;
    }
    return run;
}

typedef struct {
    int *launch_in; // by stream: the number of the last launch of a graph that used it
    int launches, runs;
    double issuing;
} Captures;

// A run that goes on for many passes is launched in parts.
static void capture(Edit *edit, Run run, Captures *all) {
    const Profile *profile = edit->profile;
    all->runs++;
    for (int i = run.first, nodes = 0; i != edit->next[run.last]; i = edit->next[i]) {
        Op *op = &edit->plan.ops[i];
        if (i != run.first) {
            all->issuing += op->recorded.gap + recorded_or(op->recorded.call, 0);
            op->recorded.own_work = work_left(edit, op);
            drop_dispatch(op);
            all->issuing -= op->recorded.gap;
        }
        op->captured = op_is_queued(op);
        op->recorded.call = op->captured ? NAN : 0;
        if (!action_is_work(op->action))
            continue;
        blame(edit, i);
        bool launches = nodes++ % NODES_A_LAUNCH == 0;
        all->launches += launches;
        if (all->launch_in[op->stream] != all->launches)
            op->recorded.call =
                (float)(launches ? profile->host.graph
                                 : profile->host.graph_branch + profile->host.graph_join);
        all->launch_in[op->stream] = all->launches;
    }
}

// What comes between launches, and must stay outside every graph.
typedef struct {
    double a_pass;
    bool in_a_library; // where the user cannot leave it out of a capture
    char lines[200];
} Stops;

// What stops a capture only now and then, such as an allocation, is not named.
static void name_stops(const Edit *edit, const int *firsts, int *counts, int places, Stops *stops) {
    for (int named = 0, most = 0; named < MOST_STOPS_NAMED && places > 0;) {
        int best = 0;
        for (int place = 0; place < places; place++)
            best = counts[place] > counts[best] ? place : best;
        most = MAX(most, counts[best]);
        if (counts[best] == 0 || 2 * counts[best] < MIN(most, edit->passes->count))
            return;
        counts[best] = 0;
        const char *library = forbidden_library(edit, &edit->plan.ops[firsts[best]]);
        Label line = library ? label("the calls of %s", library) : line_of(edit, firsts[best]);
        if (!strstr(stops->lines, line.text))
            APPEND(stops->lines, "%s%s", named++ ? ", " : "", line.text);
    }
}

static Stops find_stops(const Edit *edit) {
    const Plan *plan = &edit->plan;
    Stops stops = {0};
    bool *has_launched = NEW(bool, plan->thread_count); // since its last stop
    Ids places = {0};
    int *firsts = NEW(int, plan->op_count); // by place
    int *counts = NEW(int, plan->op_count);
    int count = 0;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        bool stops_here = stops_capture(edit, op);
        if (stops_here && has_launched[op->thread]) {
            int place = ids_add(&places, copy_key(edit->trace, op->origin));
            firsts[place] = counts[place]++ ? firsts[place] : i;
            count++;
            stops.in_a_library |= library_line_of(edit->trace, op->origin) != NONE;
        }
        has_launched[op->thread] =
            !stops_here && (has_launched[op->thread] || op->action == DO_KERNEL);
    }
    name_stops(edit, firsts, counts, places.count, &stops);
    ids_free(&places);
    free(firsts);
    free(counts);
    free(has_launched);
    double share = (double)plan->op_count / edit->trace->plan.op_count;
    stops.a_pass = edit->passes->count > 0 ? count / share / edit->passes->count : 0;
    return stops;
}

// Only kernels' arguments are digested, so a copy's place and size may change unseen.
static void weigh_arguments(Edit *edit) {
    int same = 0;
    int other = 0;
    int shapes = 0;
    int numbers = 0;
    for (const int *origin = edit->blamed; origin < edit->blamed + edit->count; origin++) {
        const Op *op = &edit->trace->plan.ops[*origin];
        Seen seen = op->action == DO_KERNEL ? op->seen & ~SEEN_HOST_MEMORY : 0;
        shapes += (seen & SEEN_NEW_SHAPE) != 0;
        numbers += (seen & (SEEN_NEW_NUMBERS | SEEN_COUNTING)) != 0;
        same += seen == SEEN_SAME_LAUNCH;
        other += (seen & ~SEEN_SAME_LAUNCH) || !edit->trace->origins[*origin].digest.numbers;
    }
    if (shapes > edit->count / 100) {
        edit->condition = "the shapes can be made the same in every pass";
        APPEND(edit->evidence, "; %d of them %s shape from the pass before", shapes,
               shapes == 1 ? "changes its" : "change their");
    } else if (numbers > 0) {
        APPEND(edit->evidence, "; %d of them %s passed a number that differs from the last pass's",
               numbers, numbers == 1 ? "is" : "are");
    } else if (same > 0 && other == 0) {
        APPEND(edit->evidence, "; their arguments looked the same in every pass");
    }
}

static void weigh_stops(Edit *edit, const Stops *stops) {
    edit->has_blockers = stops->a_pass > 1.5 || (stops->a_pass > 0.5 && stops->in_a_library);
    if (edit->has_blockers)
        APPEND(edit->evidence,
               ". The whole pass cannot be one graph, since %s, so this is for a graph of each "
               "stretch in between",
               edit->refusal);
    else if (stops->a_pass > 0.5)
        APPEND(edit->evidence, "; %s", edit->refusal);
}

// In a window with no passes, the kernels that were captured must each come several times.
static bool repeats_by_itself(const Edit *edit, int runs) {
    Ids tasks = {0};
    for (const int *origin = edit->blamed; origin < edit->blamed + edit->count; origin++)
        ids_add(&tasks, (uint64_t)edit->trace->plan.ops[*origin].task);
    bool repeats =
        runs >= FEWEST_REPEATS && edit->count >= FEWEST_REPEATS * FEWEST_NODES * tasks.count;
    ids_free(&tasks);
    return repeats;
}

void capture_runs(Edit *edit) {
    const Plan *plan = &edit->plan;
    Stops stops = find_stops(edit);
    if (*stops.lines && stops.a_pass < 1.5)
        SET_TEXT(edit->refusal, "a capture must stop at %s", stops.lines);
    else if (*stops.lines)
        SET_TEXT(edit->refusal, "a capture must stop about %.0f times a pass, as at %s",
                 stops.a_pass, stops.lines);
    if (stops.a_pass > MOST_STOPS)
        return;
    Captures all = {.launch_in = NEW(int, plan->stream_count)};
    int *taken_until = list_of_none(plan->thread_count);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (i <= taken_until[op->thread] || !action_is_work(op->action) ||
            !can_be_captured(edit, op))
            continue;
        Run run = run_from(edit, i);
        taken_until[op->thread] = run.last;
        if (run.nodes >= FEWEST_NODES && 2 * run.new_shapes < run.nodes)
            capture(edit, run, &all);
    }
    free(taken_until);
    free(all.launch_in);
    // Building a graph costs more than launching its nodes once.
    if (edit->passes->count == 0 && !repeats_by_itself(edit, all.runs))
        edit->count = 0;
    edit->once = BUILDING_A_NODE_US * edit->count /
                 fmax(1, edit->passes->count ? edit->passes->count : all.runs);
    SET_TEXT(
        edit->evidence,
        "%d launches repeat in the same order, and the host spends %s on issuing them one by one",
        edit->count, about_time(all.issuing).text);
    weigh_arguments(edit);
    weigh_stops(edit, &stops);
}
