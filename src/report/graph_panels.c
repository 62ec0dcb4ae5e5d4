// Time against streams, in a small panel for each kernel length.
#include <math.h>

#include "base/alloc.h"
#include "experiment/config/steps.h"
#include "report/graph.h"
#include "report/prose.h"

enum { MOST_PANELS = 12 };

EMBED(panels_script, "plots/panels.gp");

// An earlier release stored it only where it was the limit, and the parts come close elsewhere.
static double launch_time(const Row *row) {
    const Verdict *verdict = &row->verdict;
    double stored = verdict->limit == LIMIT_LAUNCH
                        ? verdict->lost
                        : verdict->parts[PART_ISSUE] + verdict->parts[PART_JOIN];
    return fmin(isnan(verdict->launching) ? stored : verdict->launching,
                row->figures.wall.median - verdict->ideal);
}

// The serial time is left to run off the top, or it would flatten all the rest.
static double top_of(Rows line) {
    double wall = 0;
    double serial = 0;
    for (int i = 0; i < line.count; i++) {
        const Row *row = line.at[i];
        wall = fmax(wall,
                    fmax(row->predicted, fmax(row->figures.wall.median, row->figures.wall.high)));
        serial = fmax(serial, row->figures.serial);
    }
    return 1.1 * fmax(wall, fmin(serial, 1.8 * wall));
}

static Description panel_name(const Sweep *sweep, const Row *row) {
    KeySet others = sweep->swept & ~KEY_BIT(KEY_STREAMS);
    Steps steps = point_steps(&row->point);
    if ((others & ~KEY_BIT(KEY_LENGTH)) || steps.count > 1 || steps.at->action != DO_KERNEL)
        return brief_setting(sweep, row, others);
    Description name = {"empty kernels"};
    if (steps.at->work.length > 0)
        SET_TEXT(name.text, "kernels of %s", key_text(KEY_LENGTH, steps.at->work.length).text);
    return name;
}

static void write_heading(FILE *out, const Sweep *sweep, int panel, Rows line) {
    const Row *last = line.at[line.count - 1];
    TimeUnit unit = time_unit_for(top_of(line));
    plot_element(out, "names", panel, panel_name(sweep, last).text);
    Label gain = label("speed-up: %.1fx with %ld", last->speedup, (long)last->point.streams);
    plot_element(out, "gains", panel, isnan(last->speedup) ? "" : gain.text);
    plot_element(out, "units", panel, unit.name);
    fprintf(out, "unit_us[%d] = %f\ntops[%d] = %f\n", panel + 1, unit.us, panel + 1,
            top_of(line) / unit.us);
}

static void write_line(FILE *out, Rows line) {
    for (int i = 0; i < line.count; i++) {
        const Row *row = line.at[i];
        Estimate wall = row->figures.wall;
        fprintf(out, "%ld %f %f %f %f %f %f %f\n", (long)row->point.streams, wall.median,
                fmin(wall.low, wall.median), fmax(wall.high, wall.median), row->figures.serial,
                row->verdict.ideal, row->verdict.ideal + launch_time(row), row->predicted);
    }
    fputs("\n\n", out);
}

static bool write_panels(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    Rows panels = rows_distinct(sweep->good, KEY_BIT(KEY_STREAMS));
    fprintf(out, "all_count = %d\n", panels.count);
    rows_thin(&panels, MOST_PANELS);
    fprintf(out, "panel_count = %d\n", panels.count);
    fputs("array names[panel_count]\narray gains[panel_count]\narray units[panel_count]\n"
          "array unit_us[panel_count]\narray tops[panel_count]\n",
          out);
    Rows *lines = NEW(Rows, panels.count);
    for (int i = 0; i < panels.count; i++) {
        lines[i] = rows_like(sweep->good, panels.at[i], KEY_BIT(KEY_STREAMS));
        rows_sort_by(&lines[i], KEY_STREAMS);
        write_heading(out, sweep, i, lines[i]);
    }
    fputs("$lines << END\n", out);
    for (int i = 0; i < panels.count; i++) {
        write_line(out, lines[i]);
        rows_free(&lines[i]);
    }
    fputs("END\n", out);
    plot_caption(out, sweep, panels.at[0], KEY_BIT(KEY_LENGTH) & ~sweep->swept);
    free(lines);
    rows_free(&panels);
    return true;
}

static bool sweeps_streams(const Sweep *sweep) {
    return sweep->swept & KEY_BIT(KEY_STREAMS);
}

const Graph panels_graph = {"time", panels_script, sweeps_streams, .write_data = write_panels};
