#include "experiment/config/inputs.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/parallel.h"
#include "kernels.h"

#define HOW_TO_SWEEP "A sweep is written 'int 4 or 8', or 'float[4 or 8]'"

static const char *const fill_names[] = {"random", "index", "stream", "grid", "block", NULL};
static const char *const direction_names[] = {"", "in", "out", "inout", NULL};

// A count of elements, or a size in bytes.
static bool parse_count(char **text, Input *input, Error *error) {
    char *close = strchr(*text, ']');
    if (!close)
        return FAIL(error, "']' is missing");
    *close = '\0';
    char *inside = trim(*text + 1);
    *text = trim(close + 1);
    if (is_formula(inside)) {
        input->count = 1;
        return formula_parse(inside, &input->formula, error) &&
               (input->formula.of != OF_OFFSET ||
                FAIL(error, "a buffer's size can follow count or items, but not offset"));
    }
    if (strpbrk(inside, "*<") || isalpha((unsigned char)*inside))
        return FAIL(error,
                    "write '%.40s' as one number, or as a size such as 4MiB. In a pipeline it can "
                    "follow count, as in 3*count",
                    inside);
    bool in_bytes = strpbrk(inside, "bB") != NULL;
    if (!quantity_parse(in_bytes ? QUANTITY_SIZE : QUANTITY_COUNT, inside, &input->count, error))
        return false;
    input->count /= in_bytes ? input->type->size : 1;
    return (input->count > 0 && input->count <= LARGEST_BUFFER / input->type->size) ||
           FAIL(error, "a buffer holds from one element to %s", about_size(LARGEST_BUFFER).text);
}

static bool parse_fill(const char *text, Input *input, Error *error) {
    bool is_buffer = input->count > 0;
    int word = find_word(fill_names, text);
    input->fill = word == NONE ? FILL_NUMBER : (Fill)word;
    bool fills_a_buffer = word == FILL_RANDOM || word == FILL_INDEX || !*text;
    bool fills_a_scalar = word == FILL_STREAM || word == FILL_GRID || word == FILL_BLOCK;
    if (is_buffer ? fills_a_buffer : fills_a_scalar)
        return true;
    if (!is_buffer && is_formula(text))
        return formula_parse(text, &input->formula, error);
    int truth = find_word((const char *const[]){"false", "true", NULL}, text);
    if (truth != NONE)
        text = truth ? "1" : "0";
    char *end = NULL;
    input->number = strtold(text, &end);
    if (end == text || (*end && !(input->type->digits && strcasecmp(end, "f") == 0)))
        return FAIL(error, "expected %s, not '%.40s'. " HOW_TO_SWEEP,
                    is_buffer ? "a fill (a number, random or index)"
                              : "a value (a number, stream, grid, block, count or offset)",
                    text);
    return type_holds(input->type, input->number) ||
           FAIL(error, "%s cannot hold %.40s", input->type->name, text);
}

// Moves past the word, if the text starts with one.
static Direction take_direction(char **text) {
    size_t length = strcspn(*text, " ");
    int direction = find_word(direction_names, label("%.*s", (int)length, *text).text);
    if (direction <= DIRECTION_NONE)
        return DIRECTION_NONE;
    *text = trim(*text + length);
    return (Direction)direction;
}

static bool direction_suits(const Input *input, Error *error) {
    return input->direction == DIRECTION_NONE || input_is_cut(input) ||
           FAIL(error,
                "'%s' is for a pipeline, and needs a buffer whose size follows count, as in '%s "
                "float[count]'. Any other "
                "buffer stays on the device, and every chunk is given all of it",
                direction_names[input->direction], direction_names[input->direction]);
}

static bool parse_input(char *text, Input *input, Error *error) {
    if (find_word((const char *const[]){"null", "nullptr", NULL}, text) != NONE) {
        *input = (Input){type_at("uint64_t"), .fill = FILL_NUMBER, .is_null = true};
        return true;
    }
    Direction direction = take_direction(&text);
    text += starts_with(text, "const ") ? strlen("const ") : 0;
    *input = (Input){.type = type_at(text), .direction = direction};
    if (!input->type && isdigit((unsigned char)*text))
        return FAIL(error, "'%.40s' needs a type, as in 'int 256'. " HOW_TO_SWEEP, text);
    if (!input->type)
        return FAIL(error,
                    "'%.40s' does not start with a type: float, double, half, bfloat16 or one of "
                    "C's integers. Write a "
                    "scalar as 'int 256', a buffer as 'float[4096] random', and a struct as '{int "
                    "4, float 0.5}'. For a pointer to "
                    "float4 or a struct, give a buffer of any type, by size: 'float[1MiB]', or in "
                    "a pipeline 'float[4*count]'",
                    text);
    text = trim(text + strlen(input->type->name));
    return (*text != '[' || parse_count(&text, input, error)) && parse_fill(text, input, error) &&
           direction_suits(input, error);
}

