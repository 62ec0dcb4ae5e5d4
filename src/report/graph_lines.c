// The two graphs of lines: time against streams, and speed-up against length.
#include <math.h>

#include "report/conclusion.h"
#include "report/graph.h"

enum { MOST_LINES = 10, MOST_TICKS = 16 };

EMBED(time_script, "plots/time.gp");
EMBED(speedup_script, "plots/speedup.gp");

typedef struct {
    KeyId x;
    bool logarithmic;
    double zero; // where 0 goes on a logarithmic axis
} Axis;

static double position(const Axis *axis, const Row *row) {
    int64_t value = point_get(&row->point, axis->x);
    return value == 0 && axis->logarithmic ? axis->zero : (double)value;
}

// Ticks stand at the swept values, spelled as in the config.
static Axis write_axis(FILE *out, const Study *study, KeyId x) {
    Rows ticks = rows_distinct(study->good, ~KEY_BIT(x));
    rows_sort_by(&ticks, x);
    int first = ticks.count > 1 && point_get(&ticks.at[0]->point, x) == 0;
    double least = fmax(1, (double)point_get(&ticks.at[first]->point, x));
    double most = (double)point_get(&ticks.at[ticks.count - 1]->point, x);
    double middle = (double)point_get(&ticks.at[ticks.count / 2]->point, x);
    Axis axis = {x, most >= 8 * least && middle < most / 3, least / 4};
    double from = position(&axis, ticks.at[0]);
    double margin = ticks.count > 1 ? (most - from) / 40 : fmax(1, most / 2);
    if (axis.logarithmic)
        fprintf(out, "set logscale x\nset xrange [%f:%f]\n", from / 1.2, most * 1.2);
    else
        fprintf(out, "set xrange [%f:%f]\n", from - margin, most + margin);
    rows_thin(&ticks, keys[x].quantity == QUANTITY_COUNT ? MOST_TICKS : MOST_TICKS / 2);
    for (int i = 0; i < ticks.count; i++)
        fprintf(out, "%s'%s' %f", i ? ", " : "set xtics (",
                point_value(&ticks.at[i]->point, x).text, position(&axis, ticks.at[i]));
    fputs(")\n", out);
    plot_text(out, "x_name", x == KEY_LENGTH ? "kernel length" : keys[x].name);
    rows_free(&ticks);
    return axis;
}

static void write_line(FILE *out, const Axis *axis, Rows line) {
    for (int i = 0; i < line.count; i++) {
        const Row *row = line.at[i];
        const Figures *figures = &row->figures;
        fprintf(out, "%f %f %f %f %f %f %f %f %f\n", position(axis, row), figures->wall.median,
                fmin(figures->wall.low, figures->wall.median),
                fmax(figures->wall.high, figures->wall.median), figures->serial, row->verdict.ideal,
                row->speedup, ideal_speedup(row), row->predicted);
    }
    fputs("\n\n", out);
}

// A line for each setting of the other keys, which `named` always includes.
static void write_lines(FILE *out, const Study *study, KeyId x, KeyId named) {
    Axis axis = write_axis(out, study, x);
    Rows lines = rows_distinct(study->good, KEY_BIT(x));
    int all = lines.count;
    rows_thin(&lines, all > MOST_LINES ? MOST_LINES / 2 + 1 : MOST_LINES);
    KeySet other = study->swept & ~KEY_BIT(x);
    fprintf(out, "line_count = %d\nall_lines = %d\narray names[line_count]\n", lines.count, all);
    for (int i = 0; i < lines.count; i++)
        plot_element(out, "names", i,
                     point_describe(&lines.at[i]->point, other ? other : KEY_BIT(named)).text);
    fputs("$lines << END\n", out);
    for (int i = 0; i < lines.count; i++) {
        Rows line = rows_like(study->good, lines.at[i], KEY_BIT(x));
        rows_sort_by(&line, x);
        write_line(out, &axis, line);
        rows_free(&line);
    }
    fputs("END\n", out);
    plot_caption(out, study, lines.at[0],
                 (KEY_BIT(KEY_STREAMS) | KEY_BIT(KEY_LENGTH)) & ~study->swept & ~KEY_BIT(x));
    rows_free(&lines);
}

// Streams, unless the sweep holds them still and moves another number.
static KeyId time_axis(const Study *study) {
    if (study->swept & KEY_BIT(KEY_STREAMS))
        return KEY_STREAMS;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if ((study->swept & KEY_BIT(id)) && key_is_number(id))
            return id;
    return KEY_STREAMS;
}

static bool write_time(FILE *out, const Study *study, Error *error) {
    (void)error;
    KeyId x = time_axis(study);
    write_lines(out, study, x, x == KEY_LENGTH ? KEY_STREAMS : KEY_LENGTH);
    return true;
}

static bool write_speedup(FILE *out, const Study *study, Error *error) {
    (void)error;
    write_lines(out, study, KEY_LENGTH, KEY_STREAMS);
    return true;
}

static bool has_speedups(const Study *study) {
    for (int i = 0; i < study->good.count; i++)
        if (!isnan(study->good.at[i]->speedup))
            return true;
    return false;
}

const Graph time_graph = {"time", time_script, NULL, write_time};
const Graph speedup_graph = {"speedup", speedup_script, has_speedups, write_speedup};
