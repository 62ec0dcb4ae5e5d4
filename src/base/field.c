#include "base/field.h"

#include <math.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/json.h"
#include "base/printable.h"
#include "base/text.h"

// The member as a number, NAN when it is absent.
static double number_in(const Field *field, const void *member) {
    if (field->type == FIELD_REAL)
        return *(const double *)member;
    if (field->type == FIELD_LONG)
        return (double)*(const int64_t *)member;
    return *(const int *)member == NONE ? NAN : (double)*(const int *)member;
}

// The member as text, NULL when it is a number.
static const char *text_in(const Field *field, const void *member) {
    if (field->type == FIELD_WORD)
        return *(const int *)member == NONE
                   ? ""
                   : word_at(field->words, field->stride, *(const int *)member);
    return field->type == FIELD_TEXT ? member : NULL;
}

static bool set_number(const Field *field, void *member, double number, Error *error) {
    double largest = field->type == FIELD_INT ? INT_MAX : 1e15;
    if (fabs(number) > largest)
        return FAIL(error, "%g is too large", number);
    if (field->type == FIELD_REAL)
        *(double *)member = number;
    else if (field->type == FIELD_INT && isnan(number))
        *(int *)member = NONE;
    else if (number != floor(number) || number < 0)
        return FAIL(error, "expected a whole number, 0 or more");
    else if (field->type == FIELD_INT)
        *(int *)member = (int)number;
    else
        *(int64_t *)member = (int64_t)number;
    return true;
}

bool field_parse(const Field *field, void *record, const char *text, Error *error) {
    void *member = (char *)record + field->offset;
    if (field->filled && !*text)
        return FAIL(error, "it is empty");
    if (field->type == FIELD_TEXT) {
        int length = snprintf(member, field->size, "%s", text);
        make_printable(member);
        return (size_t)length < field->size || FAIL(error, "the text is too long");
    }
    if (field->type == FIELD_WORD) {
        *(int *)member = NONE;
        return !*text || choose_row(field->words, field->stride, text, "word", member, error);
    }
    double number = NAN;
    return (!*text || parse_real(text, &number, error)) && set_number(field, member, number, error);
}

bool parse_real(const char *text, double *value, Error *error) {
    char *end = NULL;
    *value = strtod(text, &end);
    return (end != text && !*end && isfinite(*value)) ||
           FAIL(error, "'%.60s' is not a number", text);
}

void fields_write_names(FILE *out, const Field *fields) {
    for (const Field *field = fields; field->name; field++)
        fprintf(out, "%s%s", field == fields ? "" : ",", field->name);
}

void field_write(FILE *out, const Field *field, const void *record) {
    const void *member = (const char *)record + field->offset;
    const char *text = text_in(field, member);
    if (text)
        csv_write_text(out, text);
    else if (!isnan(number_in(field, member)))
        fprintf(out, "%.*f", field->type == FIELD_REAL ? 3 : 0, number_in(field, member));
}

void fields_write_cells(FILE *out, const Field *fields, const void *record) {
    for (const Field *field = fields; field->name; field++) {
        if (field != fields)
            fputc(',', out);
        field_write(out, field, record);
    }
}

bool fields_read_cells(const Csv *csv, const Field *fields, void *record, Error *error) {
    for (const Field *field = fields; field->name; field++) {
        const char *cell = csv_cell(csv, field->name);
        if (!cell && !field->optional)
            return FAIL(error, "the column %s is missing", field->name);
        if (!field_parse(field, record, cell ? cell : "", error))
            return FAIL_IN(error, "%s", field->name);
    }
    return true;
}

#define ROW_COLUMN "row"

bool fields_save(Path path, const Field *fields, const void *items, size_t size, int count,
                 Error *error) {
    Output output;
    if (!output_open(&output, path, error))
        return false;
    fields_write_names(output.file, fields);
    fputs("," ROW_COLUMN, output.file);
    for (int i = 0; i < count; i++) {
        fputc('\n', output.file);
        fields_write_cells(output.file, fields, (const char *)items + (size_t)i * size);
        fprintf(output.file, ",%d", i + 1);
    }
    fputc('\n', output.file);
    return output_close(&output, error);
}

typedef struct {
    const Field *fields;
    char *items;
    size_t size;
    int most, count;
    int *numbers;
} Loading;

static bool load_item(const Csv *csv, void *context, Error *error) {
    Loading *loading = context;
    if (loading->count == loading->most)
        return FAIL(error, "over the limit of %d rows", loading->most);
    int row = loading->count++;
    return csv_row_number(csv, ROW_COLUMN, row, &loading->numbers[row], error) &&
           fields_read_cells(csv, loading->fields, loading->items + (size_t)row * loading->size,
                             error);
}

bool fields_load(Path path, const Field *fields, void *items, size_t size, int most, int *count,
                 Error *error) {
    Loading loading = {
        .fields = fields, .items = items, .size = size, .most = most, .numbers = NEW(int, most)};
    bool ok = csv_read(path, load_item, &loading, error);
    csv_restore_order(items, size, loading.numbers, loading.count);
    free(loading.numbers);
    *count = loading.count;
    return ok;
}

static json_t *member_to_json(const Field *field, const void *member) {
    const char *text = text_in(field, member);
    if (text)
        return *text ? json_text(text) : json_null();
    double number = number_in(field, member);
    if (isnan(number))
        return json_null();
    return field->type == FIELD_REAL ? json_real(number) : json_integer((json_int_t)number);
}

void fields_add_to_json(json_t *object, const Field *fields, const void *record) {
    for (const Field *field = fields; field->name; field++)
        json_put(object, field->name, member_to_json(field, (const char *)record + field->offset));
}

json_t *fields_to_json(const Field *fields, const void *record) {
    json_t *object = must_exist(json_object());
    fields_add_to_json(object, fields, record);
    return object;
}

json_t *fields_to_json_row(const Field *fields, const void *record) {
    json_t *row = must_exist(json_array());
    for (const Field *field = fields; field->name; field++)
        json_add(row, member_to_json(field, (const char *)record + field->offset));
    return row;
}

static bool member_from_json(const Field *field, void *record, const json_t *value, Error *error) {
    if (!value && !field->optional)
        return FAIL(error, "it is missing");
    if (!value || json_is_null(value))
        return field_parse(field, record, "", error);
    if (field->type == FIELD_TEXT || field->type == FIELD_WORD)
        return json_is_string(value) ? field_parse(field, record, json_string_value(value), error)
                                     : FAIL(error, "expected text");
    if (!json_is_number(value))
        return FAIL(error, "expected a number");
    return set_number(field, (char *)record + field->offset, json_number_value(value), error);
}

bool fields_from_json(const json_t *object, const Field *fields, void *record, Error *error) {
    for (const Field *field = fields; field->name; field++) {
        const json_t *value = json_is_array(object)
                                  ? json_array_get(object, (size_t)(field - fields))
                                  : json_object_get(object, field->name);
        if (!member_from_json(field, record, value, error))
            return FAIL_IN(error, "%s", field->name);
    }
    return true;
}
