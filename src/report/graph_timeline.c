// The timeline graph: host calls above a lane for each stream.
#include <math.h>
#include <sys/param.h>

#include "experiment/config/kinds.h"
#include "plan/blocking.h"
#include "report/columns.h"
#include "report/graph.h"
#include "report/prose.h"

enum { MOST_LANE_NAMES = 20, MOST_WAITS_DRAWN = 256 };

// In the order of `classes` in the script.
typedef enum {
    LAUNCH_CALL = 1,
    OTHER_CALL,
    HOST_WAITS,
    CPU_WORK,
    KERNEL,
    UPLOAD,
    DOWNLOAD,
    OTHER_WORK,
    HOST_FUNCTION,
    OTHER_KERNEL,
} Class;

EMBED(timeline_script, "plots/timeline.gp");

typedef struct {
    int threads, streams, join;
    bool has_default;
    double tall; // the height of the host's lanes and the join's, which must show among hundreds
} Lanes;

static Class class_of(const Span *span) {
    Action action = span->action;
    if (span->place == ON_DEVICE && action == DO_HOST_FUNCTION)
        return HOST_FUNCTION;
    if (span_is_kernel(span) && span->kernel == KERNEL_OTHER)
        return OTHER_KERNEL;
    if (span->place == ON_DEVICE)
        return action == DO_KERNEL                       ? KERNEL
               : action == DO_H2D                        ? UPLOAD
               : action == DO_D2H || action == DO_RESULT ? DOWNLOAD
                                                         : OTHER_WORK;
    if (action == DO_KERNEL || action == DO_GRAPH)
        return LAUNCH_CALL;
    if (action_only_waits(action) || action == DO_GATHER)
        return HOST_WAITS;
    return action == DO_CPU ? CPU_WORK : OTHER_CALL;
}

static bool is_worker_stream(const Lanes *lanes, int stream) {
    return stream != NONE && stream != lanes->join;
}

// The middle of a lane, counting down from the top.
static double stream_lane(const Lanes *lanes, int stream) {
    double top = (lanes->threads + 0.5) * lanes->tall;
    if (stream == NONE)
        return top + lanes->tall / 2;
    top += lanes->has_default * lanes->tall + stream;
    return top + (is_worker_stream(lanes, stream) ? 1 : lanes->tall) / 2;
}

static double thread_lane(const Lanes *lanes, int thread) {
    return (thread + 0.5) * lanes->tall;
}

static Lanes lanes_of(const Timeline *timeline) {
    Lanes lanes = {.threads = timeline_thread_count(timeline),
                   .streams = timeline_stream_count(timeline),
                   .join = timeline_join_stream(timeline)};
    for (int i = 0; i < timeline->count; i++)
        lanes.has_default |= timeline->spans[i].place == ON_DEVICE &&
                             timeline->spans[i].stream_kind == STREAM_DEFAULT;
    lanes.tall = fmax(1, (double)lanes.streams / MAX(MOST_LANE_NAMES, 2 * lanes.threads));
    return lanes;
}

static void write_lane_names(FILE *out, const Lanes *lanes) {
    fputs("set ytics ()\n", out);
    for (int thread = 0; thread < lanes->threads;
         thread += howmany(lanes->threads, MOST_LANE_NAMES / 2))
        plot_tick(out, "y", lanes->threads > 1 ? label("thread %d", thread).text : "host",
                  thread_lane(lanes, thread));
    int stride = 1;
    while (lanes->streams > stride * MOST_LANE_NAMES)
        stride *= 2;
    bool has_join = lanes->join < lanes->streams;
    for (int stream = 0; stream < lanes->streams - (has_join ? stride : 0); stream += stride)
        plot_tick(out, "y", stream_label(stream, lanes->join).text, stream_lane(lanes, stream));
    if (lanes->has_default)
        plot_tick(out, "y", "default", stream_lane(lanes, NONE));
    double last = stream_lane(lanes, lanes->streams - 1);
    if (has_join)
        plot_tick(out, "y", "join", last);
    fprintf(out, "bottom = %f\n", last + lanes->tall / 2);
    fprintf(out, "lane_count = %d\n", lanes->threads + lanes->streams + lanes->has_default);
}

static void write_spans(FILE *out, const Timeline *timeline, const Lanes *lanes, double unit) {
    unsigned used = 0;
    fputs("$spans << END\n", out);
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        bool on_host = span->place == ON_HOST;
        if (!on_host && !span_is_drawn(span))
            continue;
        fprintf(out, "%d %f %f %f %f\n", class_of(span), span->start / unit, span->end / unit,
                on_host ? thread_lane(lanes, span->thread) : stream_lane(lanes, span->stream),
                !on_host && is_worker_stream(lanes, span->stream) ? 1 : lanes->tall);
        used |= 1U << class_of(span);
    }
    fprintf(out, "END\nclasses_used = %u\n", used);
}

// Each arrow goes from the end of the awaited work to the lane that waits.
static void write_waits(FILE *out, const Timeline *timeline, const Lanes *lanes, double unit) {
    int count = 0;
    fputs("$waits << END\n", out);
    for (int i = 0; i < timeline->count && count < MOST_WAITS_DRAWN; i++) {
        int work = awaited_work(timeline, i, lanes->join);
        if (work == NONE)
            continue;
        const Span *awaited = &timeline->spans[work];
        double from = stream_lane(lanes, awaited->stream);
        double to = stream_lane(lanes, timeline->spans[i].stream);
        fprintf(out, "%f %f %f %f\n", awaited->end / unit, from,
                fmax(0, timeline->spans[i].end - awaited->end) / unit, to - from);
        count++;
    }
    // gnuplot reads even a block that it does not draw, and warns if that is empty.
    fprintf(out, "%sEND\nwait_count = %d\n", count ? "" : "0 0 0 0\n", count);
}

static bool write_timeline(FILE *out, const Sweep *sweep, Error *error) {
    const Row *row = sweep_featured(sweep);
    Timeline timeline;
    if (!timeline_read(&timeline, timeline_path(sweep->results->folder, row->number), error))
        return false;
    plot_text(out, "what", "A typical sample");
    TimeUnit unit = time_unit_for(timeline_wall(&timeline));
    Lanes lanes = lanes_of(&timeline);
    plot_caption(out, sweep, row, sweep->swept | kinds[sweep->kind].shown);
    plot_text(out, "limit", limit_column.cell(row).text);
    plot_text(out, "unit", unit.name);
    bool is_pair = row->point.kind == KIND_SIDE_BY_SIDE;
    plot_text(out, "kernel_name",
              is_pair && *row->point.own.function ? row->point.own.function : "kernel");
    plot_text(out, "other_name",
              *row->point.other.function ? row->point.other.function : "other kernel");
    write_lane_names(out, &lanes);
    write_spans(out, &timeline, &lanes, unit.us);
    write_waits(out, &timeline, &lanes, unit.us);
    timeline_free(&timeline);
    return true;
}

const Graph timeline_graph = {"timeline", timeline_script, .write_data = write_timeline};
