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

// One version of the program, while it is drawn.
typedef struct {
    const Trace *trace;
    Version version;
    const Plan *plan;
    const OpTimes *times;
    Legs path;
    Interval shown;
    const bool *guilty; // by operation: whether the first finding blames it; or NULL
    bool blames_gaps;   // the fix is of the time before those calls
    Picture *picture;

    // What paint() works with.
    uint8_t *legs; // by operation: a bit for each LegKind of it that is on the critical path
    Label *threads, *streams;
    bool *takes_part;        // by thread
    double finest;           // bars shorter than this may be joined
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

// A thread that only allocates now and then would be a lane of noise.
static bool *find_working_threads(const Plan *plan) {
    bool *works = NEW(bool, plan->thread_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        works[op->thread] |= op_is_queued(op) || op_blocks(plan, op);
    return works;
}

// Gives false if the bars do not fit.
static bool add_bars(Canvas *canvas) {
    const Plan *plan = canvas->plan;
    double *free_at = NEW(double, plan->thread_count);
    for (int thread = 0; thread < plan->thread_count; thread++)
        free_at[thread] = INFINITY;
    memset(canvas->last, 0, sizeof canvas->last);
    bool fits = true;
    for (int i = 0; fits && i < plan->op_count; i++)
        fits =
            add_host_side(canvas, i, &free_at[plan->ops[i].thread]) && add_device_side(canvas, i);
    free(free_at);
    return fits;
}

// Where the bars do not fit, they are drawn again more coarsely.
static void paint(Canvas *canvas, double scale) {
    canvas->legs = NEW(uint8_t, canvas->plan->op_count);
    const Leg *legs = canvas->path.at;
    for (int i = 0; i < canvas->path.count; i++)
        canvas->legs[legs[i].op] |= (uint8_t)((legs[i].time > 0) << legs[i].kind);
    canvas->threads = thread_names(canvas->trace, canvas->plan);
    canvas->streams = stream_names(canvas->plan);
    canvas->takes_part = find_working_threads(&canvas->trace->plan);
    int first = canvas->picture->count;
    canvas->end = first + MOST_BARS / VERSION_COUNT;
    for (int parts = FINEST_PARTS; parts > 0; parts /= 2) {
        canvas->picture->count = first;
        canvas->finest = scale / parts;
        if (add_bars(canvas))
            break;
    }
    free(canvas->legs);
    free(canvas->threads);
    free(canvas->streams);
    free(canvas->takes_part);
}

static bool has_guilty(const bool *guilty, int first, int end) {
    for (int i = first; i < end; i++)
        if (guilty[i])
            return true;
    return false;
}

static double length_of(const double *ends, int pass) {
    return ends[pass + 1] - ends[pass];
}

// The pass that the first fix shortens by about its mean saving, that is of the usual length
// otherwise, and that the tracer disturbed least. One that the fix hardly changes comes last, and
// ties go to the middle. With no fix, `fixed_ends` is NULL.
static int typical_pass(const Baseline *baseline, const bool *guilty, const double *recorded_ends,
                        const double *fixed_ends) {
    enum { UNCHANGED = 1000 };
    const int *starts = baseline->passes.starts;
    int count = baseline->passes.count;
    const double *untraced_ends = baseline->pass_ends ? baseline->pass_ends : recorded_ends;
    fixed_ends = fixed_ends ? fixed_ends : untraced_ends;
    double mean = (untraced_ends[count] - untraced_ends[0]) / count;
    double mean_fixed = (fixed_ends[count] - fixed_ends[0]) / count;
    int best = 0;
    double least = INFINITY;
    for (int pass = 0; pass < count; pass++) {
        double untraced = length_of(untraced_ends, pass);
        double fixed = length_of(fixed_ends, pass);
        double gain = untraced - fixed;
        double off = fabs(gain - (mean - mean_fixed)) + fabs(fixed - mean_fixed) +
                     fabs(length_of(recorded_ends, pass) - untraced);
        bool is_changed =
            gain >= (mean - mean_fixed) / 2 && has_guilty(guilty, starts[pass], starts[pass + 1]);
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
static Interval time_of_fixed_pass(const double *ends, int count, int pass) {
    int first = MAX(count / 4, pass - NEIGHBOURS);
    int end = MIN(count, first + 2 * NEIGHBOURS);
    double around[2 * NEIGHBOURS] = {0};
    for (int i = first; i < end; i++)
        around[i - first] = length_of(ends, i);
    sort_values(around, end - first);
    double mean = (ends[end] - ends[first]) / (end - first);
    bool some_end_together = around[0] < around[(end - first) / 2] / 2 + mean / 100;
    return (Interval){some_end_together ? fmax(0, ends[pass + 1] - mean) : ends[pass],
                      ends[pass + 1]};
}

// An edit may add operations, so the passes start at other ones. Free the list.
static double *ends_after_edit(const Passes *passes, const Plan *edited, const OpTimes *times) {
    Passes moved = {.starts = NEW(int, passes->count + 1), .count = passes->count};
    for (int pass = 0, op = 0; pass <= passes->count; pass++) {
        while (op < edited->op_count && edited->ops[op].origin < passes->starts[pass])
            op++;
        moved.starts[pass] = op;
    }
    double *ends = pass_boundaries(&moved, edited, times, 0);
    free(moved.starts);
    return ends;
}

Interval draw_pass(const Baseline *baseline, const Trials *trials, Picture *picture) {
    const Trace *trace = &baseline->trace;
    int stretch[2];
    choose_stretch(&trace->plan, trials->count > 0 ? trials->typical : trace->plan.op_count / 2,
                   stretch);
    Passes passes = baseline->passes.count > 0 ? baseline->passes : (Passes){stretch, .count = 1};
    double *ends = pass_boundaries(&passes, &trace->plan, trace->times, baseline->window.from);

    Edit fix = trials->count > 0 ? edit_with(baseline, step_of_finding(trials, 0)) : (Edit){0};
    OpTimes *fixed_times = NULL; // with no fix, or one that cannot be replayed
    Legs fixed_path =
        trials->count > 0 ? critical_legs(&fix.plan, &baseline->machine, &fixed_times) : (Legs){0};
    double *fixed_ends = fixed_times ? ends_after_edit(&passes, &fix.plan, fixed_times) : NULL;
    bool *guilty = NEW(bool, trace->plan.op_count);
    for (int i = 0; i < fix.count; i++)
        guilty[fix.blamed[i]] = true;

    int pass = passes.count > 1 ? typical_pass(baseline, guilty, ends, fixed_ends) : 0;
    Interval shown = {ends[pass], ends[pass + 1]};
    picture->count = 0;
    paint(&(Canvas){.trace = trace,
                    .version = AS_RECORDED,
                    .plan = &trace->plan,
                    .times = trace->times,
                    .path = baseline->path,
                    .shown = shown,
                    .guilty = guilty,
                    .blames_gaps = fix.blames_gaps,
                    .picture = picture},
          interval_length(shown));
    if (fixed_times)
        paint(&(Canvas){.trace = trace,
                        .version = AS_PREDICTED,
                        .plan = &fix.plan,
                        .times = fixed_times,
                        .path = fixed_path,
                        .shown = time_of_fixed_pass(fixed_ends, passes.count, pass),
                        .picture = picture},
              interval_length(shown));
    free(ends);
    edit_close(&fix);
    free(fixed_times);
    free(fixed_path.at);
    free(fixed_ends);
    free(guilty);
    return shown;
}
