// Gives the time between a thread's calls to the samples that fell there. Most gaps are too short
// to get enough of their own. Those share the samples of the gaps that are like them: between the
// same two calls, and of about the same length.
#include <sys/param.h>

#include "base/alloc.h"
#include "plan/thresholds.h"
#include "recording/trace/samples.h"

enum { ENOUGH_SAMPLES = 4 };
#define GOLDEN_STEP 0.6180339887 // takes a pool's samples evenly, however few are taken

typedef struct {
    int thread, pool;
    uint64_t calls; // on either side
    Interval when;
    const Sample *samples;
    int count;
} SampledGap;

typedef struct {
    Sample *at; // the time of each is its share of the way through its gap
    int count;
    double turn;
} Pool;

typedef struct {
    Trace *trace;
    Meanings *meanings;
    SampledGap *gaps;
    Pool *pools;
    int gap_count, pool_count;
    Ids kinds;        // of the pools
    Ids situations;   // a sample within a scope
    int *scopes;      // by situation
    HostSlices *made; // by thread
    int *copied;      // by thread: how many of the slices that it had have been passed
} Sharing;

// Each magnitude is four times the one before.
static uint64_t kind_of(const SampledGap *gap, int step) {
    return gap->calls + (uint64_t)(ilogb(interval_length(gap->when)) / 2 + step);
}

static void add_gap(Sharing *sharing, ThreadSamples samples, int before, int op) {
    const Trace *trace = sharing->trace;
    Interval when = {trace->times[before].returned, trace->times[op].called};
    if (!(interval_length(when) >= LEAST_OWN_WORK_US))
        return;
    int calls[] = {trace->origins[before].stack,
                   trace->plan.tasks[trace->plan.ops[before].task].call, trace->origins[op].stack,
                   trace->plan.tasks[trace->plan.ops[op].task].call, samples.master};
    int first = first_sample_from(samples, when.from);
    SampledGap gap = {.thread = trace->plan.ops[op].thread,
                      .calls = key_of_bytes(calls, sizeof calls),
                      .when = when,
                      .samples = samples.at + first,
                      .count = first_sample_from(samples, when.to) - first};
    gap.pool = ids_add(&sharing->kinds, kind_of(&gap, 0));
    if (gap.pool == sharing->pool_count)
        PUSH(sharing->pools, sharing->pool_count, (Pool){0});
    Pool *pool = &sharing->pools[gap.pool];
    for (int i = 0; i < gap.count; i++) {
        Sample sample = gap.samples[i];
        sample.time = (sample.time - when.from) / interval_length(when);
        PUSH(pool->at, pool->count, sample);
    }
    PUSH(sharing->gaps, sharing->gap_count, gap);
}

// A range that the program named says more than a sample that cannot tell whose work it is.
static int scope_for(Sharing *sharing, int outer, const Sample *sample) {
    Trace *trace = sharing->trace;
    int situation[] = {outer, sample->stack, (int)sample->state, (int)sample->gil};
    int known = sharing->situations.count;
    int index = ids_add(&sharing->situations, key_of_bytes(situation, sizeof situation));
    if (index < known)
        return sharing->scopes[index];
    Scope around = *scope_of(trace, outer);
    Scope scope = meaning_of(sharing->meanings, sample->stack, sample->state);
    scope.outer = outer;
    scope.gil = sample->gil;
    scope.in_operator = around.in_operator;
    scope.in_backward = around.in_backward;
    if (scope.range == NONE || around.in_operator)
        scope.range = around.range;
    if (scope.doing != DOING_BLOCKED && scope.doing != DOING_OWN_WORK &&
        around.doing != DOING_UNKNOWN) {
        scope.doing = around.doing;
        scope.title = around.title;
    }
    PUSH(sharing->scopes, known, trace->scope_count);
    PUSH(trace->scopes, trace->scope_count, scope);
    return trace->scope_count - 1;
}

static void begin_slice(HostSlices *slices, double start, int scope) {
    if (slices->count > 0 && slices->at[slices->count - 1].start >= start)
        slices->at[slices->count - 1].scope = scope;
    else if (scope != (slices->count > 0 ? slices->at[slices->count - 1].scope : NONE))
        PUSH(slices->at, slices->count, ((HostSlice){.start = start, .scope = scope}));
}

