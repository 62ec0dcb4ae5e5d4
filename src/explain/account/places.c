#include "explain/account/places.h"

#include <string.h>

#include "base/alloc.h"
#include "explain/lengths/host.h"
#include "plan/changes.h"

#define AFTER_THE_LAST_CALL "after the last call"
#define LEAST_COUNTED_US 0.01

const char *const cause_names[] = {"kernel", "copy",      "communication", "latency", "call",
                                   "wait",   "framework", "host",          "blocked", NULL};
ONE_ROW_EACH(cause_names, CAUSE_COUNT);

const char *copy_name(const Plan *plan, const Op *op) {
    bool pageable = op_is_pageable_copy(plan, op);
    if (op->action == DO_H2D)
        return pageable ? "pageable upload" : "pinned upload";
    if (op->action == DO_D2H)
        return pageable ? "pageable download" : "pinned download";
    return op->action == DO_D2D      ? "device-to-device copy"
           : op->action == DO_MEMSET ? "memset"
                                     : "host function";
}

typedef struct {
    Places places;
    Ids ids, groups;
    int *counted_for; // by group: the operation at which it was last counted
    bool *holds_passes;
    int *last_call; // by thread: its latest that did more than pass
} Finder;

// A wait is told from another by the library's line too, which is where it can be removed.
static int group_of(Finder *finder, Place place) {
    place.scope = place.call_path = NONE;
    if (place.cause != CAUSE_WAIT && place.site != NONE)
        place.library = NONE;
    Places *places = &finder->places;
    int group = ids_add(&finder->groups, key_of_bytes(&place, offsetof(Place, group)));
    if (group == places->group_count) {
        int count = group;
        PUSH(finder->counted_for, count, NONE);
        PUSH(places->counts, places->group_count, 0);
    }
    return group;
}

// It comes once for each operation that it is found `for`, which may be NONE.
static int find(Finder *finder, Place place, int found_for) {
    Places *places = &finder->places;
    if (place.range != NONE && finder->holds_passes[place.range])
        place.range = NONE;
    int index = ids_add(&finder->ids, key_of_bytes(&place, offsetof(Place, group)));
    if (index == places->count) {
        place.group = group_of(finder, place);
        PUSH(places->at, places->count, place);
    }
    int group = places->at[index].group;
    if (found_for != NONE && finder->counted_for[group] != found_for) {
        finder->counted_for[group] = found_for;
        places->counts[group]++;
        places->at[index].count++;
    }
    return index;
}

static Place place_in(const Trace *trace, int scope, Cause cause, const char *name) {
    const Scope *own = scope_of(trace, scope);
    return (Place){.name = name,
                   .cause = cause,
                   .site = own->site,
                   .library = own->library,
                   .range = own->range,
                   .scope = scope,
                   .call_path = own->call_path};
}

// A live trace has a line for the call itself.
static Place place_of(const Trace *trace, int op, Cause cause, const char *name) {
    Place place = place_in(trace, trace->origins[op].scope, cause, name);
    int site = trace->origins[op].site;
    if (site != NONE && trace->sites[site].authorship == OF_THE_USER)
        place.site = site;
    place.library = library_line_of(trace, op);
    place.call_path = call_path_of(trace, op);
    return place;
}

// Its operator, or else its call.
static const char *goal_name(const Trace *trace, int op) {
    const Scope *scope = scope_of(trace, trace->origins[op].scope);
    if (trace->plan.ops[op].unseen)
        return "a launch that was not recorded";
    bool is_no_call = trace->plan.ops[op].action == DO_NOTHING;
    if (scope->in_operator || (is_no_call && scope->range != NONE))
        return trace->plan.names->at[scope->range];
    return is_no_call ? AFTER_THE_LAST_CALL : op_call_name(&trace->plan, &trace->plan.ops[op]);
}

// It counts once for each operation that it is found `for`, which may be NONE.
static void add_part(Finder *finder, Place place, int op, int found_for, double time) {
    Places *places = &finder->places;
    if (time <= 0)
        return;
    int index = find(finder, place, time >= LEAST_COUNTED_US ? found_for : NONE);
    int last = places->part_count - 1;
    if (last >= places->of[op].first_part && places->parts[last].place == index)
        places->parts[last].time += (float)time;
    else
        PUSH(places->parts, places->part_count, ((GapPart){.place = index, .time = (float)time}));
}

// Own work goes by its range or function, or else by the line that follows it.
static Place place_of_own_work(const Trace *trace, int index, int goal) {
    const Scope *scope = scope_of(trace, index);
    Cause cause = scope->doing == DOING_BLOCKED ? CAUSE_BLOCKED : CAUSE_HOST;
    if (scope->title != NONE) {
        Place place = place_in(trace, index, cause, trace->plan.names->at[scope->title]);
        if (scope->in_operator && !strstr(place.name, "::")) // the operator is part of that work
            place.range = scope->title;
        return place;
    }
    Place place = place_in(trace, index, cause, goal_name(trace, goal));
    place.is_before = strcmp(place.name, AFTER_THE_LAST_CALL) != 0;
    if (place.site == NONE && place.library == NONE) {
        Place next = place_of(trace, goal, cause, place.name);
        place.site = next.site;
        place.library = next.library;
        place.call_path = next.call_path;
    }
    return place;
}

