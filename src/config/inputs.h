// The arguments of the user's kernel: "float[4096] random, int 4096".
#pragma once

#include "base/error.h"
#include "config/point.h"

enum { MOST_INPUTS = 64 };

typedef struct {
    const char *name;
    int size;
    bool is_float, is_signed;
} Type;

typedef enum {
    FILL_RANDOM,
    FILL_INDEX, // for buffers
    FILL_STREAM,
    FILL_GRID,
    FILL_BLOCK, // for scalars
    FILL_NUMBER,
} Fill;

typedef struct {
    const Type *type;
    int64_t count; // of a buffer's elements; 0 for a scalar
    Fill fill;
    long double number; // it holds any 64-bit integer
} Input;

typedef struct {
    Input at[MOST_INPUTS];
    int count;
} Inputs;

bool inputs_parse(const char *text, Inputs *inputs, Error *error);
Inputs point_inputs(const Point *point);
// The type whose name starts `text`, or NULL.
const Type *type_at(const char *text);
void type_store(const Type *type, long double number, void *place);
// A buffer's contents, which only the seed changes.
void input_fill(const Input *input, uint32_t seed, void *buffer);
