#include "experiment/config/values.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "experiment/config/defines.h"
#include "experiment/config/inputs.h"
#include "experiment/config/libraries.h"
#include "experiment/config/shape.h"
#include "experiment/config/steps.h"

#define OR " or "
#define WORD_ENDS " ,[]{}"
enum { MOST_ARGUMENT_LISTS = 2000 }; // with those that are only part way

typedef struct {
    int64_t first, last;
    int64_t stride; // added each time, unless there is a factor
    double factor;
    int64_t unit; // PER_SM for grids that are stated so; it is added to each value
} Range;

static bool too_many(Error *error) {
    return FAIL(error, "over the limit of %d points", MOST_POINTS);
}

static bool add_number(Values *values, int64_t number, Error *error) {
    for (int i = 0; i < values->count; i++)
        if (values->numbers[i] == number)
            return true;
    if (values->count == MOST_POINTS)
        return too_many(error);
    PUSH(values->numbers, values->count, number);
    return true;
}

static bool add_text(KeyId id, Values *values, const char *text, Error *error) {
    if (strlen(text) >= keys[id].text_size)
        return FAIL(error, "over the limit of %zu characters", keys[id].text_size - 1);
    for (int i = 0; i < values->count; i++)
        if (strcmp(values->texts[i], text) == 0)
            return true;
    PUSH(values->texts, values->count, new_text("%s", text));
    return true;
}

static bool add_steps(Values *values, const char *text, Error *error) {
    Steps steps;
    char spelled[STEPS_SIZE];
    return steps_parse(text, &steps, error) && steps_text(&steps, spelled, error) &&
           add_text(KEY_STEPS, values, spelled, error);
}

static bool add_defines(Values *values, const char *text, Error *error) {
    char *lines = define_lines(text, error);
    bool ok = lines && add_text(KEY_DEFINE, values, text, error);
    free(lines);
    return ok;
}

// The word that ends the text before `end`.
static const char *word_before(const char *text, const char *end) {
    while (end > text && !strchr(WORD_ENDS, end[-1]))
        end--;
    return end;
}

// "int 4 or 8, float 1" stands for "int 4, float 1" and "int 8, float 1".
// NOLINTNEXTLINE(misc-no-recursion): the text's length bounds it
static bool add_arguments(KeyId id, Values *values, const char *text, int *tried, Error *error) {
    Inputs inputs;
    const char *next = strcasestr(text, OR);
    if (++*tried > MOST_ARGUMENT_LISTS)
        return FAIL(error, "its 'or's make too many lists of arguments; the limit is %d",
                    MOST_ARGUMENT_LISTS / 2);
    if (!next)
        return inputs_parse(text, &inputs, error) && add_text(id, values, text, error);
    const char *first = word_before(text, next);
    const char *rest = next;
    while (strncasecmp(rest, OR, strlen(OR)) == 0)
        rest += strlen(OR) + strcspn(rest + strlen(OR), WORD_ENDS);
    bool ok = true;
    for (const char *word = first; ok && word <= rest;
         word += strcspn(word, WORD_ENDS) + strlen(OR)) {
        char *chosen = new_text("%.*s%.*s%s", (int)(first - text), text,
                                (int)strcspn(word, WORD_ENDS), word, rest);
        ok = add_arguments(id, values, chosen, tried, error);
        free(chosen);
        if (word + strcspn(word, WORD_ENDS) == rest)
            break;
    }
    return ok;
}

static bool parse_stride(KeyId id, char *text, Range *range, Error *error) {
    if (tolower((unsigned char)text[0]) != 'x')
        return quantity_parse(keys[id].quantity, text, &range->stride, error) &&
               (range->stride > 0 || FAIL(error, "a range cannot go up by 0"));
    char *end = NULL;
    range->factor = strtod(text + 1, &end);
    if (*end || !(range->factor > 1) || isinf(range->factor))
        return FAIL(error, "'%.60s' is not a factor above 1, such as x2", text);
    return range->first > 0 || FAIL(error, "a range that multiplies cannot start at 0");
}

static bool parse_range(KeyId id, char *text, Range *range, Error *error) {
    char *last = strstr(text, "..");
    char *by = strcasestr(last, "by");
    *last = '\0';
    last += 2;
    if (by)
        *by = '\0';
    if (*last == '.')
        return FAIL(error, "a range has two dots, as in 1..16");
    *range = (Range){.stride = 1};
    if (!key_parse(id, trim(text), &range->first, error) ||
        !key_parse(id, trim(last), &range->last, error))
        return false;
    if (value_has_sides(range->first) || value_has_sides(range->last))
        return FAIL(error, "shapes make no range: list them, as in 8x8, 16x16");
    if (range->first >= CHUNK_GRID || range->last >= CHUNK_GRID)
        return FAIL(error, "grids that follow count make no range: list them");
    if (range->first > range->last)
        return FAIL(error, "the range runs backward: write %s..%s", key_text(id, range->last).text,
                    key_text(id, range->first).text);
    if (keys[id].per_sm && range->first <= PER_SM && range->last > PER_SM)
        return FAIL(error, "write /SM at both ends of the range, as in 1/SM..8/SM");
    range->unit = keys[id].per_sm && range->first > PER_SM ? PER_SM : 0;
    range->first -= range->unit;
    range->last -= range->unit;
    if (by)
        return parse_stride(id, trim(by + 2), range, error);
    return keys[id].quantity == QUANTITY_COUNT ||
           FAIL(error, "a range with units needs a step: add 'by x2' or 'by %s'",
                key_text(id, range->first ? range->first : range->last).text);
}

