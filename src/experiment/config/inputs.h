// The arguments of the user's kernel: "float[4096] random, int 4096".
#pragma once

#include "base/error.h"
#include "base/units.h"
#include "experiment/config/formula.h"
#include "experiment/config/point.h"
#include "experiment/config/types.h"

enum { MOST_INPUTS = 64, MOST_ALIGNMENT = 128 };
#define LARGEST_BUFFER (64 * GIB)

typedef enum {
    FILL_RANDOM,
    FILL_INDEX, // for buffers
    FILL_STREAM,
    FILL_GRID,
    FILL_BLOCK, // for scalars
    FILL_NUMBER,
} Fill;

// Which ways a pipeline moves a buffer. With none, it stays on the device.
typedef enum { DIRECTION_NONE, DIRECTION_IN, DIRECTION_OUT, DIRECTION_BOTH } Direction;

// A scalar or a buffer, which is an argument or a member of one.
typedef struct {
    const Type *type;
    int64_t count; // of a buffer's elements; 0 for a scalar
    Fill fill;
    long double number;   // it holds any 64-bit integer
    bool is_null;         // a pointer, kept as the number 0
    int argument, offset; // where it goes
    Formula formula;      // in a pipeline, for a buffer's count or a scalar's value
    Direction direction;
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

// A buffer whose size is a formula has one element until a point gives it its items.
bool inputs_parse(const char *text, Inputs *inputs, Error *error);
// Each buffer has the count that all the point's items need. None, if the text is not understood.
Inputs inputs_of(const Point *point, KernelId kernel);
// The argument of this number, counted from 1, if it is a buffer; or NULL.
const Input *inputs_buffer(const Inputs *inputs, int64_t number);

static inline int64_t input_bytes(const Input *input) {
    return input->count * input->type->size;
}

// A buffer of which each chunk has its own part.
static inline bool input_is_cut(const Input *input) {
    return input->count > 0 && input->formula.of == OF_COUNT;
}

// A buffer's contents, which only the seed changes.
void input_fill(const Input *input, uint32_t seed, void *buffer);
