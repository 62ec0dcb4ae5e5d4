// The short table of an experiment's points.
#include <sys/param.h>

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "experiment/config/steps.h"
#include "report/kind.h"
#include "report/prose.h"

#define SHARE_OF_A_THINNED_TABLE 0.4

static Label status_cell(const Row *row) {
    return label("%s", row_absence(row));
}

static const Column status_column = {"status", "whether a point has no figures, or none to trust",
                                     .cell = status_cell, .left_aligned = true};

static Label figure_cell(const Column *column, const Row *row) {
    double value = *(const double *)((const char *)row + column->figure);
    return column->format ? number_cell(column->format, value) : time_cell(value);
}

// A key's column, or else one of the kind's.
typedef struct {
    Column column;
    KeyId key; // or KEY_COUNT
} Shown;

static Description cell_of(const Shown *shown, const Row *row) {
    const Column *column = &shown->column;
    Description text = {""};
    if (shown->key == KEY_COUNT)
        SET_TEXT(text.text, "%s",
                 (column->cell ? column->cell(row) : figure_cell(column, row)).text);
    else if (!(unused_keys(&row->point) & KEY_BIT(shown->key)))
        text = point_value(&row->point, shown->key);
    return text;
}

static bool has_text(const Shown *shown, Rows rows) {
    for (int i = 0; i < rows.count; i++)
        if (*cell_of(shown, rows.at[i]).text)
            return true;
    return false;
}

// A long sweep shows a few of its stream counts.
static Rows rows_to_show(const Sweep *sweep, int most_rows) {
    Rows counts = rows_distinct(sweep->all, ~KEY_BIT(KEY_STREAMS));
    rows_sort_by(&counts, KEY_STREAMS);
    if (sweep->all.count > most_rows)
        rows_thin(&counts, MAX(1, (int)(SHARE_OF_A_THINNED_TABLE * most_rows) * counts.count /
                                      sweep->all.count));
    Rows shown = {0};
    for (int i = 0; i < sweep->all.count; i++)
        for (int j = 0; j < counts.count; j++)
            if (sweep->all.at[i]->point.streams == counts.at[j]->point.streams)
                PUSH(shown.at, shown.count, sweep->all.at[i]);
    rows_free(&counts);
    rows_thin(&shown, most_rows);
    return shown;
}

// Those that may be empty are among them. Free the list.
static Shown *columns_of(const Sweep *sweep, int *count) {
    Shown *all = NULL;
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        Column column = {keys[id].name, keys[id].meaning, .left_aligned = !key_is_number(id)};
        if ((sweep->swept | kinds[sweep->kind].shown) & KEY_BIT(id))
            PUSH(all, *count, ((Shown){column, id}));
    }
    for (const Column *const *column = kind_reports[sweep->kind]->columns; *column; column++)
        PUSH(all, *count, ((Shown){**column, KEY_COUNT}));
    PUSH(all, *count, ((Shown){status_column, KEY_COUNT}));
    return all;
}

static bool has_unsettled_mark(const Shown *shown, int count, Rows rows) {
    bool has_intervals = false;
    bool is_unsettled = false;
    for (int i = 0; i < count; i++)
        has_intervals |= shown[i].column.cell == interval_column.cell;
    for (int i = 0; i < rows.count; i++)
        is_unsettled |= rows.at[i]->status == STATUS_UNSETTLED;
    return has_intervals && is_unsettled;
}

void tell_points(Document *out, const Sweep *sweep, int most_rows) {
    Rows rows = rows_to_show(sweep, most_rows);
    int all = 0;
    int count = 0;
    Shown *shown = columns_of(sweep, &all);
    for (int i = 0; i < all; i++)
        if (has_text(&shown[i], rows))
            shown[count++] = shown[i];
    Table *table = add_table(out);
    for (int i = 0; i < count; i++)
        add_column(table, shown[i].column.heading,
                   shown[i].column.left_aligned ? ALIGN_LEFT : ALIGN_RIGHT,
                   shown[i].column.meaning);
    for (int row = 0; row < rows.count; row++) {
        add_row(table, 0);
        for (int i = 0; i < count; i++)
            add_cell(table, cell_of(&shown[i], rows.at[row]).text);
    }
    if (has_unsettled_mark(shown, count, rows))
        say(out, 2, "* Sampling stopped before the rounds agreed to the precision asked for.");
    if (rows.count < sweep->all.count)
        say(out, 2, "These are %d of %d points.", rows.count, sweep->all.count)->see_also =
            ALL_IN_SUMMARY;
    free(shown);
    rows_free(&rows);
}
