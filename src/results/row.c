#include "results/row.h"

#include <math.h>
#include <string.h>

#include "config/steps.h"

const char *const source_names[] = {"measured", "predicted", "traced", NULL};
static const char *const status_names[] = {"ok", "unsettled", "skipped", "failed", NULL};

static const Field leading_fields[] = {
    {"point", FIELD_INT, MEMBER(Row, number)},
    {"experiment", FIELD_TEXT, MEMBER(Row, point.experiment)},
    {0},
};

static const Field result_fields[] = {
    {"source", FIELD_WORD, MEMBER(Row, source), .words = source_names},
    {"device", FIELD_TEXT, MEMBER(Row, device), .optional = true},
    {"status", FIELD_WORD, MEMBER(Row, status), .words = status_names},
    {"wall_us", FIELD_REAL, MEMBER(Row, figures.wall.median)},
    {"wall_lo_us", FIELD_REAL, MEMBER(Row, figures.wall.low)},
    {"wall_hi_us", FIELD_REAL, MEMBER(Row, figures.wall.high)},
    {"predicted_us", FIELD_REAL, MEMBER(Row, predicted), .optional = true},
    {"event_us", FIELD_REAL, MEMBER(Row, figures.event)},
    {"submit_us", FIELD_REAL, MEMBER(Row, figures.submit)},
    {"span_us", FIELD_REAL, MEMBER(Row, figures.span)},
    {"peak", FIELD_INT, MEMBER(Row, figures.peak)},
    {"speedup", FIELD_REAL, MEMBER(Row, speedup)},
    {"limit", FIELD_WORD, MEMBER(Row, verdict.limit), .words = limit_names},
    {"detail", FIELD_WORD, MEMBER(Row, verdict.detail), .words = detail_names},
    {"second_limit", FIELD_WORD, MEMBER(Row, verdict.second), .words = limit_names},
    {"lost_us", FIELD_REAL, MEMBER(Row, verdict.lost)},
    {"serial_us", FIELD_REAL, MEMBER(Row, figures.serial)},
    {"ideal_us", FIELD_REAL, MEMBER(Row, verdict.ideal)},
    {"kernel_us", FIELD_REAL, MEMBER(Row, figures.kernel)},
    {"issue_us", FIELD_REAL, MEMBER(Row, verdict.parts[PART_ISSUE])},
    {"wait_us", FIELD_REAL, MEMBER(Row, verdict.parts[PART_WAIT])},
    {"work_us", FIELD_REAL, MEMBER(Row, verdict.parts[PART_WORK])},
    {"slowdown_us", FIELD_REAL, MEMBER(Row, verdict.parts[PART_SLOWDOWN])},
    {"join_us", FIELD_REAL, MEMBER(Row, verdict.parts[PART_JOIN])},
    {"build_us", FIELD_REAL, MEMBER(Row, figures.build)},
    {"repay_launches", FIELD_REAL, MEMBER(Row, figures.repay)},
    {"rounds", FIELD_INT, MEMBER(Row, figures.rounds)},
    {"samples", FIELD_INT, MEMBER(Row, figures.samples)},
    {"clock_error_us", FIELD_REAL, MEMBER(Row, figures.clock_error)},
    {"clock_change_percent", FIELD_REAL, MEMBER(Row, figures.clock_change)},
    {"evidence", FIELD_TEXT, MEMBER(Row, verdict.evidence)},
    {"note", FIELD_TEXT, MEMBER(Row, note.text)},
    {0},
};

static const Verdict no_verdict = {
    .limit = (Limit)NONE,
    .second = (Limit)NONE,
    .detail = DETAIL_NONE,
    .ideal = NAN,
    .lost = NAN,
    .parts = {NAN, NAN, NAN, NAN, NAN},
};

bool row_has_figures(const Row *row) {
    return row->status == STATUS_OK || row->status == STATUS_UNSETTLED;
}

Row row_from(int number, const Point *point, const Outcome *outcome, const Executor *executor) {
    const Figures *figures = &outcome->figures;
    Row row = {number,          *point,        executor->source,
               outcome->status, *figures,      figures->serial / figures->wall.median,
               no_verdict,      outcome->note, .predicted = NAN};
    SET_TEXT(row.device, "%s", executor->device.name);
    if (!row_has_figures(&row))
        return row;
    row.verdict = judge(outcome->timeline, &executor->device);
    // The timeline is one sample near the median. The parts should add up to the median itself.
    for (Part part = 0; part < PART_COUNT; part++)
        row.verdict.parts[part] *= figures->wall.median / timeline_wall(outcome->timeline);
    return row;
}

// How many of a key's own units make one of its column's.
static double column_unit(KeyId id) {
    Quantity quantity = keys[id].quantity;
    return (double)(quantity == QUANTITY_TIME      ? MICROSECOND
                    : quantity == QUANTITY_PERCENT ? PERCENT
                                                   : 1);
}

static Label column_name(KeyId id) {
    return label("%s%s", keys[id].name, keys[id].quantity == QUANTITY_TIME ? "_us" : "");
}

void row_write_header(FILE *out) {
    fields_write_names(out, leading_fields);
    for (KeyId id = 0; id < KEY_COUNT; id++)
        fprintf(out, ",%s", column_name(id).text);
    fputc(',', out);
    fields_write_names(out, result_fields);
    fputc('\n', out);
}

void row_write(FILE *out, const Row *row) {
    fields_write_cells(out, leading_fields, row);
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        fputc(',', out);
        if (key_is_number(id))
            fprintf(out, "%.14g", (double)point_get(&row->point, id) / column_unit(id));
        else
            csv_write_text(out, point_value(&row->point, id).text);
    }
    fputc(',', out);
    fields_write_cells(out, result_fields, row);
    fputc('\n', out);
}

static bool read_key(KeyId id, const char *cell, Point *point, Error *error) {
    Steps steps;
    if (id == KEY_STEPS)
        return steps_parse(cell, &steps, error) && steps_text(&steps, point->steps, error);
    int64_t value = 0;
    double number = 0;
    if (key_is_number(id) && !parse_real(cell, &number, error))
        return false;
    if (key_is_number(id))
        value = llround(fmax(-1, fmin(1e18, number * column_unit(id))));
    bool ok =
        key_is_number(id) ? key_in_range(id, value, error) : key_parse(id, cell, &value, error);
    point_set(point, id, value);
    return ok;
}

static bool is_whole(const Row *row) {
    if (row->number < 1 || (int)row->source == NONE || (int)row->status == NONE)
        return false;
    return !row_has_figures(row) ||
           (row->figures.wall.median > 0 && (int)row->verdict.limit != NONE);
}

bool row_read(const Csv *csv, Row *row, Error *error) {
    *row = (Row){0};
    if (!fields_read_cells(csv, leading_fields, row, error) ||
        !fields_read_cells(csv, result_fields, row, error))
        return false;
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const char *cell = csv_cell(csv, column_name(id).text);
        if (!cell)
            return FAIL(error, "the column %s is missing", column_name(id).text);
        if (!read_key(id, cell, &row->point, error))
            return FAIL_IN(error, "%s", column_name(id).text);
    }
    return is_whole(row) || FAIL(error, "the point, source, status, wall_us or limit is empty");
}
