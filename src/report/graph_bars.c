// The two graphs of bars: the split of the wall time, and the launch modes side by side.
#include "base/memo.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"
#include "report/graph.h"
#include "report/modes.h"
#include "report/prose.h"

enum { MOST_SPLIT_BARS = 32, MOST_MODES = 12, MOST_MODE_GROUPS = 4 };

EMBED(split_script, "plots/split.gp");
EMBED(modes_script, "plots/modes.gp");

static bool write_split(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    Rows bars = rows_like(sweep->good, sweep->good.at[0], ~(KeySet)0);
    KeySet named = sweep->swept ? sweep->swept : kinds[sweep->kind].shown;
    if (bars.count > MOST_SPLIT_BARS && (named & ~KEY_BIT(KEY_STREAMS))) {
        rows_keep_largest(&bars, KEY_STREAMS);
        named &= ~KEY_BIT(KEY_STREAMS);
    }
    int all = bars.count;
    rows_thin(&bars, MOST_SPLIT_BARS);
    plot_share_shown(out, bars.count, all, "points");
    plot_caption(out, sweep, bars.at[0], (KEY_BIT(KEY_STREAMS) | KEY_BIT(KEY_LENGTH)) & ~named);
    fprintf(out, "bar_count = %d\nset ytics ()\nset y2tics ()\n", bars.count);
    for (int i = 0; i < bars.count; i++) {
        plot_tick(out, "y", brief_setting(sweep, bars.at[i], named).text, i + 1);
        plot_tick(out, "y2", about_time(bars.at[i]->figures.wall.median).text, i + 1);
    }
    fputs("$bars << END\n", out);
    for (int i = 0; i < bars.count; i++) {
        double so_far = 0;
        fprintf(out, "%d 0", i + 1);
        for (Part part = 0; part < PART_COUNT; part++) {
            so_far += bars.at[i]->verdict.parts[part];
            fprintf(out, " %f", 100 * so_far / bars.at[i]->figures.wall.median);
        }
        fputc('\n', out);
    }
    fputs("END\n", out);
    rows_free(&bars);
    return true;
}

// Its text goes to `out`, and its numbers to `bars`. Returns the next free line.
static int write_contest(FILE *out, FILE *bars, const Sweep *sweep, const Row *contest, int line) {
    Rows modes = rows_like(sweep->good, contest, MODE_KEYS);
    const Row *best = best_mode(modes);
    double plain = plainest_mode(modes)->figures.wall.median;
    rows_thin(&modes, MOST_MODES);
    KeySet named = (sweep->swept | KEY_BIT(KEY_LENGTH)) & ~MODE_KEYS & ~KEY_BIT(KEY_STREAMS);
    plot_element(out, "notes", line - 1, brief_setting(sweep, contest, named).text);
    fprintf(bars, "%d 0 0\n", line++);
    for (int i = 0; i < modes.count; i++, line++) {
        const Row *row = modes.at[i];
        double wall = row->figures.wall.median;
        int role = row == best ? 2 : launch_of(&row->point)->gated ? 3 : 1;
        plot_tick(out, "y", point_describe(&row->point, sweep->swept & MODE_KEYS).text, line);
        plot_element(out, "notes", line - 1,
                     label("%.2fx, %s", plain / wall, about_time(wall).text).text);
        fprintf(bars, "%d %d %f\n", line, role, plain / wall);
    }
    rows_free(&modes);
    return line;
}

static bool write_modes(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    Rows contests = mode_contests(sweep);
    rows_thin(&contests, MOST_MODE_GROUPS);
    Rows modes = rows_like(sweep->good, contests.at[0], MODE_KEYS);
    plot_text(out, "plain",
              point_describe(&plainest_mode(modes)->point, sweep->swept & MODE_KEYS).text);
    plot_caption(out, sweep, contests.at[0], KEY_BIT(KEY_STREAMS));
    fprintf(out, "array notes[%d]\nset ytics ()\n", MOST_MODE_GROUPS * (1 + MOST_MODES));
    Memo bars;
    memo_open(&bars);
    int line = 1;
    for (int i = 0; i < contests.count; i++)
        line = write_contest(out, bars.out, sweep, contests.at[i], line);
    fprintf(out, "$bars << END\n%sEND\nline_count = %d\n", memo_close(&bars), line - 1);
    free(bars.text);
    Rows all = rows_like(sweep->good, contests.at[0], ~KEY_BIT(KEY_STREAMS));
    plot_share_shown(out, line - 1 - contests.count, all.count, "points");
    rows_free(&all);
    rows_free(&modes);
    rows_free(&contests);
    return true;
}

static bool sweeps_modes(const Sweep *sweep) {
    return sweep->swept & MODE_KEYS;
}

const Graph split_graph = {"split", split_script, .write_data = write_split};
const Graph modes_graph = {"modes", modes_script, sweeps_modes, .write_data = write_modes};
