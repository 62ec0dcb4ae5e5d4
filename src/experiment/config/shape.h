// A grid, block or cluster of two or three dimensions, such as "16x16", as one value of its key.
// That value is negative, which keeps it apart from a plain count.
#pragma once

#include "base/text.h"
#include "plan/work.h"

// A plain count if the sides are 0.
int64_t shape_value(int64_t count, Sides sides);
int64_t shape_count(int64_t value);
Sides shape_sides(int64_t value);

static inline bool value_has_sides(int64_t value) {
    return value < 0;
}

// Whether the text is meant as a shape.
bool is_shape(const char *text);
// As in dim3(16, 16), {16, 16} or 16 16.
bool is_misspelled_shape(const char *text);
// `most` bounds the count. "16x1" is the plain count 16.
bool shape_parse(const char *text, int64_t most, int64_t *value, Error *error);
Label shape_text(int64_t value);