// The small excess keeps the last value when rounding leaves the quotient just short of it.
static double range_steps(const Range *range) {
    if (range->factor > 0)
        return floor(log((double)range->last / (double)range->first) / log(range->factor) + 1e-9);
    int64_t whole_strides = (range->last - range->first) / range->stride;
    return (double)whole_strides;
}

static int64_t range_value(const Range *range, int index) {
    if (range->factor > 0)
        return llround(fmin((double)range->first * pow(range->factor, index), (double)range->last));
    return range->first + index * range->stride;
}

static bool add_range(KeyId id, Values *values, char *text, Error *error) {
    Range range;
    if (!parse_range(id, text, &range, error))
        return false;
    double steps = range_steps(&range);
    if (values->count + steps >= MOST_POINTS)
        return too_many(error);
    bool ok = true;
    for (int i = 0; ok && i <= (int)steps; i++)
        ok = add_number(values, range.unit + range_value(&range, i), error);
    return ok;
}

static bool add_item(KeyId id, Values *values, char *item, Error *error) {
    if (id == KEY_DEFINE)
        return add_defines(values, item, error);
    if (!*item)
        return FAIL(error, "a value is missing");
    if (id == KEY_STEPS)
        return add_steps(values, item, error);
    if (key_is_number(id) && strstr(item, ".."))
        return add_range(id, values, item, error);
    int64_t number = 0;
    int before = values->count;
    if (!key_parse(id, item, &number, error) || !add_number(values, number, error))
        return false;
    if (values->count == before)
        values->repeated = key_text(id, number);
    return true;
}

// A comma between digits may be a decimal comma ("0,5ms") or may group thousands ("1,024").
static bool commas_are_clear(KeyId id, const char *text, Error *error) {
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        if (comma == text || !isdigit((unsigned char)comma[-1]) ||
            !isdigit((unsigned char)comma[1]))
            continue;
        if (keys[id].quantity != QUANTITY_COUNT)
            return FAIL(error,
                        "is the comma in '%.60s' a decimal comma or a list? Write a decimal point "
                        "(0.5ms), or a space after the comma (0, 5ms)",
                        text);
        if (comma[1] == '0' && isdigit((unsigned char)comma[2]))
            return FAIL(error, "is '%.60s' one number or a list? Write no thousands separator",
                        text);
    }
    return true;
}

static char *with_single_spaces(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++)
        if (!isspace((unsigned char)*from) || !isspace((unsigned char)from[1]))
            *to++ = isspace((unsigned char)*from) ? ' ' : *from;
    *to = '\0';
    return text;
}

static bool add_whole(KeyId id, Values *values, char *text, Error *error) {
    int tried = 0;
    LibrarySet libraries = 0;
    if (id == KEY_LIBRARIES && !libraries_parse(text, &libraries, error))
        return false;
    return keys[id].single || strlen(text) >= keys[id].text_size
               ? add_text(id, values, text, error)
               : add_arguments(id, values, with_single_spaces(text), &tried, error);
}

bool values_parse(KeyId id, const char *text, Values *values, Error *error) {
    *values = (Values){0};
    char *copy = new_text("%s", text);
    char *rest = unquote(copy);
    bool ok = !key_is_number(id) || commas_are_clear(id, rest, error);
    if (keys[id].whole) {
        ok = add_whole(id, values, rest, error);
        rest = NULL;
    }
    while (ok && rest)
        ok = add_item(id, values, unquote(take_item(&rest, "(", ")")), error);
    if (ok && keys[id].single && values->count > 1)
        ok = FAIL(error, "this key takes one value, not a list");
    free(copy);
    if (!ok)
        values_free(values);
    return ok;
}

void values_free(Values *values) {
    for (int i = 0; values->texts && i < values->count; i++)
        free(values->texts[i]);
    free(values->texts);
    free(values->numbers);
    *values = (Values){0};
}

void values_apply(const Values *values, int index, KeyId id, Point *point) {
    if (key_is_text(id))
        snprintf(point_text(point, id), keys[id].text_size, "%s", values->texts[index]);
    else
        point_set(point, id, values->numbers[index]);
}