// Takes over the thread's earlier slices within the stretch, each with the sample if there is one.
static void cover(Sharing *sharing, int thread, Interval when, const Sample *sample) {
    HostSlices earlier = sharing->trace->slices[thread];
    int *next = &sharing->copied[thread];
    for (double start = when.from;; start = earlier.at[(*next)++].start) {
        int outer = *next > 0 ? earlier.at[*next - 1].scope : NONE;
        begin_slice(&sharing->made[thread], start,
                    sample ? scope_for(sharing, outer, sample) : outer);
        if (*next == earlier.count || earlier.at[*next].start >= when.to)
            return;
    }
}

// Its own, or for one whose length lies near a border the next; or NULL if they have no samples.
static Pool *pool_for(const Sharing *sharing, const SampledGap *gap) {
    static const int steps[] = {0, -1, 1};
    for (int i = 0; i < COUNT_OF(steps); i++) {
        int pool = ids_find(&sharing->kinds, kind_of(gap, steps[i]));
        if (pool != NONE && sharing->pools[pool].count > 0)
            return &sharing->pools[pool];
    }
    return NULL;
}

static void fill_gap(Sharing *sharing, const SampledGap *gap, Pool *pool) {
    bool has_enough = gap->count >= ENOUGH_SAMPLES || gap->count == pool->count;
    int count = has_enough ? gap->count : MIN(pool->count, ENOUGH_SAMPLES);
    pool->turn = fmod(pool->turn + GOLDEN_STEP, 1);
    Interval piece = {.to = gap->when.from};
    for (int i = 0; i < count; i++) {
        const Sample *sample = has_enough
                                   ? &gap->samples[i]
                                   : &pool->at[(int)((i + pool->turn) / count * pool->count)];
        piece.from = piece.to;
        piece.to = i + 1 == count ? gap->when.to
                   : has_enough   ? (sample[0].time + sample[1].time) / 2
                                  : piece.from + interval_length(gap->when) / count;
        cover(sharing, gap->thread, piece, sample);
    }
}

static int earliest_first(const void *left, const void *right) {
    const Sample *a = left;
    const Sample *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->stack - b->stack;
}

static void fill_gaps(Sharing *sharing) {
    Trace *trace = sharing->trace;
    double *reached = NEW(double, trace->plan.thread_count);
    for (Pool *pool = sharing->pools; pool < sharing->pools + sharing->pool_count; pool++)
        if (pool->count > 1)
            qsort(pool->at, (size_t)pool->count, sizeof *pool->at, earliest_first);
    for (const SampledGap *gap = sharing->gaps; gap < sharing->gaps + sharing->gap_count; gap++) {
        Pool *pool = pool_for(sharing, gap);
        if (!pool)
            continue;
        cover(sharing, gap->thread, (Interval){reached[gap->thread], gap->when.from}, NULL);
        fill_gap(sharing, gap, pool);
        reached[gap->thread] = gap->when.to;
    }
    for (int thread = 0; thread < trace->plan.thread_count; thread++) {
        cover(sharing, thread, (Interval){reached[thread], INFINITY}, NULL);
        free(trace->slices[thread].at);
        trace->slices[thread] = sharing->made[thread];
    }
    free(reached);
}

void add_sampled_slices(Trace *trace, const Samples *samples, Names *names) {
    const Plan *plan = &trace->plan;
    Sharing sharing = {.trace = trace,
                       .meanings = meanings_open(trace, names),
                       .made = NEW(HostSlices, plan->thread_count),
                       .copied = NEW(int, plan->thread_count)};
    int *last = list_of_none(plan->thread_count);
    for (int i = 0; i < plan->op_count; i++) {
        int thread = plan->ops[i].thread;
        if (last[thread] != NONE && samples->of[thread].count > 0)
            add_gap(&sharing, samples->of[thread], last[thread], i);
        last[thread] = i;
    }
    if (sharing.gap_count > 0)
        fill_gaps(&sharing);
    for (int thread = 0; thread < plan->thread_count; thread++) {
        int master = samples->of[thread].master;
        trace->slices[thread].master = master < plan->thread_count ? master + 1 : 0;
    }
    for (int i = 0; i < sharing.pool_count; i++)
        free(sharing.pools[i].at);
    void *lists[] = {last,           sharing.pools, sharing.gaps,
                     sharing.scopes, sharing.made,  sharing.copied};
    for (int i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    ids_free(&sharing.kinds);
    ids_free(&sharing.situations);
    meanings_close(sharing.meanings);
}
