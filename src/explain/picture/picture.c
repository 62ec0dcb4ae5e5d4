// Chooses a typical pass, and lays out everything that went on during it.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/stats.h"
#include "explain/picture/drawing.h"

enum { NEIGHBOURS = 16 }; // passes on each side
enum { MOST_SHOWN = 64 }; // launches, where nothing repeats
enum { FINEST_PARTS = 2400, MOST_LANES = 4096 };

const char *const version_names[] = {"recorded", "predicted", NULL};
ONE_ROW_EACH(version_names, VERSION_COUNT);
const char *const bar_kind_names[] = {"call",   "wait",     "host-work",  "kernel",
                                      "upload", "download", "other-work", NULL};
ONE_ROW_EACH(bar_kind_names, BAR_KINDS);

typedef struct {
    const Trace *trace;
    const Plan *plan;
    const OpTimes *times;
    uint8_t *legs; // by operation: a bit for each LegKind of it that is on the critical path
    Label *threads, *streams;
    const bool *guilty;     // by operation; or NULL
    bool blames_gaps;       // the fix is of the time before those calls
    const bool *takes_part; // by thread
    Version version;
    Interval shown;
    double finest; // bars shorter than this may be joined
    Picture *picture;
    int end;                 // of its share of the bars
    int last[2][MOST_LANES]; // for the host and the device, by lane: its latest bar + 1
} Canvas;

static bool join_last(const Canvas *canvas, Bar *last, const Bar *bar) {
    if (bar->end - last->start > canvas->finest || last->lane != bar->lane ||
        bar->start < last->start)
        return false;
    last->end = fmax(last->end, bar->end);
    last->finding = MAX(last->finding, bar->finding);
    last->is_on_path |= bar->is_on_path;
    last->count++;
    return true;
}

// What is drawn of one operation.
typedef struct {
    BarKind kind;
    int op;
    Interval when;
    const char *name;
    bool is_guilty;
    unsigned legs; // that it stands for
} Shape;

// Gives false once there is no more room.
static bool add_bar(Canvas *canvas, Shape shape) {
    if (shape.when.to < canvas->shown.from || shape.when.from >= canvas->shown.to)
        return true;
    const Op *op = &canvas->plan->ops[shape.op];
    bool is_work = shape.kind >= BAR_KERNEL;
    Interval when = interval_within(shape.when, canvas->shown);
    Picture *picture = canvas->picture;
    Bar bar = {.version = canvas->version,
               .kind = shape.kind,
               .lane = is_work ? stream_of(canvas->plan, op)->number : op->thread,
               .start = when.from - canvas->shown.from,
               .end = when.to - canvas->shown.from,
               .count = 1,
               .finding = shape.is_guilty,
               .is_on_path = (canvas->legs[shape.op] & shape.legs) != 0};
    int *last = &canvas->last[is_work][(bar.lane + 1) % MOST_LANES];
    if (*last && join_last(canvas, &picture->bars[*last - 1], &bar))
        return true;
    if (picture->count == canvas->end)
        return false;
    char *name = short_name(shape.name);
    char *full = name_with_issuer(canvas->trace, op->origin, name);
    SET_TEXT(bar.name, "%s", shape.kind == BAR_HOST_WORK ? name : full);
    free(full);
    free(name);
    SET_TEXT(bar.lane_name, "%s",
             is_work ? canvas->streams[op->stream].text : canvas->threads[op->thread].text);
    picture->bars[picture->count++] = bar;
    *last = picture->count;
    return true;
}

static const char *call_name(const Plan *plan, const Op *op) {
    if (op->captured)
        return "cudaGraphLaunch";
    bool made_asynchronous =
        action_is_copy(op->action) && isnan(op->recorded.call) && !op->synchronous;
    return op->task != NONE && !made_asynchronous ? op_call_name(plan, op)
                                                  : actions[op->action].call;
}

