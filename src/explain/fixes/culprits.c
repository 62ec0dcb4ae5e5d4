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
        APPEND(finding->other_lines, "%s%.40s%s%s%.40s", listed ? "; " : "", basename(site->file),
               site->line > 0 ? label(":%d", site->line).text : "", *site->file ? " in " : "",
               site->function);
    }
}

// Gives the costliest site, or NONE.
static int name_lines(const Trace *trace, double *costs, Finding *finding) {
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
    list_other_lines(trace, costs, finding);
    return index;
}

static double cost_of(const Trace *trace, int op) {
    const Op *own = &trace->plan.ops[op];
    bool gap_counts = own->action == DO_CPU || !follows_cpu_work(own); // as the way to the call
    const OpTimes *times = &trace->times[op];
    double end = own->drains ? fmax(times->start, times->returned) : times->returned;
    return LEAST_COST_US + (gap_counts ? own->recorded.gap : 0) + end - times->called;
}

typedef struct {
    double *within; // by the range's name
    double outside;
} RangeCosts;

static void charge_range(RangeCosts *costs, int range, double cost) {
    *(range == NONE ? &costs->outside : &costs->within[range]) += cost;
}

static void charge_gap(RangeCosts *costs, const Trace *trace, int op, int site) {
    for (Piece piece = pieces_of(trace, op); next_piece(&piece);) {
        const Scope *scope = scope_of(trace, piece.scope);
        if (scope->site == site)
            charge_range(costs, scope->range, piece.time);
    }
}

// Of the operations at that site, or of the time before them. A range must hold a fair part of it.
static void name_range(const Trace *trace, const Edit *edit, int site, Finding *finding) {
    const Names *names = trace->plan.names;
    RangeCosts costs = {.within = NEW(double, names->count)};
    for (const int *op = edit->blamed; op < edit->blamed + edit->count; op++) {
        const Origin *origin = &trace->origins[*op];
        if (edit->blames_gaps)
            charge_gap(&costs, trace, *op, site);
        else if (origin->site == site)
            charge_range(&costs, scope_of(trace, origin->scope)->range, cost_of(trace, *op));
    }
    double cost = 0;
    int range = take_costliest(costs.within, names->count, &cost);
    bool tells =
        range != NONE && cost >= costs.outside && strcmp(names->at[range], finding->caller) != 0;
    SET_TEXT(finding->range, "%s", tells ? names->at[range] : "");
    free(costs.within);
}

static void name_library(const Trace *trace, const Edit *edit, int site, Finding *finding) {
    double *costs = NEW(double, trace->site_count);
    for (const int *op = edit->blamed; op < edit->blamed + edit->count; op++) {
        int library = library_line_of(trace, *op);
        if (library != NONE && library != site && trace->origins[*op].site == site)
            costs[library] += cost_of(trace, *op);
    }
    double cost = 0;
    int library = take_costliest(costs, trace->site_count, &cost);
    free(costs);
    SET_TEXT(finding->library_file, "%s", library == NONE ? "" : trace->sites[library].file);
    finding->library_line =
        library != NONE && trace->sites[library].line > 0 ? trace->sites[library].line : NONE;
}

// It also adds what they cost to `sites`.
static void name_calls(const Edit *edit, double *sites, Finding *finding) {
    const Trace *trace = edit->trace;
    const Plan *plan = &trace->plan;
    double *calls = NEW(double, plan->names->count);
    double *kernels = NEW(double, plan->names->count);
    for (const int *op = edit->blamed; op < edit->blamed + edit->count; op++) {
        if (plan->ops[*op].action != DO_CPU)
            calls[plan->tasks[plan->ops[*op].task].call] += cost_of(trace, *op);
        if (trace->origins[*op].site != NONE)
            sites[trace->origins[*op].site] += cost_of(trace, *op);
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

// Where the fault is the host's own work, the calls only come next.
void name_culprits(const Edit *edit, Finding *finding) {
    const Trace *trace = edit->trace;
    double *sites = NEW(double, trace->site_count);
    if (edit->site != NONE)
        sites[edit->site] = 1;
    else if (!edit->blames_gaps)
        name_calls(edit, sites, finding);
    int site = name_lines(trace, sites, finding);
    name_range(trace, edit, site, finding);
    name_library(trace, edit, site, finding);
    free(sites);
}
