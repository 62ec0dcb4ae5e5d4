// A row as a line of summary.csv.
#include "results/row.h"

#include <math.h>

#include "base/json.h"
#include "experiment/config/kinds.h"
#include "experiment/config/section.h"
#include "experiment/config/shape.h"
#include "experiment/config/steps.h"
#include "results/gpu_rows.h"

static const char *const status_names[] = {"ok", "unsettled", "skipped", "failed", NULL};

static const Field leading_fields[] = {
    {"point", FIELD_INT, MEMBER(Row, number)},
    {"experiment", FIELD_TEXT, MEMBER(Row, point.experiment)},
    {0},
};

#define FIGURE(name, member) \
    { name, FIELD_REAL, MEMBER(Row, figures.member), .optional = true }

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
    FIGURE("latency_us", latency),
    FIGURE("started_us", started),
    FIGURE("registers", registers),
    FIGURE("occupancy_percent", occupancy),
    FIGURE("throughput_gb_s", throughput),
    {"output", FIELD_WORD, MEMBER(Row, figures.output), .words = output_names, .optional = true},
    {0},
};

// Between these two tables stand the columns of each kind's own figures, and then a recording's.
static const Field closing_fields[] = {
    {"rounds", FIELD_INT, MEMBER(Row, figures.rounds)},
    {"samples", FIELD_INT, MEMBER(Row, figures.samples)},
    {"clock_error_us", FIELD_REAL, MEMBER(Row, figures.clock_error)},
    {"clock_change_percent", FIELD_REAL, MEMBER(Row, figures.clock_change)},
    {"evidence", FIELD_TEXT, MEMBER(Row, verdict.evidence)},
    {"note", FIELD_TEXT, MEMBER(Row, note.text)},
    {"broken_law", FIELD_WORD, MEMBER(Row, broken_law), .words = law_names, .optional = true},
    {"processes", FIELD_INT, MEMBER(Row, figures.processes), .optional = true},
    FIGURE("busy_host_percent", busy_percent),
    FIGURE("busy_wall_us", busy_wall),
    {"launch_us", FIELD_REAL, MEMBER(Row, verdict.launching), .optional = true},
    {0},
};

// The keys whose cells stay empty. A cure can make `threads` or `lead` matter, so those two are in
// every row of a kind that takes them.
static KeySet blank_keys(const Point *point) {
    return idle_keys(point) &
           ~(kinds[point->kind].keys & (KEY_BIT(KEY_THREADS) | KEY_BIT(KEY_LEAD)));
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

// A shape is written as it is typed.
static bool is_plain_number(const Point *point, KeyId id) {
    return key_is_number(id) && !value_is_spelled(point_get(point, id));
}

void row_write_header(FILE *out) {
    fields_write_names(out, leading_fields);
    for (KeyId id = 0; id < KEY_COUNT; id++)
        fprintf(out, ",%s", column_name(id).text);
    fputc(',', out);
    fields_write_names(out, result_fields);
    for (KindId kind = 0; kind < KIND_COUNT; kind++)
        for (const OwnColumn *column = own_columns(kind); column->name; column++)
            fprintf(out, ",%s", column->name);
    fputc(',', out);
    fields_write_names(out, gpu_fields);
    fputc(',', out);
    fields_write_names(out, closing_fields);
    fputc('\n', out);
}

// One of a kind's own figures, in the form in which a Field reads and writes it.
typedef struct {
    double number;
    int word;
} Cell;

static Field field_for(const OwnColumn *column) {
    return column->words
               ? (Field){column->name, FIELD_WORD, MEMBER(Cell, word), column->words,
                         .optional = true}
               : (Field){column->name, FIELD_REAL, MEMBER(Cell, number), .optional = true};
}

static Cell own_cell(const Row *row, KindId kind, int figure) {
    double number = kind == row->point.kind ? own_figure(row, figure) : NAN;
    return (Cell){number, own_columns(kind)[figure].words && !isnan(number) ? (int)number : NONE};
}

static void write_own_figures(FILE *out, const Row *row) {
    for (KindId kind = 0; kind < KIND_COUNT; kind++)
        for (int i = 0; own_columns(kind)[i].name; i++) {
            Field field = field_for(&own_columns(kind)[i]);
            Cell cell = own_cell(row, kind, i);
            fputc(',', out);
            field_write(out, &field, &cell);
        }
}

void row_write(FILE *out, const Row *row) {
    fields_write_cells(out, leading_fields, row);
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        fputc(',', out);
        if (blank_keys(&row->point) & KEY_BIT(id))
            continue;
        if (is_plain_number(&row->point, id))
            fprintf(out, "%.14g", (double)point_get(&row->point, id) / column_unit(id));
        else
            csv_write_text(out, point_value(&row->point, id).text);
    }
    fputc(',', out);
    fields_write_cells(out, result_fields, row);
    write_own_figures(out, row);
    for (const Field *field = gpu_fields; field->name; field++)
        fputc(',', out);
    fputc(',', out);
    fields_write_cells(out, closing_fields, row);
    fputc('\n', out);
}

