// graph: a run of launches that repeats becomes one launch of a graph.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/fixes/fix.h"

enum { MOST_STOPS_NAMED = 3 };

// CuPy raises an error when it is asked to call one of these during a capture. Gives that library,
// by the names of its kernels, or NULL.
static const char *forbidden_library(const Edit *edit, const Op *op) {
    static const char *const signs[][2] = {
        {"cusparse", "cuSPARSE"}, {"curand", "cuRAND"},    {"rng_config", "cuRAND"},
        {"cusolver", "cuSOLVER"}, {"getrf", "cuSOLVER"},   {"potrf", "cuSOLVER"},
        {"geqr", "cuSOLVER"},     {"syevj", "cuSOLVER"},   {"gesvd", "cuSOLVER"},
        {"cublas", "cuBLAS"},     {"xmma_gemm", "cuBLAS"}, {"nvjet_", "cuBLAS"},
        {"_sgemm_", "cuBLAS"},    {"_dgemm_", "cuBLAS"},   {"cutlass::Kernel", "cuBLAS"}};
    if (!frameworks[edit->trace->framework].cannot_capture_libraries || op->action != DO_KERNEL)
        return NULL;
    for (int i = 0; i < COUNT_OF(signs); i++)
        if (strstr(edit->plan.names->at[edit->plan.tasks[op->task].name], signs[i][0]))
            return signs[i][1];
    return NULL;
}

// As it was recorded, the host must be there for it.
static bool needs_the_host(const Edit *edit, const Op *op) {
    if (op->action == DO_NOTHING || op_is_in_graph(op) || op->node)
        return false;
    return op_blocks(&edit->plan, op) || op_is_pageable_copy(&edit->plan, op) ||
           op->action == DO_MALLOC || op->action == DO_QUERY;
}

static bool stops_capture(const Edit *edit, const Op *op) {
    return needs_the_host(edit, op) || forbidden_library(edit, op);
}

static bool can_be_captured(const Edit *edit, const Op *op) {
    if (op->unseen || op->node || op->captured || stops_capture(edit, op))
        return false;
    return action_is_work(op->action)
               ? !op->loads
               : only_passes(op) || op->action == DO_EVENT || actions[op->action].marker;
}

// Between a thread and its helper, such as the one that runs a backward pass. A graph holds the
// work of both.
static bool is_hand_over(const Edit *edit, const Op *op) {
    const Trace *trace = edit->trace;
    const Op *recorded = &trace->plan.ops[op->origin];
    return recorded->woken_by != NONE && op->woken_by != NONE &&
           edit->plan.ops[op->woken_by].action != DO_CPU &&
           (trace->slices[recorded->thread].master ||
            trace->slices[trace->plan.ops[recorded->woken_by].thread].master);
}

// A capture removes all that a framework and its libraries do, and leaves the program's own work.
static float work_left(const Edit *edit, const Op *op) {
    float own = op->recorded.own_work;
    if (own == 0 || own > LONGEST_PYTHON_US || edit->trace->framework == PLAIN_CUDA ||
        edit->selection.assumes_least)
        return own;
    Gap gap = gap_before(edit->trace, op->origin);
    double blocked = is_hand_over(edit, op) ? 0 : gap.of[DOING_BLOCKED];
    // A library that does not make the launch was called for work of its own.
    double helper = library_line_of(edit->trace, op->origin) == NONE ? gap.of[DOING_HELPER] : 0;
    return fminf(own, (float)(gap.of[DOING_OWN_WORK] + blocked + helper));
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
    int joined_passes; // those that share a launch with the one before
    double issuing;
} Captures;

