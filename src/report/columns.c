#include "report/columns.h"

#include <math.h>

#include "base/units.h"
#include "experiment/config/launch.h"

Label time_cell(double us) {
    if (us > 0 && us < 0.1)
        return label("%.0f ns", us * 1e3);
    return isnan(us) ? (Label){""} : about_time(us);
}

Label number_cell(const char *format, double value) {
    return isnan(value) ? (Label){""} : label(format, value);
}

static Label interval_cell(const Row *row) {
    Estimate wall = row->figures.wall;
    const char *mark = row->status == STATUS_UNSETTLED ? "*" : "";
    if (isnan(wall.low))
        return label("%s", mark);
    return label("%s%.1f%%", mark,
                 100 * fmax(wall.high - wall.median, wall.median - wall.low) / wall.median);
}

static Label predicted_cell(const Row *row) {
    if (isnan(row->predicted))
        return (Label){""};
    return label("%s %+4.0f%%", about_time(row->predicted).text,
                 100 * (row->predicted / row->figures.wall.median - 1));
}

static Label submit_cell(const Row *row) {
    bool is_hidden = launch_of(&row->point)->gated && row_has_figures(row);
    return is_hidden ? label("untimed") : time_cell(row->figures.submit);
}

static Label peak_cell(const Row *row) {
    return row->figures.peak == NONE ? (Label){""} : label("%d", row->figures.peak);
}

static Label limit_cell(const Row *row) {
    return (int)row->verdict.limit == NONE ? (Label){""}
                                           : label("%s", limit_names[row->verdict.limit]);
}

const Column wall_column = {"wall", "from the first call to the result on the host",
                            ROW_FIGURE(figures.wall.median)};
const Column interval_column = {
    "+/-", "how far the median's 95% interval reaches, or a prediction's range",
    .cell = interval_cell};
const Column predicted_column = {"predicted", "the model's wall time, and how far off it is",
                                 .cell = predicted_cell};
const Column latency_column = {
    "latency", "from the call for the watched stream's first work to the end of its last",
    ROW_FIGURE(figures.latency)};
const Column submit_column = {"submit", "the host's time issuing the work", .cell = submit_cell};
const Column peak_column = {"peak", "the most kernels running at one instant", .cell = peak_cell};
const Column speedup_column = {"speed-up",
                               "the time of the same work on one stream, over the wall time",
                               ROW_FIGURE(speedup), .format = "%.1fx"};
const Column limit_column = {"limit", "the cause that costs the most time", .cell = limit_cell,
                             .left_aligned = true};
