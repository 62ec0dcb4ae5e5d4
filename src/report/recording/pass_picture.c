// One pass as bars, in a lane for each thread and stream. They are plain HTML, so that they fit any
// width, and a name shows wherever there is room for it. plots/page.js zooms and drags them.
#include "base/alloc.h"
#include "report/graph.h"
#include "report/recording/recording.h"

#define NAMED_FROM 2.5          // percent of the width
enum { MOST_LANES_DRAWN = 24 }; // of each version

static const char *const bar_legends[] = {"CUDA call",
                                          "call that holds the host",
                                          "host outside CUDA",
                                          "kernel",
                                          "upload",
                                          "download",
                                          "other device work",
                                          NULL};
ONE_ROW_EACH(bar_legends, BAR_KINDS);

static bool is_on_device(const Bar *bar) {
    return bar->kind >= BAR_KERNEL;
}

// Threads come before streams.
static int64_t lane_key(const Bar *bar) {
    return is_on_device(bar) * (INT64_C(1) << 32) + bar->lane + 1;
}

// The version's lane after that of `bar`, as its first bar; or NULL. With no bar, its first lane.
static const Bar *next_lane(const Picture *picture, Version version, const Bar *bar) {
    const Bar *next = NULL;
    for (const Bar *other = picture->bars; other < picture->bars + picture->count; other++)
        if (other->version == version && (!bar || lane_key(other) > lane_key(bar)) &&
            (!next || lane_key(other) < lane_key(next)))
            next = other;
    return next;
}

static bool share_a_lane(const Bar *a, const Bar *b) {
    return a->version == b->version && lane_key(a) == lane_key(b);
}

static Label lane_name(const Bar *bar) {
    if (*bar->lane_name)
        return label("%s", bar->lane_name);
    return is_on_device(bar) ? stream_label(bar->lane, INT_MAX) : label("thread %d", bar->lane);
}

static double version_length(const Picture *picture, Version version) {
    double length = 0;
    for (const Bar *bar = picture->bars; bar < picture->bars + picture->count; bar++)
        length = bar->version == version ? fmax(length, bar->end) : length;
    return length;
}

static void put_bar(FILE *out, const Bar *bar, double scale) {
    double width = 100 * fmax(0, bar->end - bar->start) / scale;
    fprintf(out, "<span class=\"%s%s%s\" style=\"left:%.4f%%;width:%.4f%%\" title=\"",
            bar_kind_names[bar->kind], bar->finding == 1 ? " guilty" : "",
            bar->is_on_path == 0 ? " aside" : "", 100 * fmax(0, bar->start) / scale, width);
    html_text(out, bar->name);
    fprintf(out, "%s, %s%s\">", bar->count > 1 ? label(" and %d more", bar->count - 1).text : "",
            about_time(fmax(0, bar->end - bar->start)).text,
            bar->version == AS_PREDICTED ? " (predicted)" : "");
    html_text(out, width >= NAMED_FROM ? bar->name : "");
    fputs("</span>", out);
}

static void put_lane(FILE *out, const Picture *picture, const Bar *first, double scale) {
    fputs("<div class=\"lane\"><label>", out);
    html_text(out, lane_name(first).text);
    fputs("</label><div><div class=\"bars\">", out);
    for (const Bar *bar = first; bar < picture->bars + picture->count; bar++)
        if (share_a_lane(bar, first))
            put_bar(out, bar, scale);
    fputs("</div></div></div>\n", out);
}

static void put_axis(FILE *out, double scale) {
    double step = pow(10, floor(log10(scale / 2)));
    step *= scale / step > 12 ? 5 : scale / step > 6 ? 2 : 1;
    TimeUnit unit = time_unit_for(scale);
    fputs("<div class=\"lane axis\"><label></label><div>", out);
    for (int i = 0; i * step < 0.88 * scale; i++)
        fprintf(out, "<span style=\"left:%.2f%%\">%g %s</span>", 100 * i * step / scale,
                i * step / unit.us, unit.name);
    fputs("</div></div>\n", out);
}

static void put_version(FILE *out, const Picture *picture, Version version, double scale) {
    int lanes = 0;
    for (const Bar *bar = next_lane(picture, version, NULL); bar;
         bar = next_lane(picture, version, bar))
        if (lanes++ < MOST_LANES_DRAWN)
            put_lane(out, picture, bar, scale);
    put_axis(out, scale);
    if (lanes > MOST_LANES_DRAWN)
        fprintf(out, "<p class=\"note\">These are %d of %d threads and streams.</p>\n",
                MOST_LANES_DRAWN, lanes);
}

static void put_legend(FILE *out, const Picture *picture) {
    bool used[BAR_KINDS] = {false};
    bool any_guilty = false;
    for (const Bar *bar = picture->bars; bar < picture->bars + picture->count; bar++) {
        used[bar->kind] = true;
        any_guilty |= bar->finding == 1;
    }
    fputs("<p class=\"legend\">", out);
    if (any_guilty)
        fputs("<span><i class=\"guilty\"></i>what fix 1 changes</span> ", out);
    for (BarKind kind = 0; kind < BAR_KINDS; kind++)
        if (used[kind])
            fprintf(out, "<span><i class=\"%s\"></i>%s</span> ", bar_kind_names[kind],
                    bar_legends[kind]);
    fprintf(out, "</p>\n<p class=\"note\">%sPoint at a bar for its name and length.</p>\n",
            picture->bars->is_on_path == NONE
                ? ""
                : "The tall bars are on the critical path, and the low ones off it. ");
}

static Label owner_of_picture(const Explanation *explanation) {
    const RankRow *rank = rank_on(explanation, explanation->gpus->gpu);
    if (rank)
        return label(", on rank %d", rank->rank);
    return explanation->gpu_count > 1 ? label(", on GPU %d", explanation->gpus->gpu) : (Label){""};
}

void put_pass(FILE *out, const Explanation *explanation) {
    const Picture *picture = &explanation->picture;
    double recorded = version_length(picture, AS_RECORDED);
    double predicted = version_length(picture, AS_PREDICTED);
    double scale = fmax(recorded, predicted);
    if (!(scale > 1e-3))
        return;
    fprintf(out, "<h2>%s%s</h2>\n",
            has_passes(explanation->gpus) ? "One pass" : "A stretch of the window",
            owner_of_picture(explanation).text);
    fprintf(out,
            "<p id=\"zoom\" hidden><button>Zoom in</button> <button>Zoom out</button> "
            "<button>Show all</button> <span class=\"note\">Double-click, or hold Ctrl and "
            "scroll, to zoom there. Drag to move.</span></p>\n"
            "<div id=\"pass\" data-us=\"%f\">\n<h3>As it ran, with the tracer's cost: %s</h3>\n",
            scale, about_time(recorded).text);
    put_version(out, picture, AS_RECORDED, scale);
    if (predicted > 0) {
        fprintf(out, "<h3>Predicted with fix 1 and no tracer: %s</h3>\n<div class=\"predicted\">\n",
                about_time(predicted).text);
        put_version(out, picture, AS_PREDICTED, scale);
        fputs("</div>\n", out);
    }
    fputs("</div>\n", out);
    put_legend(out, picture);
}