static bool add_host_side(Canvas *canvas, int index, double *free_at) {
    const Op *op = &canvas->plan->ops[index];
    Interval call = {canvas->times[index].called, canvas->times[index].returned};
    Interval gap = {op->woken_by == NONE ? *free_at : canvas->times[op->woken_by].returned,
                    call.from};
    bool guilty = canvas->guilty && canvas->guilty[index];
    *free_at = call.to;
    if (op->thread >= canvas->trace->plan.thread_count) // a fix added it, for the host's work
        return add_bar(canvas, (Shape){.kind = BAR_HOST_WORK,
                                       .op = index,
                                       .when = call,
                                       .name = "the work that was moved",
                                       .legs = 1 << LEG_CALL});
    if (op->unseen || !canvas->takes_part[op->thread])
        return true;
    bool is_shown = gap.to >= canvas->shown.from && gap.from < canvas->shown.to;
    if (op->recorded.own_work >= LEAST_OWN_WORK_US && is_shown &&
        !add_bar(canvas,
                 (Shape){.kind = BAR_HOST_WORK,
                         .op = index,
                         .when = gap,
                         .name = op->action == DO_CPU ? DATA_LOADER
                                                      : host_work_before(canvas->trace, op->origin),
                         .is_guilty = guilty && (op->action == DO_CPU || canvas->blames_gaps),
                         .legs = 1 << LEG_GAP}))
        return false;
    bool waits = op_blocks(canvas->plan, op) ||
                 (interval_length(call) > LONGEST_DISPATCH_US && !op->captured);
    // A wait is never on the path, which goes through the work that it waits for.
    return interval_length(call) == 0 || op->action == DO_NOTHING ||
           add_bar(canvas, (Shape){.kind = waits ? BAR_WAIT : BAR_CALL,
                                   .op = index,
                                   .when = call,
                                   .name = call_name(canvas->plan, op),
                                   .is_guilty = guilty && !canvas->blames_gaps,
                                   .legs = op_blocks(canvas->plan, op) ? 0 : 1 << LEG_CALL});
}

static bool add_device_side(Canvas *canvas, int index) {
    const Plan *plan = canvas->plan;
    const Op *op = &plan->ops[index];
    const OpTimes *times = &canvas->times[index];
    BarKind kind = bar_for_work(op->action);
    // Where its call is out of sight, the work stands for it.
    bool is_guilty =
        canvas->guilty && canvas->guilty[index] && times->returned < canvas->shown.from;
    return !action_occupies_stream(op->action) ||
           add_bar(canvas,
                   (Shape){.kind = kind,
                           .op = index,
                           .when = {times->start, times->end},
                           .name = kind == BAR_KERNEL ? plan->names->at[plan->tasks[op->task].name]
                                                      : copy_name(plan, op),
                           .is_guilty = is_guilty,
                           .legs = 1 << LEG_WORK});
}

// Where the bars do not fit, they are drawn again more coarsely.
static void paint(Canvas *canvas, Legs path, double scale) {
    canvas->legs = NEW(uint8_t, canvas->plan->op_count);
    for (int i = 0; i < path.count; i++)
        canvas->legs[path.at[i].op] |= (uint8_t)((path.at[i].time > 0) << path.at[i].kind);
    canvas->threads = thread_names(canvas->trace, canvas->plan);
    canvas->streams = stream_names(canvas->plan);
    int first = canvas->picture->count;
    canvas->end = first + MOST_BARS / VERSION_COUNT;
    bool fits = false;
    for (int parts = FINEST_PARTS; !fits && parts > 0; parts /= 2) {
        double *free_at = NEW(double, canvas->plan->thread_count);
        for (int thread = 0; thread < canvas->plan->thread_count; thread++)
            free_at[thread] = INFINITY;
        memset(canvas->last, 0, sizeof canvas->last);
        canvas->picture->count = first;
        canvas->finest = scale / parts;
        fits = true;
        for (int i = 0; fits && i < canvas->plan->op_count; i++)
            fits = add_host_side(canvas, i, &free_at[canvas->plan->ops[i].thread]) &&
                   add_device_side(canvas, i);
        free(free_at);
    }
    free(canvas->legs);
    free(canvas->threads);
    free(canvas->streams);
}

