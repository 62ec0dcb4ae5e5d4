// Two of the user's kernels: do they overlap, and what does each lose?
#include "experiment/figures/own_figures.h"

#include <math.h>

#include "report/kinds/shared.h"
#include "report/prose.h"

#define NOTABLE 0.05       // of a time
#define USUAL_WAIT_US 10.0 // any kernel starts a little after its call

static double figure_of(const Row *row, KernelId kernel, int figure) {
    return own_figure(row, side_figure(kernel, figure));
}

static const char *name_of(const Row *row, KernelId kernel) {
    const char *function = point_kernel(&row->point, kernel)->function;
    return *function ? function : kernel == KERNEL_OWN ? "The first kernel" : "The other kernel";
}

static double held_up(const Row *row, KernelId kernel) {
    double waited = figure_of(row, kernel, SIDE_WAITED);
    return waited > USUAL_WAIT_US ? waited : 0;
}

// As a share of its time alone.
static double loss_of(const Row *row, KernelId kernel) {
    return fmax(0, (held_up(row, kernel) + figure_of(row, kernel, SIDE_RAN)) /
                           figure_of(row, kernel, SIDE_ALONE) -
                       1);
}

static void tell_loss(Document *out, const Row *row, KernelId kernel) {
    double alone = figure_of(row, kernel, SIDE_ALONE);
    double waited = held_up(row, kernel);
    double loss = loss_of(row, kernel);
    say(out, 2, "%s takes %s alone. Here it %sruns for %s, so it loses %s.", name_of(row, kernel),
        about_time(alone).text,
        waited > 0 ? label("waits %s to start and ", about_time(waited).text).text : "",
        about_time(figure_of(row, kernel, SIDE_RAN)).text,
        loss < NOTABLE ? "next to nothing"
                       : label("%s (%.0f%%)", about_time(loss * alone).text, 100 * loss).text);
}

static void conclude_setting(Document *out, Rows rows) {
    const Row *row = rows.at[0];
    double overlap = own_figure(row, SIDES_OVERLAP);
    char against[128] = "";
    if (!isnan(row->speedup))
        SET_TEXT(against, ", against %s on one stream: %s", about_time(row->figures.serial).text,
                 fabs(row->speedup - 1) < NOTABLE ? "no gain"
                                                  : label("%.2fx as fast", row->speedup).text);
    say(out, 0, "The two kernels %s. All the work takes %s%s.",
        overlap > 0 ? label("run at once for %s", about_time(overlap).text).text
                    : "never run at once",
        about_time(row->figures.wall.median).text, against);
    tell_loss(out, row, KERNEL_OWN);
    tell_loss(out, row, KERNEL_OTHER);
}

static void conclude(Document *out, const Sweep *sweep) {
    conclude_each(out, sweep, 0, conclude_setting);
    tell_of_output(out, sweep);
    tell_findings(out, sweep);
}

static void write_figures(FILE *out, const Row *row) {
    fprintf(out, "%f 1", row->speedup);
}

static const Curves curves = {
    .title = "Speed-up over one stream",
    .y_name = "serial time / wall time",
    .y_format = "%gx",
    .guides = {"no gain"},
    .x = KEY_STREAMS,
    .named = KEY_GRID,
    .write_figures = write_figures,
};

static bool sweeps_a_number(const Sweep *sweep) {
    return sweep->swept & KEY_BIT(swept_number(sweep, KEY_STREAMS));
}

static Label first_loss_cell(const Row *row) {
    return number_cell("%.0f%%", row_has_figures(row) ? 100 * loss_of(row, KERNEL_OWN) : NAN);
}

static Label other_loss_cell(const Row *row) {
    return number_cell("%.0f%%", row_has_figures(row) ? 100 * loss_of(row, KERNEL_OTHER) : NAN);
}

static const Column overlap_column = {"overlap", "the time for which both kernels were running",
                                      OWN_FIGURE(SIDES_OVERLAP)};
static const Column first_loss_column = {
    "first loses", "the first kernel's wait and run, over its time alone", .cell = first_loss_cell};
static const Column other_loss_column = {"other loses", "the same for the other kernel",
                                         .cell = other_loss_cell};

const KindReport side_by_side_kind = {
    .columns = COLUMNS(&wall_column, &interval_column, &latency_column, &speedup_column,
                       &overlap_column, &first_loss_column, &other_loss_column, &limit_column),
    .conclude = conclude,
    .graphs = GRAPHS(&timeline_graph,
                     &(const Graph){"speedup", .applies = sweeps_a_number, .curves = &curves}),
};
