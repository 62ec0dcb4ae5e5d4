#include "config/inputs.h"

#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "config/keys.h"
#include "kernels.h"

// A name comes before any that it starts with.
static const Type types[] = {
    {"float", 4, true, true},
    {"double", 8, true, true},
    {"unsigned long long", 8, false, false},
    {"unsigned long", 8, false, false},
    {"unsigned int", 4, false, false},
    {"unsigned short", 2, false, false},
    {"unsigned char", 1, false, false},
    {"unsigned", 4, false, false},
    {"size_t", 8, false, false},
    {"long long", 8, false, true},
    {"long", 8, false, true},
    {"int", 4, false, true},
    {"short", 2, false, true},
    {"signed char", 1, false, true},
    {"char", 1, false, true},
    {"bool", 1, false, false},
    {"int8_t", 1, false, true},
    {"int16_t", 2, false, true},
    {"int32_t", 4, false, true},
    {"int64_t", 8, false, true},
    {"uint8_t", 1, false, false},
    {"uint16_t", 2, false, false},
    {"uint32_t", 4, false, false},
    {"uint64_t", 8, false, false},
};

static const char *const fill_names[] = {"random", "index", "stream", "grid", "block", NULL};

const Type *type_at(const char *text) {
    for (const Type *type = types; type < types + COUNT_OF(types); type++) {
        size_t length = strlen(type->name);
        if (strncasecmp(text, type->name, length) == 0 && !isalnum((unsigned char)text[length]) &&
            text[length] != '_')
            return type;
    }
    return NULL;
}

// A count of elements, or a size in bytes.
static bool parse_count(char **text, Input *input, Error *error) {
    char *close = strchr(*text, ']');
    if (!close)
        return FAIL(error, "']' is missing");
    *close = '\0';
    char *inside = trim(*text + 1);
    *text = trim(close + 1);
    bool in_bytes = strpbrk(inside, "bB") != NULL;
    if (!quantity_parse(in_bytes ? QUANTITY_SIZE : QUANTITY_COUNT, inside, &input->count, error))
        return false;
    input->count /= in_bytes ? input->type->size : 1;
    return (input->count > 0 && input->count <= keys[KEY_BYTES].most / input->type->size) ||
           FAIL(error, "a buffer holds from one element to %s",
                about_size(keys[KEY_BYTES].most).text);
}

static bool type_holds(const Type *type, long double number) {
    if (type->is_float)
        return fabsl(number) <= (type->size == sizeof(float) ? FLT_MAX : DBL_MAX);
    long double beyond = ldexpl(1, 8 * type->size - type->is_signed);
    return number == floorl(number) && number < beyond && number >= (type->is_signed ? -beyond : 0);
}

static bool parse_fill(const char *text, Input *input, Error *error) {
    bool is_buffer = input->count > 0;
    int word = find_word(fill_names, text);
    input->fill = word == NONE ? FILL_NUMBER : (Fill)word;
    if ((word != NONE && (word <= FILL_INDEX) == is_buffer) || (is_buffer && !*text))
        return true;
    int truth = find_word((const char *const[]){"false", "true", NULL}, text);
    text = truth == NONE ? text : truth ? "1" : "0";
    char *end = NULL;
    input->number = strtold(text, &end);
    if (end == text || (*end && !(input->type->is_float && strcasecmp(end, "f") == 0)))
        return FAIL(error, "expected %s, not '%.40s'",
                    is_buffer ? "a fill (a number, random or index)"
                              : "a value (a number, stream, grid or block)",
                    text);
    return type_holds(input->type, input->number) ||
           FAIL(error, "%s cannot hold %.40s", input->type->name, text);
}

static bool parse_input(char *text, Input *input, Error *error) {
    *input = (Input){.type = type_at(text)};
    if (!input->type)
        return FAIL(
            error,
            "'%.40s' does not start with a type: float, double or one of C's integers. Write a "
            "scalar as 'int 256', and a buffer as 'float[4096] random'. For a pointer to float4, "
            "half or a struct, give a buffer of such a type, by size: 'float[1MiB]'",
            text);
    text = trim(text + strlen(input->type->name));
    return (*text != '[' || parse_count(&text, input, error)) && parse_fill(text, input, error);
}

bool inputs_parse(const char *text, Inputs *inputs, Error *error) {
    char *copy = new_text("%s", text);
    bool ok = true;
    inputs->count = 0;
    for (char *rest = *trim(copy) ? copy : NULL; ok && rest; inputs->count++)
        ok = inputs->count == MOST_INPUTS
                 ? FAIL(error, "over the limit of %d arguments", MOST_INPUTS)
                 : parse_input(trim(strsep(&rest, ",")), &inputs->at[inputs->count], error) ||
                       FAIL_IN(error, "argument %d", inputs->count + 1);
    free(copy);
    return ok;
}

Inputs point_inputs(const Point *point) {
    Inputs inputs;
    Error error;
    bool parsed = inputs_parse(point->own.arguments, &inputs, &error);
    assert(parsed && "a point holds only arguments that were checked");
    (void)parsed;
    return inputs;
}

// CUDA's hosts are little-endian, so an integer's first bytes are its narrower self.
void type_store(const Type *type, long double number, void *place) {
    if (!type->is_float)
        memcpy(place, &(uint64_t){number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number},
               (size_t)type->size);
    else if (type->size == sizeof(float))
        memcpy(place, &(float){(float)number}, sizeof(float));
    else
        memcpy(place, &(double){(double)number}, sizeof(double));
}

// Random floats are from 0 to 1. Random integers are below the count, so they can serve as indices.
void input_fill(const Input *input, uint32_t seed, void *buffer) {
    for (int64_t i = 0; i < input->count; i++) {
        uint32_t noise = scramble(first_value(seed, (uint32_t)i));
        long double random =
            input->type->is_float ? (noise >> 8) / 0x1p24L : (long double)(noise % input->count);
        long double number = input->fill == FILL_RANDOM  ? random
                             : input->fill == FILL_INDEX ? (long double)i
                                                         : input->number;
        type_store(input->type, number, (char *)buffer + i * input->type->size);
    }
}