static int count_guilty(const bool *guilty, int first, int end) {
    int count = 0;
    for (int i = first; i < end; i++)
        count += guilty[i];
    return count;
}

// Where the passes end in each version of the program.
typedef struct {
    const double *recorded, *untraced, *fixed; // with no fix, the last is the same as the second
} PassEnds;

static double length_of(const double *ends, int pass) {
    return ends[pass + 1] - ends[pass];
}

// The pass that the first fix shortens by about its mean saving, that is of the usual length
// otherwise, and that the tracer disturbed least. One that the fix hardly changes comes last, and
// ties go to the middle.
static int typical_pass(const Passes *passes, const bool *guilty, PassEnds ends) {
    enum { UNCHANGED = 1000 };
    int count = passes->count;
    double mean = (ends.untraced[count] - ends.untraced[0]) / count;
    double mean_fixed = (ends.fixed[count] - ends.fixed[0]) / count;
    int best = 0;
    double least = INFINITY;
    for (int pass = 0; pass < count; pass++) {
        double untraced = length_of(ends.untraced, pass);
        double fixed = length_of(ends.fixed, pass);
        double gain = untraced - fixed;
        double off = fabs(gain - (mean - mean_fixed)) + fabs(fixed - mean_fixed) +
                     fabs(length_of(ends.recorded, pass) - untraced);
        bool is_changed = gain >= (mean - mean_fixed) / 2 &&
                          count_guilty(guilty, passes->starts[pass], passes->starts[pass + 1]) > 0;
        off = off / mean + 0.1 * fabs((pass + 0.5) / count - 0.5) + UNCHANGED * !is_changed;
        best = off < least ? pass : best;
        least = fmin(least, off);
    }
    return best;
}

// With no pass, the launches around the finding.
static void choose_stretch(const Plan *plan, int around, int starts[2]) {
    starts[0] = starts[1] = around;
    for (int shown = 0; shown < MOST_SHOWN && (starts[0] > 0 || starts[1] < plan->op_count);) {
        shown += starts[0] > 0 && action_is_work(plan->ops[--starts[0]].action);
        shown += starts[1] < plan->op_count && action_is_work(plan->ops[starts[1]++].action);
    }
}

// A fix can let the work of one pass run beside that of the next, so that some passes end together.
// The picture is then as long as the mean of those around it, and ends with its last work.
static Interval stretch_in(const Passes *passes, int pass, const Plan *plan, const OpTimes *times,
                           double zero, bool is_mean) {
    double *ends = pass_boundaries(passes, plan, times, zero);
    Interval shown = {ends[pass], ends[pass + 1]};
    int first = MAX(passes->count / 4, pass - NEIGHBOURS);
    int end = MIN(passes->count, first + 2 * NEIGHBOURS);
    double *times_around = NEW(double, end - first);
    for (int i = first; i < end; i++)
        times_around[i - first] = ends[i + 1] - ends[i];
    double mean = (ends[end] - ends[first]) / (end - first);
    sort_values(times_around, end - first);
    if (is_mean && times_around[0] < times_around[(end - first) / 2] / 2 + mean / 100)
        shown.from = fmax(zero, shown.to - mean);
    free(times_around);
    free(ends);
    return shown;
}

