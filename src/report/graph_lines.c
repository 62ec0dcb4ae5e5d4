// The two graphs of lines: time and speed-up against length, or against another swept key.
#include <math.h>

#include "report/graph.h"

EMBED(time_script, "plots/time.gp");
EMBED(speedup_script, "plots/speedup.gp");

static void write_figures(FILE *out, const Row *row) {
    Estimate wall = row->figures.wall;
    fprintf(out, "%f %f %f %f %f %f %f %f", wall.median, fmin(wall.low, wall.median),
            fmax(wall.high, wall.median), row->figures.serial, row->verdict.ideal, row->speedup,
            ideal_speedup(row), row->predicted);
}

static bool write_against(FILE *out, const Sweep *sweep, KeyId preferred) {
    KeyId x = swept_number(sweep, preferred);
    write_lines(out, sweep, x, x == KEY_LENGTH ? KEY_STREAMS : KEY_LENGTH, write_figures);
    return true;
}

static bool write_time(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    return write_against(out, sweep, KEY_STREAMS);
}

static bool write_speedup(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    return write_against(out, sweep, KEY_LENGTH);
}

static bool has_speedups(const Sweep *sweep) {
    for (int i = 0; i < sweep->good.count; i++)
        if (!isnan(sweep->good.at[i]->speedup))
            return true;
    return false;
}

static bool has_fixed_streams(const Sweep *sweep) {
    return !(sweep->swept & KEY_BIT(KEY_STREAMS));
}

const Graph time_graph = {"time", time_script, has_fixed_streams, .write_data = write_time};
const Graph speedup_graph = {"speedup", speedup_script, has_speedups, .write_data = write_speedup};