// A run that goes on for many passes is launched a pass at a time, or where a pass has few nodes,
// several at a time.
static void capture(Edit *edit, Run run, Captures *all) {
    const Profile *profile = edit->profile;
    all->runs++;
    for (int i = run.first, nodes = 0, pass = NONE; i != edit->next[run.last]; i = edit->next[i]) {
        Op *op = &edit->plan.ops[i];
        if (i != run.first || is_hand_over(edit, op)) {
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
        int own_pass = pass_holding(edit->passes, edit->trace, op->origin);
        bool launches = nodes == 0 || (own_pass != pass && nodes >= ENOUGH_NODES);
        all->joined_passes += !launches && own_pass != pass;
        nodes = launches ? 1 : nodes + 1;
        pass = own_pass;
        all->launches += launches;
        if (all->launch_in[op->stream] != all->launches)
            op->recorded.call =
                (float)(launches ? profile->host.graph
                                 : profile->host.graph_branch + profile->host.graph_join);
        all->launch_in[op->stream] = all->launches;
    }
}

typedef struct {
    int first, count;
} Stop;

// The places at which one kind of call comes between launches.
typedef struct {
    Ids places;
    Stop *at; // by place
    int count;
} Stops;

static void add_stop(const Edit *edit, Stops *stops, int op) {
    int known = stops->places.count;
    int place = ids_add(&stops->places, copy_key(edit->trace, edit->plan.ops[op].origin));
    if (place == known)
        PUSH(stops->at, known, ((Stop){.first = op}));
    stops->at[place].count++;
    stops->count++;
}

static void stops_free(Stops *stops) {
    ids_free(&stops->places);
    free(stops->at);
}

static const char *kind_of_stop(const Op *op) {
    static const char *const kinds[ACTION_COUNT] = {[DO_KERNEL] = "calls",
                                                    [DO_H2D] = "upload",
                                                    [DO_D2H] = "download",
                                                    [DO_MALLOC] = "allocation",
                                                    [DO_FREE] = "free"};
    return kinds[op->action] ? kinds[op->action] : "wait";
}

// Such as "the upload and download at train.py:41, the calls to cuBLAS", or empty if there are
// none. A stop that comes only now and then, such as an allocation, is not named.
static Error name_stops(const Edit *edit, const Stops *stops) {
    Names places = {0};
    Label kinds[MOST_STOPS_NAMED] = {0}; // by place
    for (const Stop *stop = stops->at; stop < stops->at + stops->places.count; stop++) {
        if (each_pass(edit, stop->count) < 0.5)
            continue;
        const Op *op = &edit->plan.ops[stop->first];
        const char *library = forbidden_library(edit, op);
        Error where;
        SET_TEXT(where.text, "%s %s", library ? "to" : "at",
                 library ? library : line_of(edit, stop->first).text);
        int place = names_add(&places, where.text);
        if (place < MOST_STOPS_NAMED && !strstr(kinds[place].text, kind_of_stop(op)))
            APPEND(kinds[place].text, "%s%s", *kinds[place].text ? " and " : "", kind_of_stop(op));
    }
    Error list = {0};
    for (int i = 0; i < MIN(places.count, MOST_STOPS_NAMED); i++)
        APPEND(list.text, "%sthe %s %s", i ? ", " : "", kinds[i].text, places.at[i]);
    if (places.count > MOST_STOPS_NAMED)
        APPEND(list.text, " and %d more", places.count - MOST_STOPS_NAMED);
    names_free(&places);
    return list;
}

typedef struct {
    Stops kept;      // the program needs them, so they stay outside every graph
    Stops steering;  // those of them on which the launches that follow depend
    Stops skippable; // a library's, which often takes another path under capture
} AllStops;

// A library that reads a number back, and not a truth, uses it for a size or an index.
static bool steers(const Edit *edit, const Op *op) {
    if (op->action != DO_D2H)
        return false;
    int64_t bytes = work_of(&edit->plan, op)->bytes;
    return (op->seen & SEEN_CHOOSING) ||
           (bytes > 1 && bytes <= LARGEST_VALUE && !is_made_directly(edit->trace, op->origin));
}

// It is made within a library, and moves no more than a value, so it is no input or result. Where
// the library has an option for it, that is a step of its own.
static bool is_skippable(const Edit *edit, const Op *op) {
    return op->action != DO_KERNEL && work_of(&edit->plan, op)->bytes <= LARGEST_VALUE &&
           !is_made_directly(edit->trace, op->origin) && !is_a_known_wait(edit->trace, op->origin);
}

// By operation: whether its thread goes on to a kernel of the same pass, with no long work of its
// own on the way. Any other wait is for a result, and must follow a graph too. Free the list.
static bool *find_ops_before_kernels(const Edit *edit) {
    const Plan *plan = &edit->plan;
    bool *found = NEW(bool, plan->op_count);
    int *ahead = list_of_none(plan->thread_count); // that kernel's pass, or NONE
    for (int i = plan->op_count - 1; i >= 0; i--) {
        const Op *op = &plan->ops[i];
        int pass = pass_holding(edit->passes, edit->trace, op->origin);
        found[i] = ahead[op->thread] == pass;
        if (op->action == DO_KERNEL)
            ahead[op->thread] = pass;
        if (work_left(edit, op) >= LONGEST_KEPT_US)
            ahead[op->thread] = NONE;
    }
    free(ahead);
    return found;
}

// A copy's wait goes with it.
static AllStops find_stops(const Edit *edit, bool *is_skipped) {
    const Plan *plan = &edit->plan;
    AllStops all = {0};
    bool *is_before_kernel = find_ops_before_kernels(edit);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (!stops_capture(edit, op))
            continue;
        int before = op_before(edit, i);
        bool ends_a_copy = before != NONE && action_is_copy(plan->ops[before].action) &&
                           wait_after(edit, before) == i;
        int cause = ends_a_copy ? before : i;
        bool is_steering = steers(edit, &plan->ops[cause]);
        is_skipped[i] = is_before_kernel[i] && !edit->selection.assumes_least && !is_steering &&
                        is_skippable(edit, &plan->ops[cause]) && is_skippable(edit, op);
        if (ends_a_copy && stops_capture(edit, &plan->ops[before]))
            continue;
        if (is_steering)
            add_stop(edit, &all.steering, i);
        add_stop(edit, is_skipped[i] ? &all.skippable : &all.kept, i);
    }
    free(is_before_kernel);
    return all;
}