// A thread that only allocates now and then would be a lane of noise.
static bool *find_working_threads(const Plan *plan) {
    bool *works = NEW(bool, plan->thread_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        works[op->thread] |= op_is_queued(op) || op_blocks(plan, op);
    return works;
}

// An edit may add operations. Free the list.
static int *starts_after_edit(const Passes *passes, const Plan *edited) {
    int *starts = NEW(int, passes->count + 1);
    for (int pass = 0, op = 0; pass <= passes->count; pass++) {
        while (op < edited->op_count && edited->ops[op].origin < passes->starts[pass])
            op++;
        starts[pass] = op;
    }
    return starts;
}

// The program with its first fix. With none, or none that can be replayed, `times` is NULL.
typedef struct {
    Edit edit;
    OpTimes *times;
    Legs path;
    Passes passes;
} Fixed;

static Fixed first_fix(const Baseline *baseline, const Trials *trials, Passes passes) {
    if (trials->count == 0)
        return (Fixed){0};
    Fixed fixed = {.edit = edit_with(baseline, step_of_finding(trials, 0)), .passes = passes};
    fixed.path = critical_legs(&fixed.edit.plan, &baseline->machine, &fixed.times);
    fixed.passes.starts = starts_after_edit(&passes, &fixed.edit.plan);
    return fixed;
}

static void fixed_free(Fixed *fixed) {
    free(fixed->passes.starts);
    free(fixed->times);
    free(fixed->path.at);
    edit_close(&fixed->edit);
}

static int choose_pass(const Baseline *baseline, const bool *guilty, const Fixed *fixed) {
    if (baseline->passes.count == 0)
        return 0;
    double *fixed_ends =
        fixed->times ? pass_boundaries(&fixed->passes, &fixed->edit.plan, fixed->times, 0) : NULL;
    const Trace *trace = &baseline->trace;
    double *ends =
        pass_boundaries(&baseline->passes, &trace->plan, trace->times, baseline->window.from);
    const double *untraced = baseline->pass_ends ? baseline->pass_ends : ends;
    int pass = typical_pass(&baseline->passes, guilty,
                            (PassEnds){ends, untraced, fixed_ends ? fixed_ends : untraced});
    free(ends);
    free(fixed_ends);
    return pass;
}

Interval draw_pass(const Baseline *baseline, const Trials *trials, Picture *picture) {
    const Trace *trace = &baseline->trace;
    int stretch[2];
    choose_stretch(&trace->plan, trials->count > 0 ? trials->typical : trace->plan.op_count / 2,
                   stretch);
    Passes passes = baseline->passes.count > 0 ? baseline->passes : (Passes){stretch, .count = 1};
    Fixed fixed = first_fix(baseline, trials, passes);
    bool *guilty = NEW(bool, trace->plan.op_count);
    for (int i = 0; i < fixed.edit.count; i++)
        guilty[fixed.edit.blamed[i]] = true;
    int pass = choose_pass(baseline, guilty, &fixed);
    Canvas *canvas = NEW(Canvas, 1);
    bool *threads = find_working_threads(&trace->plan);
    Interval shown =
        stretch_in(&passes, pass, &trace->plan, trace->times, baseline->window.from, false);
    *canvas = (Canvas){.trace = trace,
                       .plan = &trace->plan,
                       .times = trace->times,
                       .guilty = guilty,
                       .blames_gaps = fixed.edit.blames_gaps,
                       .takes_part = threads,
                       .version = AS_RECORDED,
                       .shown = shown,
                       .picture = picture};
    picture->count = 0;
    paint(canvas, baseline->path, interval_length(shown));
    if (fixed.times) {
        const Plan *plan = &fixed.edit.plan;
        *canvas = (Canvas){.trace = trace,
                           .plan = plan,
                           .times = fixed.times,
                           .takes_part = threads,
                           .version = AS_PREDICTED,
                           .shown = stretch_in(&fixed.passes, pass, plan, fixed.times, 0, true),
                           .picture = picture};
        paint(canvas, fixed.path, interval_length(shown));
    }
    fixed_free(&fixed);
    free(canvas);
    free(guilty);
    free(threads);
    return shown;
}
