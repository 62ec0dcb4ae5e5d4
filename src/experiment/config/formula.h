// An amount that follows a pipeline's chunk, such as "3*count" or "count/block".
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "plan/work.h"

#define MOST_ITEMS (INT64_C(1) << 36)

typedef enum { OF_NOTHING, OF_COUNT, OF_OFFSET, OF_ITEMS } Term;

// Its term times `times`, over `over` and perhaps the block, is rounded up and then multiplied by
// `each`.
typedef struct {
    Term of;
    int64_t times, over;
    bool over_block;
    int64_t each;
} Formula;

// Whether the text is meant as one.
bool is_formula(const char *text);
bool formula_parse(const char *text, Formula *formula, Error *error);
Label formula_text(Formula formula);

static inline int64_t formula_divisor(Formula formula, int64_t block) {
    return formula.over * (formula.over_block ? block : 1);
}

// With its term at `amount`.
int64_t formula_value(Formula formula, int64_t amount, int64_t block);

// A grid of "count/block", or of "120 x count/block" with its rows following the chunk. It is held
// as one value of its key, which is above all others.
typedef struct {
    Formula formula;
    int64_t across; // the first side of a grid that has two; or 0
} ChunkGrid;

#define CHUNK_GRID (INT64_C(1) << 62)

bool chunk_grid_parse(const char *text, int64_t *value, Error *error);
ChunkGrid chunk_grid_of(int64_t value);
Label chunk_grid_text(int64_t value);

// What `block` means in every formula: the block's threads, or with a grid of two sides its rows.
int64_t formula_block(const Work *launch);