typedef struct {
    int size, alignment;
} Layout;

static bool parse_value(char *text, Inputs *inputs, Layout *layout, Error *error);

// As C lays one out: each member at a multiple of its alignment, and the end likewise.
// NOLINTNEXTLINE(misc-no-recursion): the text's length bounds it
static bool parse_struct(char *text, Inputs *inputs, Layout *layout, Error *error) {
    if (text[strlen(text) - 1] != '}')
        return FAIL(error, "a struct must end with '}'");
    text[strlen(text) - 1] = '\0';
    *layout = (Layout){0, 1};
    for (char *rest = text + 1; rest;) {
        Layout member;
        int first = inputs->value_count;
        if (!parse_value(take_item(&rest, "{", "}"), inputs, &member, error))
            return false;
        int offset = roundup(layout->size, member.alignment);
        for (int i = first; i < inputs->value_count; i++) {
            if (inputs->values[i].direction != DIRECTION_NONE)
                return FAIL(error, "a pipeline cannot move a buffer that is a struct's member");
            inputs->values[i].offset += offset;
        }
        *layout = (Layout){offset + member.size, MAX(layout->alignment, member.alignment)};
    }
    layout->size = roundup(layout->size, layout->alignment);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the text's length bounds it
static bool parse_value(char *text, Inputs *inputs, Layout *layout, Error *error) {
    if (*text == '{')
        return parse_struct(text, inputs, layout, error);
    if (inputs->value_count == MOST_INPUTS)
        return FAIL(error, "over the limit of %d arguments and members", MOST_INPUTS);
    Input *input = &inputs->values[inputs->value_count++];
    if (!parse_input(text, input, error))
        return false;
    input->argument = inputs->count;
    layout->size = layout->alignment = input->count > 0 ? (int)sizeof(void *) : input->type->size;
    return true;
}

static bool parse_argument(char *text, Inputs *inputs, Error *error) {
    Argument argument = {inputs->value_count, .is_struct = *text == '{'};
    Layout layout;
    if (!parse_value(text, inputs, &layout, error))
        return FAIL_IN(error, "argument %d", inputs->count + 1);
    argument.size = layout.size;
    inputs->at[inputs->count++] = argument;
    return true;
}

bool inputs_parse(const char *text, Inputs *inputs, Error *error) {
    if (strlen(text) >= TEXT_SIZE)
        return FAIL(error, "over the limit of %d characters", TEXT_SIZE - 1);
    char *copy = new_text("%s", text);
    bool ok = true;
    inputs->count = inputs->value_count = 0;
    for (char *rest = *trim(copy) ? copy : NULL; ok && rest;)
        ok = parse_argument(take_item(&rest, "{", "}"), inputs, error);
    free(copy);
    return ok;
}

const Input *inputs_buffer(const Inputs *inputs, int64_t number) {
    if (number > inputs->count || inputs->at[number - 1].is_struct)
        return NULL;
    const Input *input = &inputs->values[inputs->at[number - 1].first];
    return input->count > 0 ? input : NULL;
}

// A results folder may hold any text.
Inputs inputs_of(const Point *point, KernelId kernel) {
    Inputs inputs;
    Error error;
    if (!inputs_parse(point_kernel(point, kernel)->arguments, &inputs, &error))
        inputs.count = inputs.value_count = 0;
    for (Input *input = inputs.values; input < inputs.values + inputs.value_count; input++)
        if (input->count > 0 && input->formula.of != OF_NOTHING)
            input->count =
                MIN(LARGEST_BUFFER / input->type->size,
                    formula_value(input->formula, point->items, formula_block(&point->work)));
    return inputs;
}

// Random floats are from 0 to 1. Random integers are below the count, so they can serve as indices.
static long double element_of(const Input *input, uint32_t seed, int64_t index) {
    if (input->fill != FILL_RANDOM)
        return input->fill == FILL_INDEX ? (long double)index : input->number;
    uint32_t noise = scramble(first_value(seed, (uint32_t)index));
    return input->type->digits ? (noise >> 8) * 0x1p-24L : (long double)(noise % input->count);
}

typedef struct {
    const Input *input;
    uint32_t seed;
    char *bytes;
} Filling;

enum { FILLED_AT_ONCE = 1 << 18 }; // elements

static void fill_part(void *context, int part) {
    const Filling *filling = context;
    const Input *input = filling->input;
    int64_t first = (int64_t)part * FILLED_AT_ONCE;
    for (int64_t i = first; i < MIN(input->count, first + FILLED_AT_ONCE); i++)
        type_store(input->type, element_of(input, filling->seed, i),
                   filling->bytes + i * input->type->size);
}

void input_fill(const Input *input, uint32_t seed, void *buffer) {
    in_parallel((int)howmany(input->count, FILLED_AT_ONCE), fill_part,
                &(Filling){input, seed, buffer});
}