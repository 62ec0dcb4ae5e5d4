// Names what is behind the operations that a fix changes: their calls, kernels, ranges and lines.
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/printable.h"
#include "explain/fixes/trials.h"

enum { MOST_NAMED = 3, LONGEST_SHOWN = 48, MOST_LOOKED_BACK = 16, MOST_LINES_LISTED = 6 };
#define LEAST_COST_US 0.01 // so that a call of no length still counts

// Takes it out of the costs. NONE once none is left.
static int take_costliest(double *costs, int count, double *cost) {
    int best = NONE;
    for (int i = 0; i < count; i++)
        best = costs[i] > (best == NONE ? 0 : costs[best]) ? i : best;
    *cost = best == NONE ? 0 : costs[best];
    if (best != NONE)
        costs[best] = 0;
    return best;
}

static void list_costliest(char *list, size_t size, const Names *names, double *costs) {
    double most = 0;
    for (int count = 0; count < MOST_NAMED; count++) {
        double cost = 0;
        int best = take_costliest(costs, names->count, &cost);
        most = fmax(most, cost);
        if (cost <= most / 10)
            return;
        char *bare = strlen(names->at[best]) > LONGEST_SHOWN ? short_name(names->at[best])
                                                             : bare_name(names->at[best]);
        append(list, size, "%s%.*s%s", count ? "; " : "", (int)whole_letters(bare, LONGEST_SHOWN),
               bare, strlen(bare) > LONGEST_SHOWN ? "..." : "");
        free(bare);
    }
}

// The operation itself, or for a wait, the kernel that its thread launched shortly before; or NONE.
static int kernel_at(const Plan *plan, int op) {
    Action action = plan->ops[op].action;
    if (action != DO_KERNEL && action != DO_D2H && !action_only_waits(action))
        return NONE;
    for (int i = op; i >= 0 && i > op - MOST_LOOKED_BACK; i--)
        if (plan->ops[i].action == DO_KERNEL && plan->ops[i].thread == plan->ops[op].thread)
            return i;
    return NONE;
}

static void list_other_lines(const Trace *trace, double *costs, Finding *finding) {
    double cost = 0;
    for (int listed = 0, index = NONE;
         (index = take_costliest(costs, trace->site_count, &cost)) != NONE; listed++) {
        const Site *site = &trace->sites[index];
        if (listed == MOST_LINES_LISTED) {
            int more = 1;
            for (int i = 0; i < trace->site_count; i++)
                more += costs[i] > 0;
            APPEND(finding->other_lines, "; and %d more", more);
            return;
        }
        const char *file = basename(site->file);
        APPEND(finding->other_lines, "%s%s%s%.*s", listed ? "; " : "",
               site->line > 0 ? file_and_line(site).text : file, *file ? " in " : "",
               (int)whole_letters(site->function, LONGEST_SHOWN), site->function);
    }
}

// Gives the costliest site, or NONE.
static int name_line(const Trace *trace, double *costs, Finding *finding) {
    double cost = 0;
    int index = take_costliest(costs, trace->site_count, &cost);
    finding->line = NONE;
    if (index == NONE)
        return NONE;
    const Site *site = &trace->sites[index];
    SET_TEXT(finding->file, "%s", site->file);
    SET_TEXT(finding->caller, "%s", site->function);
    SET_TEXT(finding->source, "%s", site->text);
    finding->line = site->line > 0 ? site->line : NONE;
    finding->is_opening = site->is_opening;
    return index;
}

static double cost_of(const Trace *trace, int op) {
    const Op *own = &trace->plan.ops[op];
    bool gap_counts = own->action == DO_CPU || !follows_cpu_work(own); // as the way to the call
    const OpTimes *times = &trace->times[op];
    double end = own->drains ? fmax(times->start, times->returned) : times->returned;
    return LEAST_COST_US + (gap_counts ? own->recorded.gap : 0) + end - times->called;
}

