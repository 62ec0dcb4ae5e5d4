#include "report/table.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"

enum { MOST_ROWS = 24, MOST_ROWS_UNTHINNED = 60, MOST_COLUMNS = KEY_COUNT + 16 };

static Label time_cell(double us) {
    return isnan(us) ? (Label){""} : about_time(us);
}

static Label wall_cell(const Row *row) {
    return time_cell(row->figures.wall.median);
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

static Label event_cell(const Row *row) {
    return time_cell(row->figures.event);
}

static Label submit_cell(const Row *row) {
    return time_cell(row->figures.submit);
}

static Label peak_cell(const Row *row) {
    return row->figures.peak == NONE ? (Label){""} : label("%d", row->figures.peak);
}

static Label speedup_cell(const Row *row) {
    return isnan(row->speedup) ? (Label){""} : label("%.1fx", row->speedup);
}

static Label limit_cell(const Row *row) {
    if (row_has_figures(row))
        return label("%s", limit_names[row->verdict.limit]);
    return label(row->status == STATUS_SKIPPED ? "(skipped)" : "(failed)");
}

const Column wall_column = {"wall", wall_cell, false};
const Column interval_column = {"+/-", interval_cell, false};
const Column predicted_column = {"predicted", predicted_cell, false};
const Column event_column = {"events", event_cell, false};
const Column submit_column = {"submit", submit_cell, false};
const Column peak_column = {"peak", peak_cell, false};
const Column speedup_column = {"speed-up", speedup_cell, false};
const Column limit_column = {"limit", limit_cell, true};

// A column as it is printed: a key's, or one of the kind's.
typedef struct {
    const Column *column; // NULL for a key
    KeyId key;
    int width;
} Printed;

// With no row, the heading.
static Description text_of(const Printed *printed, const Row *row) {
    Description text;
    if (!row)
        SET_TEXT(text.text, "%s",
                 printed->column ? printed->column->heading : keys[printed->key].name);
    else if (printed->column)
        SET_TEXT(text.text, "%s", printed->column->cell(row).text);
    else
        text = point_value(&row->point, printed->key);
    return text;
}

static void add_column(Printed *printed, int *count, Printed next, Rows rows) {
    for (int i = 0; i < rows.count; i++)
        next.width = MAX(next.width, (int)strlen(text_of(&next, rows.at[i]).text));
    if (next.width == 0)
        return;
    next.width = MAX(next.width, (int)strlen(text_of(&next, NULL).text));
    printed[(*count)++] = next;
}

static void print_line(FILE *out, const Printed *printed, int count, const Row *row) {
    for (int i = 0; i < count; i++) {
        bool left =
            printed[i].column ? printed[i].column->left_aligned : !key_is_number(printed[i].key);
        int width = !left ? printed[i].width : i < count - 1 ? -printed[i].width : 0;
        fprintf(out, "  %*s", width, text_of(&printed[i], row).text);
    }
    fputc('\n', out);
}

// A long sweep shows a few of its stream counts.
static Rows rows_to_show(const Study *study) {
    Rows counts = rows_distinct(study->all, ~KEY_BIT(KEY_STREAMS));
    rows_sort_by(&counts, KEY_STREAMS);
    rows_thin(&counts, MAX(1, MOST_ROWS * counts.count / study->all.count));
    Rows shown = {0};
    for (int i = 0; i < study->all.count; i++)
        for (int j = 0; j < counts.count; j++)
            if (study->all.at[i]->point.streams == counts.at[j]->point.streams)
                PUSH(shown.at, shown.count, study->all.at[i]);
    rows_free(&counts);
    rows_thin(&shown, MOST_ROWS_UNTHINNED);
    return shown;
}

void print_table(FILE *out, const Study *study, const Column *const *columns) {
    Rows rows = rows_to_show(study);
    Printed printed[MOST_COLUMNS];
    int count = 0;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if ((study->swept | KEY_BIT(KEY_LENGTH) | KEY_BIT(KEY_STREAMS)) & KEY_BIT(id))
            add_column(printed, &count, (Printed){.key = id}, rows);
    for (; *columns; columns++)
        add_column(printed, &count, (Printed){.column = *columns}, rows);
    print_line(out, printed, count, NULL);
    bool any_unsettled = false;
    for (int i = 0; i < rows.count; i++) {
        print_line(out, printed, count, rows.at[i]);
        any_unsettled |= rows.at[i]->status == STATUS_UNSETTLED;
    }
    if (any_unsettled)
        fputs("  * Sampling stopped before the 95% interval reached the precision asked for.\n",
              out);
    if (rows.count < study->all.count)
        fprintf(out, "  These are %d of %d points; summary.csv has them all.\n", rows.count,
                study->all.count);
    rows_free(&rows);
}