static json_t *key_to_json(const Point *point, KeyId id) {
    if (blank_keys(point) & KEY_BIT(id))
        return json_null();
    if (!is_plain_number(point, id))
        return json_text(point_value(point, id).text);
    int64_t value = point_get(point, id);
    return column_unit(id) == 1 ? json_integer(value) : json_real((double)value / column_unit(id));
}

json_t *row_to_json(const Row *row) {
    json_t *object = fields_to_json(leading_fields, row);
    for (KeyId id = 0; id < KEY_COUNT; id++)
        json_put(object, column_name(id).text, key_to_json(&row->point, id));
    fields_add_to_json(object, result_fields, row);
    for (KindId kind = 0; kind < KIND_COUNT; kind++)
        for (int i = 0; own_columns(kind)[i].name; i++) {
            Cell cell = own_cell(row, kind, i);
            fields_add_to_json(object, (Field[]){field_for(&own_columns(kind)[i]), {0}}, &cell);
        }
    for (const Field *field = gpu_fields; field->name; field++)
        json_put(object, field->name, json_null());
    fields_add_to_json(object, closing_fields, row);
    return object;
}

static bool read_key(KeyId id, const char *cell, Point *point, Error *error) {
    Steps steps;
    if (id == KEY_STEPS)
        return steps_parse(cell, &steps, error) && steps_text(&steps, point->steps, error);
    if (key_is_text(id))
        return (size_t)snprintf(point_text(point, id), keys[id].text_size, "%s", cell) <
                   keys[id].text_size ||
               FAIL(error, "the text is too long");
    int64_t value = 0;
    double number = 0;
    bool is_number = key_is_number(id) && !(keys[id].sides && (is_shape(cell) || is_formula(cell)));
    if (is_number && !parse_real(cell, &number, error))
        return false;
    if (is_number)
        value = llround(fmax(-1, fmin(1e18, number * column_unit(id))));
    bool ok = is_number ? key_in_range(id, value, error) : key_parse(id, cell, &value, error);
    point_set(point, id, value);
    return ok;
}

static bool is_whole(const Row *row) {
    if (row->number < 1 || (int)row->source == NONE || (int)row->status == NONE)
        return false;
    bool has_verdict = (int)row->verdict.limit != NONE || !kinds[row->point.kind].judged;
    return !row_has_figures(row) || (row->figures.wall.median > 0 && has_verdict);
}

static bool read_own_figures(const Csv *csv, Row *row, Error *error) {
    const OwnColumn *columns = own_columns((KindId)row->point.kind);
    row->figures.own = no_own_figures();
    for (int i = 0; columns[i].name; i++) {
        Cell cell = {NAN, NONE};
        if (!fields_read_cells(csv, (Field[]){field_for(&columns[i]), {0}}, &cell, error))
            return false;
        if (columns[i].words && cell.word == NONE && row_has_figures(row))
            return FAIL(error, "%s is empty", columns[i].name);
        row->figures.own.of[i] = cell.word == NONE ? cell.number : cell.word;
    }
    return true;
}

// `launch`, which makes a stream's controls idle, comes after them. Earlier releases gave the
// user's kernel no `start` or `cpu_time`.
static bool may_be_empty(const Point *point, KeyId id) {
    return keys[id].spelling ||
           (kinds[point->kind].needs_own_work && (id == KEY_START || id == KEY_CPU_TIME));
}

// An idle key is empty, and a key that is newer than the file has no column. Both read as defaults.
static bool read_point(const Csv *csv, Point *point, Error *error) {
    const char *kind = csv_cell(csv, keys[KEY_KIND].name);
    int index = NONE;
    if (!kind)
        return FAIL(error, "the column kind is missing; the first line must name the columns");
    if (!*kind)
        return FAIL(error, "the kind is empty, so this line is not a point; remove it");
    if (!choose_row(&kinds->name, sizeof *kinds, kind, "kind", &index, error))
        return false;
    *point = default_point((KindId)index);
    for (KeyId id = KEY_KIND + 1; id < KEY_COUNT; id++) {
        const char *cell = csv_cell(csv, column_name(id).text);
        if (!cell || (!*cell && may_be_empty(point, id)) || (blank_keys(point) & KEY_BIT(id)))
            continue;
        if (!read_key(id, cell, point, error))
            return FAIL_IN(error, "%s", column_name(id).text);
    }
    return true;
}

bool row_read(const Csv *csv, Row *row, Error *error) {
    *row = (Row){0};
    if (!read_point(csv, &row->point, error) ||
        !fields_read_cells(csv, leading_fields, row, error) ||
        !fields_read_cells(csv, result_fields, row, error) || !read_own_figures(csv, row, error) ||
        !fields_read_cells(csv, closing_fields, row, error))
        return false;
    return is_whole(row) || FAIL(error, "the point, source, status, wall_us or limit is empty");
}
