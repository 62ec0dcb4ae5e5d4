// A timeline as trace JSON, for ui.perfetto.dev.
#include "report/graph.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/json.h"

enum { HOST_PROCESS = 1, DEVICE_PROCESS = 2, FIRST_STREAM_TRACK = 1000, FIRST_THREAD_TRACK = 100 };
enum { PATH_TRACK = 10 };
enum { TRACKS_APART = 10000, MOST_LAYERS = 256 }; // between the layers of one stream

typedef struct {
    json_t *events;
    const Timeline *timeline;
    double origin; // Perfetto drops negative times, and a gate's calls come before 0
    int *layers;   // by span
} Perfetto;

static int process_of(const Span *span) {
    return span->place == ON_HOST ? HOST_PROCESS : DEVICE_PROCESS;
}

// Slices on a track must not overlap, so each stream has its own.
static int track_of(const Perfetto *trace, const Span *span) {
    return span->place == ON_HOST ? FIRST_THREAD_TRACK + span->thread
                                  : FIRST_STREAM_TRACK + span->stream +
                                        TRACKS_APART * trace->layers[span - trace->timeline->spans];
}

// To the nanosecond, which is all that Perfetto keeps.
static double trace_time(const Perfetto *trace, double time) {
    return round((time - trace->origin) * 1e3) / 1e3;
}

static json_t *add_event(Perfetto *trace, const char *phase, const char *name, int process,
                         int track) {
    json_t *event = must_exist(json_pack("{ss so si si}", "ph", phase, "name", json_text(name),
                                         "pid", process, "tid", track));
    json_add(trace->events, event);
    return event;
}

static void add_name(Perfetto *trace, const char *what, int process, int track, const char *name) {
    json_put(add_event(trace, "M", what, process, track), "args",
             json_pack("{so}", "name", json_text(name)));
}

static json_t *details_of(const Span *span) {
    json_t *details = json_object();
    json_put(details, "operation", json_text(actions[span->action].name));
    if (span->worker != NONE)
        json_put(details, "worker", json_integer(span->worker));
    if (span->bytes > 0)
        json_put(details, "bytes", json_integer(span->bytes));
    if (span_is_kernel(span)) {
        json_put(details, "grid", json_integer(span->grid));
        json_put(details, "block", json_integer(span->footprint.block));
        json_put(details, "shared", json_integer(span->footprint.shared));
        json_put(details, "registers", json_integer(span->footprint.registers));
    }
    if (!isnan(span->alone))
        json_put(details, "alone_us", json_real(span->alone));
    return details;
}

static void add_slice(Perfetto *trace, const Span *span) {
    char *name = new_text("%s%s%s", span_name(trace->timeline, span),
                          span_is_kernel(span) && span->name == NONE ? " kernel" : "",
                          span->inferred ? " (inferred)" : "");
    json_t *slice = add_event(trace, "X", name, process_of(span), track_of(trace, span));
    free(name);
    json_put(slice, "ts", json_real(trace_time(trace, span->start)));
    json_put(slice, "dur",
             json_real(trace_time(trace, span->end) - trace_time(trace, span->start)));
    json_put(slice, "args", details_of(span));
}

static void add_arrow_end(Perfetto *trace, const char *name, const char *phase, const Span *span,
                          int id) {
    json_t *end = add_event(trace, phase, name, process_of(span), track_of(trace, span));
    json_put(end, "cat", json_text("issue"));
    json_put(end, "id", json_integer(id));
    json_put(end, "bp", json_text("e")); // bind to the slice around this time
    json_put(end, "ts", json_real(trace_time(trace, span->start)));
}

static void name_tracks(Perfetto *trace, const char *device_name) {
    add_name(trace, "process_name", HOST_PROCESS, 0, "Host");
    add_name(trace, "process_name", DEVICE_PROCESS, 0, device_name);
    for (int thread = 0, count = timeline_thread_count(trace->timeline); thread < count; thread++)
        add_name(trace, "thread_name", HOST_PROCESS, FIRST_THREAD_TRACK + thread,
                 label("thread %d", thread).text);
    int join = timeline_join_stream(trace->timeline);
    for (int stream = NONE, count = timeline_stream_count(trace->timeline); stream < count;
         stream++)
        add_name(trace, "thread_name", DEVICE_PROCESS, FIRST_STREAM_TRACK + stream,
                 stream_label(stream, join).text);
}

// One stream's.
typedef struct {
    double *free_at;
    int count;
} Tracks;

