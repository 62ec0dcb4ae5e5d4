// The whole run: its phases, and the time of every pass.
#include "report/recording/recording.h"

#define HIGHEST 4.0 // times the usual pass; a longer one is cut off, so that the rest can be seen

static const char *style_of(PhaseKind kind, int is_window) {
    return is_window == 1 ? "in-window" : kind == PHASE_LOOP ? "other-loop" : "outside";
}

static void put_phases(FILE *out, const Phases *phases) {
    fputs("<div class=\"phases\">", out);
    for (const Phase *phase = phases->at; phase < phases->at + phases->count; phase++)
        if (phase->end - phase->start >= 1)
            fprintf(out, "<span class=\"%s\" style=\"flex-grow:%.0f\" title=\"%s\">%s</span>",
                    style_of(phase->kind, phase->is_window), phase->end - phase->start,
                    phase_text(phase).text, phase_text(phase).text);
    fputs("</div>\n", out);
}

static double top_of(const Phases *phases, double usual) {
    double longest = 0;
    for (const PassRow *row = phases->passes; row < phases->passes + phases->pass_row_count; row++)
        longest = fmax(longest, row->longest);
    return usual > 0 ? fmin(longest, HIGHEST * usual) : longest;
}

static void put_row(FILE *out, const PassRow *row, int number, double top) {
    fprintf(out, "<span class=\"%s%s\" style=\"height:%.1f%%\" title=\"",
            style_of(row->kind, row->is_window), row->longest > top ? " cut" : "",
            fmin(100, 100 * row->longest / top));
    if (row->count > 1)
        fprintf(out, "passes %d to %ld: %s on average, and at most ", number,
                (long)number + row->count - 1, about_time(row->mean).text);
    else
        fprintf(out, "pass %d: ", number);
    fprintf(out, "%s\"></span>", about_time(row->longest).text);
}

static void put_passes(FILE *out, const Phases *phases, double usual) {
    double top = top_of(phases, usual);
    if (phases->pass_row_count < 2 || !(top > 0))
        return;
    fprintf(out, "<div class=\"passes\"><label>%s<i>0</i></label><div>", about_time(top).text);
    int count = 0;
    int longest_at = 0;
    const PassRow *longest = phases->passes;
    for (const PassRow *row = phases->passes; row < phases->passes + phases->pass_row_count;
         row++) {
        put_row(out, row, count + 1, top);
        if (row->longest > longest->longest) {
            longest = row;
            longest_at = count;
        }
        count += (int)fmin(fmax(1, row->count), 1e6);
    }
    fprintf(out,
            "</div></div>\n<p class=\"note\">These are the run's %d passes in order, as "
            "recorded%s. The longest took %s, %s pass %d.%s</p>\n",
            count, count > phases->pass_row_count ? ", and each bar is the longest of several" : "",
            about_time(longest->longest).text, longest->count > 1 ? "near" : "at", longest_at + 1,
            longest->longest > top ? " A bar with a red top is cut off." : "");
}

void put_run(FILE *out, const Explanation *explanation) {
    const Phases *phases = &explanation->phases;
    if (phases->count == 0)
        return;
    fputs("<h2>The whole run</h2>\n", out);
    put_phases(out, phases);
    put_passes(out, phases, explanation->gpus->pass);
    fputs("<p class=\"legend\"><span><i class=\"in-window\"></i>the window, which this page "
          "explains</span> "
          "<span><i class=\"outside\"></i>start-up, warm-up and the end</span> "
          "<span><i class=\"other-loop\"></i>other passes</span></p>\n",
          out);
}
