#include "report/table.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "experiment/config/steps.h"
#include "report/kind.h"

#define SHARE_OF_A_THINNED_TABLE 0.4

static Label status_cell(const Row *row) {
    return label("%s", row_absence(row));
}

static const Column status_column = {"status", "whether a point has no figures, or none to trust",
                                     .cell = status_cell, .left_aligned = true};

static Label figure_cell(const Column *column, const Row *row) {
    double value = own_figure(row, column->figure);
    return column->format ? number_cell(column->format, value) : time_cell(value);
}

Description table_cell(const Shown *shown, const Row *row) {
    const Column *column = &shown->column;
    Description text = {""};
    if (!row)
        SET_TEXT(text.text, "%s", column->heading);
    else if (shown->key == KEY_COUNT)
        SET_TEXT(text.text, "%s",
                 (column->cell ? column->cell(row) : figure_cell(column, row)).text);
    else if (!(unused_keys(&row->point) & KEY_BIT(shown->key)))
        text = point_value(&row->point, shown->key);
    return text;
}

static bool add_column(Table *table, Column column, KeyId key) {
    Shown shown = {column, key, 0};
    for (int i = 0; i < table->rows.count; i++)
        shown.width = MAX(shown.width, (int)strlen(table_cell(&shown, table->rows.at[i]).text));
    if (shown.width == 0)
        return false;
    shown.width = MAX(shown.width, (int)strlen(column.heading));
    table->columns[table->column_count++] = shown;
    return true;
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

Table table_of(const Sweep *sweep, int most_rows) {
    const KindReport *kind = kind_reports[sweep->kind];
    Table table = {.rows = rows_to_show(sweep, most_rows)};
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if ((sweep->swept | kinds[sweep->kind].shown) & KEY_BIT(id))
            add_column(
                &table,
                (Column){keys[id].name, keys[id].meaning, .left_aligned = !key_is_number(id)}, id);
    bool has_intervals = false;
    for (const Column *const *column = kind->columns; *column; column++)
        has_intervals |= add_column(&table, **column, KEY_COUNT) && *column == &interval_column;
    add_column(&table, status_column, KEY_COUNT);
    for (int i = 0; has_intervals && i < table.rows.count; i++)
        if (table.rows.at[i]->status == STATUS_UNSETTLED)
            SET_TEXT(table.footnotes[0],
                     "* Sampling stopped before the rounds agreed to the precision asked for.");
    if (table.rows.count < sweep->all.count)
        SET_TEXT(table.footnotes[1], "These are %d of %d points; summary.csv has them all.",
                 table.rows.count, sweep->all.count);
    return table;
}
