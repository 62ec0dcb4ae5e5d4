// A recording's timeline graph: one pass as it ran, above the same pass with the first fix.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/printable.h"
#include "plan/blocking.h"
#include "report/columns.h"
#include "report/graph.h"
#include "report/recording/pass_lanes.h"
#include "report/recording/wording.h"

enum { LETTERS_ACROSS = 95, FEWEST_LETTERS = 4, AT_FAULT = BAR_KINDS, WORK_FROM_A_TIMELINE = 32 };

EMBED(pass_script, "plots/pass.gp");

static Bar bar_of(const Timeline *timeline, const Span *span, Interval shown) {
    bool holds = host_wait_of(span->action, span->host_memory, span->bytes) != WAITS_FOR_NOTHING ||
                 span_duration(span) > CPU_WORK_US;
    Interval when = interval_within(interval_of(span), shown);
    Bar bar = {AS_RECORDED,
               span->place == ON_DEVICE ? bar_for_work(span->action)
               : span->action == DO_CPU ? BAR_HOST_WORK
               : holds                  ? BAR_WAIT
                                        : BAR_CALL,
               span->place == ON_DEVICE ? span->stream : span->thread, when.from - shown.from,
               .end = when.to - shown.from};
    char *name = short_name(span_name(timeline, span));
    SET_TEXT(bar.name, "%s", name);
    free(name);
    return bar;
}

// A folder of the first release has no pass, so this takes the work that follows its focus.
static bool picture_of_timeline(const Sweep *sweep, Picture *picture, Error *error) {
    const Row *row = sweep_featured(sweep);
    Timeline timeline;
    if (!timeline_read(&timeline, timeline_path(sweep->results->folder, row->number), error))
        return false;
    const Span *end = timeline.spans + timeline.count;
    Interval shown = {INFINITY, -INFINITY};
    int count = 0;
    for (const Span *span = timeline.spans; span < end && count < WORK_FROM_A_TIMELINE; span++)
        if (span_is_work(span) && !(span->end < own_figure(row, TRACE_FOCUS))) {
            shown = (Interval){fmin(shown.from, span->start), fmax(shown.to, span->end)};
            count++;
        }
    for (const Span *span = timeline.spans; span < end && picture->count < MOST_PASS_BARS; span++)
        if ((span->place == ON_HOST || span_is_work(span)) && span->end >= shown.from &&
            span->start <= shown.to)
            picture->bars[picture->count++] = bar_of(&timeline, span, shown);
    timeline_free(&timeline);
    return true;
}

typedef struct {
    FILE *out;
    const Picture *picture;
    double scale, unit;
    int rows;
    unsigned kinds_used;
} Plot;

static void write_name(const Plot *plot, const Bar *bar) {
    double room = LETTERS_ACROSS * (bar->end - bar->start) / plot->scale - 1;
    if (!(room >= FEWEST_LETTERS))
        return;
    char name[sizeof bar->name];
    bool is_cut = (double)strlen(bar->name) > room;
    SET_TEXT(name, "%.*s%s", (int)whole_letters(bar->name, (size_t)room - is_cut), bar->name,
             is_cut ? "…" : "");
    plot_text(plot->out, "name", name);
    bool is_dark = bar->is_guilty == 1 || (bar->kind >= BAR_KERNEL && bar->kind != BAR_UPLOAD);
    fprintf(plot->out,
            "set label name at %f, %d left offset 0.3, 0 front font ',9' textcolor rgb '%s'\n",
            bar->start / plot->unit, plot->rows, is_dark ? "white" : "black");
}

// gnuplot takes no command within a block of data, so the names and the bars are written in turn.
static void write_version(Plot *plot, Version version, bool as_data) {
    const Picture *picture = plot->picture;
    const Bar *lane = next_lane(picture, version, NULL);
    if (lane && !as_data)
        fprintf(plot->out, "set label '%s: %s' at graph 0, first %d left offset 0.5, 0 front\n",
                version == AS_RECORDED ? "As it ran" : "Predicted with fix 1 and no tracer",
                about_time(version_length(picture, version)).text, plot->rows + 1);
    plot->rows += lane != NULL;
    for (int lanes = 0; lane && lanes < MOST_LANES_DRAWN;
         lanes++, lane = next_lane(picture, version, lane)) {
        plot->rows++;
        if (!as_data)
            plot_tick(plot->out, "y", lane_name(lane).text, plot->rows);
        for (const Bar *bar = lane; bar < picture->bars + picture->count; bar++) {
            int kind = bar->is_guilty == 1 ? AT_FAULT : (int)bar->kind;
            if (!share_a_lane(bar, lane))
                continue;
            plot->kinds_used |= 2U << kind;
            if (as_data)
                fprintf(plot->out, "%d %f %f %d\n", kind + 1, bar->start / plot->unit,
                        bar->end / plot->unit, plot->rows);
            else
                write_name(plot, bar);
        }
    }
}

static void write_picture(FILE *out, const Picture *picture) {
    double scale = fmax(
        1e-3, fmax(version_length(picture, AS_RECORDED), version_length(picture, AS_PREDICTED)));
    TimeUnit unit = time_unit_for(scale);
    Plot plot = {out, picture, scale, .unit = unit.us};
    plot_text(out, "unit", unit.name);
    fprintf(out, "array legends[%d]\nset ytics ()\n", AT_FAULT + 1);
    for (int kind = 0; kind <= AT_FAULT; kind++)
        plot_element(out, "legends", kind,
                     kind == AT_FAULT ? "what fix 1 changes" : bar_legends[kind]);
    for (int as_data = false; as_data <= true; as_data++) {
        fputs(as_data ? "$bars << END\n1 0 0 0\n" : "", out);
        plot.rows = 0;
        write_version(&plot, AS_RECORDED, as_data);
        write_version(&plot, AS_PREDICTED, as_data);
    }
    fprintf(out, "END\nrows = %d\nkinds_used = %u\nlast = %f\n", plot.rows,
            plot.kinds_used ? plot.kinds_used : 2, scale / unit.us);
}

static bool write_pass(FILE *out, const Sweep *sweep, Error *error) {
    const Row *row = sweep_featured(sweep);
    const Picture *stored = &sweep->results->explanation->picture;
    Picture *made = NEW(Picture, 1);
    bool ok = stored->count > 0 || picture_of_timeline(sweep, made, error);
    plot_caption(out, sweep, row, 0);
    plot_text(out, "what", has_passes(row) ? "One pass" : "A stretch of the window");
    plot_text(out, "limit", limit_column.cell(row).text);
    write_picture(out, stored->count > 0 ? stored : made);
    free(made);
    return ok;
}

const Graph pass_graph = {"timeline", pass_script, NULL, write_pass};