// Of the captured kernels of which this was seen.
static Label commonest_line(const Edit *edit, Seen seen) {
    const Trace *trace = edit->trace;
    int *counts = NEW(int, trace->site_count + 1); // by site, after one for NONE
    int most = 0;
    int commonest = *edit->blamed;
    for (const int *origin = edit->blamed; origin < edit->blamed + edit->count; origin++) {
        const Op *op = &trace->plan.ops[*origin];
        int *count = &counts[trace->origins[*origin].site + 1];
        if (op->action == DO_KERNEL && (op->seen & seen) && ++*count > most) {
            most = *count;
            commonest = *origin;
        }
    }
    free(counts);
    return recorded_line_of(trace, commonest);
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
        APPEND(edit->evidence, "; %d of them %s shape from the pass before, as at %s", shapes,
               shapes == 1 ? "changes its" : "change their",
               commonest_line(edit, SEEN_NEW_SHAPE).text);
    } else if (numbers > 0) {
        APPEND(edit->evidence,
               "; %d of them %s passed a number that differs from the last pass's, as at %s",
               numbers, numbers == 1 ? "is" : "are",
               commonest_line(edit, SEEN_NEW_NUMBERS | SEEN_COUNTING).text);
    } else if (same > 0 && other == 0) {
        APPEND(edit->evidence, "; their arguments looked the same in every pass");
    }
}

static void tell_stops(Edit *edit, const AllStops *stops) {
    Error kept = name_stops(edit, &stops->kept);
    Error skippable = name_stops(edit, &stops->skippable);
    if (*kept.text)
        APPEND(edit->evidence, ". The graphs leave out %s", kept.text);
    if (*skippable.text)
        APPEND(edit->evidence,
               ". A library makes %s, which may stop a capture. The saving takes the library to "
               "skip that under capture, or to have an option for it",
               skippable.text);
}

// In a window with no passes, the kernels that were captured must each come several times.
static bool repeats_by_itself(const Edit *edit, int runs) {
    Ids tasks = {0};
    for (const int *origin = edit->blamed; origin < edit->blamed + edit->count; origin++)
        ids_add(&tasks, (uint64_t)edit->trace->plan.ops[*origin].task);
    bool repeats =
        runs >= FEWEST_REPEATS && edit->count >= FEWEST_REPEATS * FEWEST_REPEATS * tasks.count;
    ids_free(&tasks);
    return repeats;
}