// Perfetto drops a slice that overlaps another on its track without nesting, as a dependent kernel
// does. So work goes on the first of its stream's tracks that is free, and those are named here.
static void choose_layers(Perfetto *trace) {
    const Timeline *timeline = trace->timeline;
    int join = timeline_join_stream(timeline);
    Tracks *streams = NEW(Tracks, timeline_stream_count(timeline) + 1);
    for (int i = timeline_call_count(timeline); i < timeline->count; i++) {
        const Span *span = &timeline->spans[i];
        Tracks *stream = &streams[span->stream + 1];
        if (!span_is_drawn(span))
            continue;
        int *layer = &trace->layers[i];
        while (*layer < MIN(stream->count, MOST_LAYERS) &&
               stream->free_at[*layer] > trace_time(trace, span->start))
            ++*layer;
        if (*layer == stream->count && *layer > 0)
            add_name(trace, "thread_name", DEVICE_PROCESS, track_of(trace, span),
                     label("%s, overlapping", stream_label(span->stream, join).text).text);
        if (*layer == stream->count)
            PUSH(stream->free_at, stream->count, 0);
        stream->free_at[*layer] = trace_time(trace, span->end);
    }
    for (int i = timeline_stream_count(timeline); i >= 0; i--)
        free(streams[i].free_at);
    free(streams);
}

// From the awaited work to the first that follows the wait.
static void add_waits(Perfetto *trace, int work, int join_stream) {
    const Timeline *timeline = trace->timeline;
    const Span *spans = timeline->spans;
    for (int wait = spans[work].after;
         wait != NONE && spans[wait].place == ON_DEVICE && !span_is_drawn(&spans[wait]);
         wait = spans[wait].after) {
        int awaited = awaited_work(timeline, wait, join_stream);
        if (awaited == NONE)
            continue;
        add_arrow_end(trace, "waits", "s", &spans[awaited], wait);
        add_arrow_end(trace, "waits", "f", &spans[work], wait);
    }
}

static Label mark_track(const Bar *mark, int thread) {
    if (mark->finding == CRITICAL_PATH)
        return label("critical path");
    return mark->finding == NONE ? label("thread %d, ranges", thread)
                                 : label("thread %d, finding %d", thread, mark->finding);
}

// Each finding has a track for each thread, and so have the ranges. The critical path's comes
// first.
static void add_marks(Perfetto *trace, const Picture *marks) {
    Ids named = {0};
    for (const Bar *mark = marks->bars; mark < marks->bars + marks->count; mark++) {
        int thread = MAX(0, mark->lane) % MOST_THREADS;
        bool is_path = mark->finding == CRITICAL_PATH;
        int track = is_path ? PATH_TRACK
                            : TRACKS_APART * (1 + MIN(MAX(0, mark->finding), MOST_LAYERS)) + thread;
        int known = named.count;
        if (ids_add(&named, (uint64_t)track) == known)
            add_name(trace, "thread_name", HOST_PROCESS, track, mark_track(mark, thread).text);
        json_t *slice = add_event(trace, "X", mark->name, HOST_PROCESS, track);
        double start = trace_time(trace, fmax(trace->origin, mark->start));
        json_put(slice, "cat",
                 json_text(is_path                 ? "path"
                           : mark->finding == NONE ? "range"
                                                   : "finding"));
        json_put(slice, "ts", json_real(start));
        json_put(slice, "dur", json_real(fmax(0, trace_time(trace, mark->end) - start)));
    }
    ids_free(&named);
}

bool perfetto_write(const Timeline *timeline, const Picture *marks, const char *device_name,
                    Path path, Error *error) {
    Perfetto trace = {.events = must_exist(json_array()),
                      .timeline = timeline,
                      .layers = NEW(int, timeline->count)};
    for (int i = 0; i < timeline->count; i++)
        trace.origin = fmin(trace.origin, timeline->spans[i].start);
    name_tracks(&trace, device_name);
    choose_layers(&trace);
    int join = timeline_join_stream(timeline);
    for (int i = 0; i < timeline->count; i++) {
        const Span *span = &timeline->spans[i];
        if (span->place == ON_DEVICE && !span_is_drawn(span))
            continue;
        add_slice(&trace, span);
        if (span->place == ON_DEVICE) {
            add_arrow_end(&trace, "issues", "s", &timeline->spans[span->call], i);
            add_arrow_end(&trace, "issues", "f", span, i);
            add_waits(&trace, i, join);
        }
    }
    if (marks)
        add_marks(&trace, marks);
    free(trace.layers);
    json_t *root = json_pack("{so ss}", "traceEvents", trace.events, "displayTimeUnit", "ns");
    return json_save(must_exist(root), path, JSON_COMPACT, error);
}

bool perfetto_write_point(const Sweep *sweep, int point, const char *name, Error *error) {
    const Results *results = sweep->results;
    char device[sizeof results->meta.device.name + 16];
    SET_TEXT(device, "%s (%s)", results->meta.device.name, source_names[results->meta.source]);
    Timeline timeline;
    bool ok = timeline_read(&timeline, timeline_path(results->folder, point), error) &&
              make_graphs_folder(sweep, error) &&
              perfetto_write(&timeline, results->explanation ? &results->explanation->marks : NULL,
                             device, graph_path(sweep, name, "json"), error);
    timeline_free(&timeline);
    return ok;
}