// Dispatch belongs to the operator that it is in, or else to the call that it leads to. It is
// counted by the work that it issues.
static void add_dispatch(Finder *finder, int op, int goal, int scope, double time) {
    const Trace *trace = finder->places.trace;
    const Scope *own = scope_of(trace, scope);
    Place place = place_of(trace, goal, CAUSE_FRAMEWORK, goal_name(trace, goal));
    bool leads_to_goal = !own->in_operator || own->range == place.range;
    place.is_before =
        !scope_of(trace, place.scope)->in_operator && strcmp(place.name, AFTER_THE_LAST_CALL) != 0;
    if (own->in_operator && (own->site != NONE || own->library != NONE || !leads_to_goal))
        place = place_in(trace, scope, CAUSE_FRAMEWORK, trace->plan.names->at[own->range]);
    else if (own->in_operator)
        place.scope = scope;
    bool counts = leads_to_goal && action_is_work(trace->plan.ops[goal].action);
    add_part(finder, place, op, counts ? goal : NONE, time);
}

// `goal` is the call that the gap leads to. With no framework, all of it is the program's.
static void place_gap(Finder *finder, int op, int goal, double longest) {
    const Trace *trace = finder->places.trace;
    bool is_plain = trace->framework == PLAIN_CUDA || trace->plan.ops[op].unseen;
    double guessed = is_plain ? 1 : guessed_share(gap_before(trace, op), longest);
    double between = 0; // dispatch that is in no operator
    for (Piece piece = pieces_of(trace, op); next_piece(&piece);) {
        const Scope *scope = scope_of(trace, piece.scope);
        double own =
            piece.time * (scope->doing == DOING_UNKNOWN ? guessed : scope->doing != DOING_DISPATCH);
        if (own > 0)
            add_part(finder, place_of_own_work(trace, piece.scope, goal), op, goal, own);
        if (scope->in_operator && scope->doing == DOING_DISPATCH)
            add_dispatch(finder, op, goal, piece.scope, piece.time);
        else
            between += piece.time - own;
    }
    add_dispatch(finder, op, goal, NONE, between);
}

static int place_work(Finder *finder, int index) {
    const Trace *trace = finder->places.trace;
    const Plan *plan = &trace->plan;
    const Op *op = &plan->ops[index];
    if (op->action == DO_WAIT_VALUE)
        return find(finder,
                    place_of(trace, index, CAUSE_LATENCY, op_call_name(plan, &plan->ops[index])),
                    index);
    if (!action_occupies_stream(op->action))
        return PLACE_BETWEEN;
    Place place = place_of(trace, index, action_is_work(op->action) ? CAUSE_COPY : CAUSE_HOST,
                           copy_name(plan, op));
    if (op->action == DO_KERNEL) {
        place.cause = op_communicates(plan, op) ? CAUSE_COMMUNICATION : CAUSE_KERNEL;
        place.name = plan->names->at[plan->tasks[op->task].name];
    }
    return find(finder, place, index);
}

static int place_delay(Finder *finder, int index) {
    const Places *places = &finder->places;
    if (!(places->trace->plan.ops[index].recorded.late > 0))
        return NONE;
    Place place =
        place_of(places->trace, index, CAUSE_LATENCY, places->at[places->of[index].work].name);
    place.is_before = true;
    return find(finder, place, index);
}

// A copy that waits and the sync behind it are one wait, unless the sync waits for something else.
static bool ends_the_wait_of(const Places *places, int copy, int sync) {
    const Op *ops = places->trace->plan.ops;
    const OpTimes *times = places->trace->times;
    return action_is_copy(ops[copy].action) && places->of[copy].wait != NONE &&
           action_only_waits(ops[sync].action) && ops[sync].recorded.own_work < LEAST_OWN_WORK_US &&
           times[sync].returned < fmax(times[sync].called, times[copy].end) + SLOW_CALL_US;
}

// A call that does more than wait has its own cost, besides any wait.
static void place_call(Finder *finder, int index) {
    Places *places = &finder->places;
    const Plan *plan = &places->trace->plan;
    const Op *op = &plan->ops[index];
    OpPlaces *own = &places->of[index];
    int before = finder->last_call[op->thread];
    Place place = place_of(places->trace, index, CAUSE_WAIT, op_call_name(plan, &plan->ops[index]));
    own->wait = NONE;
    if (before != NONE && ends_the_wait_of(places, before, index)) {
        own->wait = places->of[before].wait;
        places->at[own->wait].sync = place.name;
        places->at[own->wait].sync_site = places->trace->origins[index].site;
    } else if (action_only_waits(op->action) || op_blocks(plan, op)) {
        own->wait = find(finder, place, index);
    }
    place.cause = CAUSE_CALL;
    own->call = action_only_waits(op->action)
                    ? own->wait
                    : find(finder, place, op_is_in_graph(op) ? NONE : index);
    if (op->action != DO_CALL)
        finder->last_call[op->thread] = index;
}