static Captures capture_all(Edit *edit) {
    const Plan *plan = &edit->plan;
    Captures all = {.launch_in = NEW(int, plan->stream_count)};
    int *taken_until = list_of_none(plan->thread_count);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (i <= taken_until[op->thread] || !can_be_captured(edit, op) ||
            !(action_is_work(op->action) || is_hand_over(edit, op)))
            continue;
        Run run = run_from(edit, i);
        taken_until[op->thread] = run.last;
        if (run.nodes > 1 && 2 * run.new_shapes < run.nodes)
            capture(edit, run, &all);
    }
    free(taken_until);
    free(all.launch_in);
    return all;
}

static void tell_captures(Edit *edit, Captures all) {
    SET_TEXT(
        edit->evidence,
        "%d launches repeat in the same order, and the host spends %s on issuing them one by one",
        edit->count, about_time(all.issuing).text);
    weigh_arguments(edit);
    if (all.joined_passes >= all.launches)
        APPEND(edit->evidence, ". A pass has so few that each graph should hold about %.0f passes",
               1 + all.joined_passes / fmax(1, all.launches));
}

static void capture_runs(Edit *edit) {
    bool *is_skipped = NEW(bool, edit->plan.op_count);
    AllStops stops = find_stops(edit, is_skipped);
    if (stops.steering.at && each_pass(edit, stops.steering.count) > MOST_STEERING_STOPS) {
        SET_TEXT(edit->refusal,
                 "about %.0f values a pass are read back, as at %s, and the work that follows "
                 "depends on them",
                 each_pass(edit, stops.steering.count),
                 line_of(edit, stops.steering.at->first).text);
    } else {
        for (int i = 0; i < edit->plan.op_count; i++)
            if (is_skipped[i])
                drop_call(&edit->plan.ops[i]);
        Captures all = capture_all(edit);
        // Building a graph costs more than launching its nodes once.
        if (edit->passes->count == 0 && !repeats_by_itself(edit, all.runs))
            edit->count = 0;
        edit->once = BUILDING_A_NODE_US * edit->count /
                     fmax(1, edit->passes->count ? edit->passes->count : all.runs);
        tell_captures(edit, all);
        tell_stops(edit, &stops);
    }
    free(is_skipped);
    stops_free(&stops.kept);
    stops_free(&stops.steering);
    stops_free(&stops.skippable);
}

// A graph's first launch also uploads it, which a kept graph's launches need not.
static void keep_graphs(Edit *edit) {
    const Plan *plan = &edit->plan;
    int *slowest = list_of_none(plan->thread_count); // of the calls that build its next graph
    float *took = NEW(float, plan->thread_count);
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        bool is_new = slowest[op->thread] != NONE;
        if (op->action == DO_BUILD_GRAPH) {
            int before = op_before(edit, i);
            bool follows_another = is_new && before != NONE && !op_is_queued(&plan->ops[before]);
            if (!is_new || op->recorded.call > took[op->thread]) {
                slowest[op->thread] = i;
                took[op->thread] = op->recorded.call;
            }
            if (follows_another)
                drop_dispatch(op);
            op->recorded.call = 0;
        } else if (op->node && is_new) {
            op->recorded.call = op->action == DO_GRAPH ? NAN : 0;
            if (op->action == DO_GRAPH) {
                blame(edit, slowest[op->thread]);
                slowest[op->thread] = NONE;
            }
        }
    }
    free(slowest);
    free(took);
    require_repeats(edit);
    SET_TEXT(edit->evidence, "%d times, a graph is built anew before it is launched", edit->count);
}

const Fix graph_fix = {
    .name = "graph",
    .causes = 1 << CAUSE_CALL | 1 << CAUSE_FRAMEWORK,
    .attempt = "A graph",
    .forms = {
        {.name = "keep-graph",
         .change = keep_graphs,
         .limit = LIMIT_LAUNCH,
         .trust = TRUST_ASKED,
         .title = "Keep the graph",
         .condition = "the graph has the same shape and arguments each time",
         .check = "Look at whether the code that builds it has a branch, a size or a pointer that "
                  "changes."},
        {.name = "graph",
         .change = capture_runs,
         .limit = LIMIT_LAUNCH,
         .trust = TRUST_ASKED,
         .title = "Launch the repeated work as a graph",
         .condition = "the launches have the same arguments each time, or can read what changes "
                      "from device memory",
         .check = "Look for a counter, a size, a grid or a pointer that the loop passes to them, "
                  "or that other input would change. A capture keeps its first value."},
    }};