// One call that a fix changes, or one of the account's places that it takes time from.
typedef struct {
    int site, library, range; // each may be NONE
    double cost;
} Culprit;

// Free the list.
static Culprit *list_culprits(const Edit *edit, int *count) {
    const Trace *trace = edit->trace;
    Culprit *list = NULL;
    for (int i = 0; i < edit->places->count; i++) {
        const Scope *scope = scope_of(trace, edit->places->at[i].scope);
        if (edit->taken[i] > 0)
            PUSH(list, *count, ((Culprit){scope->site, NONE, scope->range, edit->taken[i]}));
    }
    for (const int *op = edit->blamed; op < edit->blamed + edit->count && !edit->blames_gaps; op++)
        PUSH(list, *count,
             ((Culprit){trace->origins[*op].site, library_line_of(trace, *op),
                        scope_of(trace, trace->origins[*op].scope)->range, cost_of(trace, *op)}));
    return list;
}

// Of the culprits at the finding's line. A range must hold a fair part of their cost.
static void name_range(const Names *names, const Culprit *list, int count, Finding *finding) {
    double *costs = NEW(double, names->count);
    double in_no_range = 0;
    for (const Culprit *one = list; one < list + count; one++)
        *(one->range == NONE ? &in_no_range : &costs[one->range]) += one->cost;
    double cost = 0;
    int range = take_costliest(costs, names->count, &cost);
    if (range != NONE && cost >= in_no_range && strcmp(names->at[range], finding->caller) != 0)
        SET_TEXT(finding->range, "%s", names->at[range]);
    free(costs);
}

// Likewise.
static void name_library(const Trace *trace, const Culprit *list, int count, Finding *finding) {
    double *costs = NEW(double, trace->site_count);
    for (const Culprit *one = list; one < list + count; one++)
        if (one->library != NONE && one->library != one->site)
            costs[one->library] += one->cost;
    double cost = 0;
    int library = take_costliest(costs, trace->site_count, &cost);
    free(costs);
    SET_TEXT(finding->library_file, "%s", library == NONE ? "" : trace->sites[library].file);
    finding->library_line =
        library != NONE && trace->sites[library].line > 0 ? trace->sites[library].line : NONE;
}

static void name_calls(const Edit *edit, Finding *finding) {
    const Plan *plan = &edit->trace->plan;
    double *calls = NEW(double, plan->names->count);
    double *kernels = NEW(double, plan->names->count);
    for (const int *op = edit->blamed; op < edit->blamed + edit->count; op++) {
        if (plan->ops[*op].action != DO_CPU)
            calls[plan->tasks[plan->ops[*op].task].call] += cost_of(edit->trace, *op);
        int kernel = kernel_at(plan, *op);
        if (kernel != NONE)
            kernels[plan->tasks[plan->ops[kernel].task].name] +=
                plan->ops[kernel].recorded.duration;
    }
    list_costliest(finding->calls, sizeof finding->calls, plan->names, calls);
    list_costliest(finding->kernels, sizeof finding->kernels, plan->names, kernels);
    free(calls);
    free(kernels);
}

void name_culprits(const Edit *edit, Finding *finding) {
    const Trace *trace = edit->trace;
    int count = 0;
    Culprit *list = list_culprits(edit, &count);
    double *costs = NEW(double, trace->site_count);
    for (const Culprit *one = list; one < list + count; one++)
        if (one->site != NONE)
            costs[one->site] += one->cost;
    int site = name_line(trace, costs, finding);
    int at_site = 0;
    for (int i = 0; i < count; i++)
        if (list[i].site == site)
            list[at_site++] = list[i];
    name_range(trace->plan.names, list, at_site, finding);
    name_library(trace, list, at_site, finding);
    if (!edit->blames_gaps) { // where the fault is the host's own work, the calls only come next
        list_other_lines(trace, costs, finding);
        name_calls(edit, finding);
    }
    free(list);
    free(costs);
}