// By operation: its thread's next call, from itself on, that does more than pass.
static int *find_goals(const Plan *plan) {
    int *goals = NEW(int, plan->op_count);
    int *next = list_of_none(plan->thread_count);
    for (int i = plan->op_count - 1; i >= 0; i--) {
        int *goal = &next[plan->ops[i].thread];
        if (plan->ops[i].action != DO_CALL || *goal == NONE)
            *goal = i;
        goals[i] = *goal;
    }
    free(next);
    return goals;
}

// By name. Such a range, as an epoch's, would only split the places within a pass.
static bool *find_ranges_of_passes(const Trace *trace, double pass) {
    const Names *names = trace->plan.names;
    bool *found = NEW(bool, names->count);
    for (int i = 0; i < trace->range_count; i++)
        found[trace->ranges[i].stem] = true;
    for (int i = 0; i < trace->range_count; i++)
        found[trace->ranges[i].stem] &= interval_length(trace->ranges[i].when) > 2 * pass;
    return found;
}

Places places_of(const Trace *trace, double longest_dispatch, double pass) {
    static const char *const delays[] = {
        [PLACE_TO_DEVICE] = "from a call to its work", [PLACE_BETWEEN] = "between pieces of work"};
    const Plan *plan = &trace->plan;
    Finder finder = {.places = {.trace = trace, .of = NEW(OpPlaces, plan->op_count + 1)},
                     .last_call = list_of_none(plan->thread_count),
                     .holds_passes = find_ranges_of_passes(trace, pass)};
    for (int i = 0; i < COUNT_OF(delays); i++)
        find(&finder, place_in(trace, NONE, CAUSE_LATENCY, delays[i]), NONE);
    int *goals = find_goals(plan);
    for (int i = 0; i < plan->op_count; i++) {
        place_gap(&finder, i, goals[i], longest_dispatch);
        place_call(&finder, i);
        finder.places.of[i].work = place_work(&finder, i);
        finder.places.of[i].late = place_delay(&finder, i);
        finder.places.of[i + 1].first_part = finder.places.part_count;
    }
    free(goals);
    free(finder.holds_passes);
    free(finder.last_call);
    free(finder.counted_for);
    ids_free(&finder.ids);
    ids_free(&finder.groups);
    return finder.places;
}

void places_free(Places *places) {
    free(places->at);
    free(places->of);
    free(places->parts);
    free(places->counts);
}

double *unit_factors(const Places *places) {
    double *factors = NEW(double, places->count);
    for (int i = 0; i < places->count; i++)
        factors[i] = 1;
    return factors;
}

static void scale_delays(Machine *machine, const double *factors) {
    for (Delay kind = 0; kind < DELAY_NONE; kind++) {
        bool follows_call =
            kind == DELAY_DISPATCH || kind == DELAY_COPY_DISPATCH || kind == DELAY_GRAPH_DISPATCH;
        if (machine->delays.of[kind] > 0)
            machine->delays.of[kind] *= factors[follows_call ? PLACE_TO_DEVICE : PLACE_BETWEEN];
    }
    machine->profile.queue.start_each *= factors[PLACE_BETWEEN];
}

static void scale_op(const Places *places, Plan *plan, int index, const double *factors) {
    Op *op = &plan->ops[index];
    const OpPlaces *own = &places->of[index];
    for (const GapPart *part = places->parts + own->first_part;
         part < places->parts + own[1].first_part; part++)
        if (factors[part->place] != 1)
            add_own_work(op, (float)(factors[part->place] - 1) * part->time);
    if (own->late != NONE)
        op->recorded.late *= (float)factors[own->late];
    if (op_is_queued(op))
        scale_work(plan, op, factors[own->work]);
    if (own->wait != NONE && factors[own->wait] == 0)
        drop_wait(op);
    else
        scale_call(op, factors[own->call]);
}

void scale_rank(const Places *places, Plan *plan, const double *factors, int rank) {
    Rank scaled = rank == NONE ? (Rank){.end = plan->op_count} : places->trace->ranks.at[rank];
    for (int i = scaled.first; i < scaled.end; i++)
        scale_op(places, plan, i, factors);
}

double replay_scaled(const Places *places, const Machine *machine, double *factors, int rank) {
    Plan plan = plan_copy(&places->trace->plan);
    scale_rank(places, &plan, factors, rank);
    Machine scaled = *machine;
    scale_delays(&scaled, factors);
    double time = replay(&plan, &scaled);
    plan_free(&plan);
    free(factors);
    return time;
}
