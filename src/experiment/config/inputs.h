// The arguments of the user's kernel: "float[4096] random, int 4096".
#pragma once

#include "base/error.h"
#include "experiment/config/point.h"
#include "experiment/config/types.h"

enum { MOST_INPUTS = 64, MOST_ALIGNMENT = 128 };

typedef enum {
    FILL_RANDOM,
    FILL_INDEX, // for buffers
    FILL_STREAM,
    FILL_GRID,
    FILL_BLOCK, // for scalars
    FILL_NUMBER,
} Fill;

// A scalar or a buffer, which is an argument or a member of one.
typedef struct {
    const Type *type;
    int64_t count; // of a buffer's elements; 0 for a scalar
    Fill fill;
    long double number;   // it holds any 64-bit integer
    bool is_null;         // a pointer, kept as the number 0
    int argument, offset; // where it goes
} Input;

typedef struct {
    int first; // of its values
    int size;
    bool is_struct;
} Argument;

typedef struct {
    Argument at[MOST_INPUTS];
    Input values[MOST_INPUTS];
    int count, value_count;
} Inputs;

bool inputs_parse(const char *text, Inputs *inputs, Error *error);
Inputs inputs_of(const OwnKernel *kernel);
// Cuts the next argument off a list of them. `rest` becomes NULL after the last.
char *take_argument(char **rest);
// The argument of this number, counted from 1, if it is a buffer; or NULL.
const Input *inputs_buffer(const Inputs *inputs, int64_t number);

static inline int64_t input_bytes(const Input *input) {
    return input->count * input->type->size;
}

// A buffer's contents, which only the seed changes.
void input_fill(const Input *input, uint32_t seed, void *buffer);
