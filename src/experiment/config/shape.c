#include "experiment/config/shape.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TIMES "\u00d7"
enum { COUNT_BITS = 31, SIDE_BITS = 16, LONGEST_SIDE = (1 << SIDE_BITS) - 1 };

int64_t shape_value(int64_t count, Sides sides) {
    int64_t both = (int64_t)sides.z << SIDE_BITS | sides.y;
    return both ? -(both << COUNT_BITS | count) : count;
}

int64_t shape_count(int64_t value) {
    return value_has_sides(value) ? -value & INT32_MAX : value;
}

Sides shape_sides(int64_t value) {
    int64_t both = value_has_sides(value) ? -value >> COUNT_BITS : 0;
    return (Sides){(int32_t)(both & LONGEST_SIDE), (int32_t)(both >> SIDE_BITS)};
}

// Of the sign between two sides, if one starts here.
static size_t sign_length(const char *text) {
    if (starts_with(text, TIMES))
        return strlen(TIMES);
    return *text && strchr("xX*", *text) ? 1 : 0;
}

bool is_shape(const char *text) {
    return isdigit((unsigned char)*text) && sign_length(text + strspn(text, "0123456789 \t")) > 0;
}

bool is_misspelled_shape(const char *text) {
    const char *after = text + strspn(text, "0123456789");
    return strpbrk(text, "({[") || (*after == ' ' && isdigit((unsigned char)after[1]));
}

static bool parse_sides(const char *text, int64_t sides[3]) {
    for (int i = 0; i < 3; i++) {
        char *end = NULL;
        text += strspn(text, " \t");
        if (!isdigit((unsigned char)*text))
            return false;
        sides[i] = strtoll(text, &end, 10);
        text = end + strspn(end, " \t");
        if (sign_length(text) == 0)
            return !*text;
        text += sign_length(text);
    }
    return false;
}

bool shape_parse(const char *text, int64_t most, int64_t *value, Error *error) {
    int64_t sides[] = {1, 1, 1};
    if (!parse_sides(text, sides))
        return FAIL(
            error, "'%.60s' is not a shape: write two or three counts, as in 16x16 or 8x8x4", text);
    double count = (double)sides[0] * (double)sides[1] * (double)sides[2];
    if (count == 0)
        return FAIL(error, "%.60s has a side of 0", text);
    if (sides[1] > LONGEST_SIDE || sides[2] > LONGEST_SIDE)
        return FAIL(error, "%.60s: only the first side can be over %d", text, LONGEST_SIDE);
    if (count > (double)most)
        return FAIL(error, "%.60s comes to %.0f, over the limit of %ld", text, count, (long)most);
    bool is_flat = sides[1] == 1 && sides[2] == 1;
    *value = shape_value((int64_t)count,
                         is_flat ? (Sides){0} : (Sides){(int32_t)sides[1], (int32_t)sides[2]});
    return true;
}

Label shape_text(int64_t value) {
    Extent extent = extent_of(shape_count(value), shape_sides(value));
    return extent.z > 1   ? label("%ux%ux%u", extent.x, extent.y, extent.z)
           : extent.y > 1 ? label("%ux%u", extent.x, extent.y)
                          : label("%u", extent.x);
}
