#include "report/lines.h"

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "experiment/config/shape.h"
#include "report/gnuplot.h"
#include "report/prose.h"

enum { MOST_LINES = 10, MOST_TICKS = 16 };

typedef struct {
    KeyId x;
    bool logarithmic;
    double zero; // where 0 goes on a logarithmic axis
    Rows shapes; // 8x8 and 16x4 are as many, so a sweep over shapes stands at even steps
} Axis;

static double position(const Axis *axis, const Row *row) {
    for (int i = 0; i < axis->shapes.count; i++)
        if (!points_differ_in(&axis->shapes.at[i]->point, &row->point, axis->x))
            return i;
    int64_t value = point_amount(&row->point, axis->x);
    return value == 0 && axis->logarithmic ? axis->zero : (double)value;
}

static Axis axis_for(Rows ticks, KeyId x) {
    for (int i = 0; i < ticks.count; i++)
        if (value_has_sides(point_get(&ticks.at[i]->point, x)))
            return (Axis){x, .shapes = rows_distinct(ticks, ~KEY_BIT(x))};
    int first = ticks.count > 1 && point_amount(&ticks.at[0]->point, x) == 0;
    double least = fmax(1, (double)point_amount(&ticks.at[first]->point, x));
    double most = (double)point_amount(&ticks.at[ticks.count - 1]->point, x);
    double middle = (double)point_amount(&ticks.at[ticks.count / 2]->point, x);
    return (Axis){x, most >= 8 * least && middle < most / 3, .zero = least / 4};
}

// Ticks stand at the swept values, spelled as in the config.
static Axis write_axis(FILE *out, const Sweep *sweep, KeyId x) {
    Rows ticks = rows_distinct(sweep->good, ~KEY_BIT(x));
    rows_sort_by(&ticks, x);
    Axis axis = axis_for(ticks, x);
    double most = position(&axis, ticks.at[ticks.count - 1]);
    double from = position(&axis, ticks.at[0]);
    double margin = ticks.count > 1 ? (most - from) / 40 : fmax(1, most / 2);
    if (axis.logarithmic)
        fprintf(out, "set logscale x\nset xrange [%f:%f]\n", from / 1.2, most * 1.2);
    else
        fprintf(out, "set xrange [%f:%f]\n", from - margin, most + margin);
    rows_thin(&ticks, keys[x].quantity == QUANTITY_COUNT ? MOST_TICKS : MOST_TICKS / 2);
    fputs("set xtics ()\n", out);
    for (int i = 0; i < ticks.count; i++)
        plot_tick(out, "x", point_value(&ticks.at[i]->point, x).text, position(&axis, ticks.at[i]));
    plot_text(out, "x_name",
              x == KEY_LENGTH     ? "kernel length"
              : x == KEY_CPU_TIME ? "time of the CPU's work"
                                  : keys[x].name);
    rows_free(&ticks);
    return axis;
}

static void write_line(FILE *out, const Axis *axis, Rows line, FigureWriter *write_figures) {
    for (int i = 0; i < line.count; i++) {
        fprintf(out, "%f ", position(axis, line.at[i]));
        write_figures(out, line.at[i]);
        fputc('\n', out);
    }
    fputs("\n\n", out);
}

void write_lines(FILE *out, const Sweep *sweep, KeyId x, KeyId named, FigureWriter *write_figures) {
    Axis axis = write_axis(out, sweep, x);
    Rows lines = rows_distinct(sweep->good, KEY_BIT(x));
    int all = lines.count;
    rows_thin(&lines, all > MOST_LINES ? MOST_LINES / 2 + 1 : MOST_LINES);
    KeySet other = sweep->swept & ~KEY_BIT(x);
    plot_share_shown(out, lines.count, all, "lines");
    fprintf(out, "line_count = %d\narray names[line_count]\n", lines.count);
    for (int i = 0; i < lines.count; i++)
        plot_element(out, "names", i,
                     brief_setting(sweep, lines.at[i], other ? other : KEY_BIT(named)).text);
    fputs("$lines << END\n", out);
    for (int i = 0; i < lines.count; i++) {
        Rows line = rows_like(sweep->good, lines.at[i], KEY_BIT(x));
        rows_sort_by(&line, x);
        write_line(out, &axis, line, write_figures);
        rows_free(&line);
    }
    fputs("END\n", out);
    plot_caption(out, sweep, lines.at[0], kinds[sweep->kind].shown & ~sweep->swept & ~KEY_BIT(x));
    rows_free(&lines);
    rows_free(&axis.shapes);
}

KeyId swept_number(const Sweep *sweep, KeyId preferred) {
    if (sweep->swept & KEY_BIT(preferred))
        return preferred;
    KeyId on_or_off = preferred; // such a key makes a poor axis
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        if (!(sweep->swept & KEY_BIT(id)) || !key_is_number(id))
            continue;
        if (keys[id].most > 1)
            return id;
        on_or_off = id;
    }
    return on_or_off;
}

void write_curves(FILE *out, const Sweep *sweep, const Curves *curves) {
    plot_text(out, "what", curves->title);
    plot_text(out, "y_name", curves->y_name);
    plot_text(out, "y_format", curves->y_format);
    int guide_count = 0;
    fprintf(out, "array guides[%d]\n", COUNT_OF(curves->guides));
    for (int i = 0; i < COUNT_OF(curves->guides); i++) { // gnuplot 5.2 reads even those it skips
        plot_element(out, "guides", i, curves->guides[i] ? curves->guides[i] : "");
        guide_count += curves->guides[i] != NULL;
    }
    fprintf(out, "guide_count = %d\nlogarithmic = %d\n", guide_count, curves->logarithmic);
    KeyId x = swept_number(sweep, curves->x);
    write_lines(out, sweep, x, x == curves->named ? curves->x : curves->named,
                curves->write_figures);
}
