#include "experiment/config/inputs.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "experiment/config/keys.h"
#include "kernels.h"

#define HOW_TO_SWEEP "A sweep is written 'int 4 or 8', or 'float[4 or 8]'"

static const char *const fill_names[] = {"random", "index", "stream", "grid", "block", NULL};

// A count of elements, or a size in bytes.
static bool parse_count(char **text, Input *input, Error *error) {
    char *close = strchr(*text, ']');
    if (!close)
        return FAIL(error, "']' is missing");
    *close = '\0';
    char *inside = trim(*text + 1);
    *text = trim(close + 1);
    if (strpbrk(inside, "*<"))
        return FAIL(error, "write '%.40s' as one number, or as a size such as 4MiB", inside);
    bool in_bytes = strpbrk(inside, "bB") != NULL;
    if (!quantity_parse(in_bytes ? QUANTITY_SIZE : QUANTITY_COUNT, inside, &input->count, error))
        return false;
    input->count /= in_bytes ? input->type->size : 1;
    return (input->count > 0 && input->count <= keys[KEY_BYTES].most / input->type->size) ||
           FAIL(error, "a buffer holds from one element to %s",
                about_size(keys[KEY_BYTES].most).text);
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
    if (end == text || (*end && !(input->type->digits && strcasecmp(end, "f") == 0)))
        return FAIL(error, "expected %s, not '%.40s'. " HOW_TO_SWEEP,
                    is_buffer ? "a fill (a number, random or index)"
                              : "a value (a number, stream, grid or block)",
                    text);
    return type_holds(input->type, input->number) ||
           FAIL(error, "%s cannot hold %.40s", input->type->name, text);
}

static bool parse_input(char *text, Input *input, Error *error) {
    if (find_word((const char *const[]){"null", "nullptr", NULL}, text) != NONE) {
        *input = (Input){type_at("uint64_t"), .fill = FILL_NUMBER, .is_null = true};
        return true;
    }
    text += strncmp(text, "const ", strlen("const ")) == 0 ? strlen("const ") : 0;
    *input = (Input){.type = type_at(text)};
    if (!input->type && isdigit((unsigned char)*text))
        return FAIL(error, "'%.40s' needs a type, as in 'int 256'. " HOW_TO_SWEEP, text);
    if (!input->type)
        return FAIL(error,
                    "'%.40s' does not start with a type: float, double, half, bfloat16 or one of "
                    "C's integers. Write a "
                    "scalar as 'int 256', a buffer as 'float[4096] random', and a struct as '{int "
                    "4, float 0.5}'. For a pointer to "
                    "float4 or a struct, give a buffer of any type, by size: 'float[1MiB]'",
                    text);
    text = trim(text + strlen(input->type->name));
    return (*text != '[' || parse_count(&text, input, error)) && parse_fill(text, input, error);
}

char *take_argument(char **rest) {
    char *item = *rest;
    char *end = item;
    for (int depth = 0; *end && (depth > 0 || *end != ','); end++)
        depth += (*end == '{') - (*end == '}');
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return trim(item);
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
        if (!parse_value(take_argument(&rest), inputs, &member, error))
            return false;
        int offset = roundup(layout->size, member.alignment);
        for (int i = first; i < inputs->value_count; i++)
            inputs->values[i].offset += offset;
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
        ok = parse_argument(take_argument(&rest), inputs, error);
    free(copy);
    return ok;
}

const Input *inputs_buffer(const Inputs *inputs, int64_t number) {
    if (number > inputs->count || inputs->at[number - 1].is_struct)
        return NULL;
    const Input *input = &inputs->values[inputs->at[number - 1].first];
    return input->count > 0 ? input : NULL;
}

Inputs inputs_of(const OwnKernel *kernel) {
    Inputs inputs;
    Error error;
    bool parsed = inputs_parse(kernel->arguments, &inputs, &error);
    assert(parsed && "a point holds only arguments that were checked");
    (void)parsed;
    return inputs;
}

// Random floats are from 0 to 1. Random integers are below the count, so they can serve as indices.
void input_fill(const Input *input, uint32_t seed, void *buffer) {
    for (int64_t i = 0; i < input->count; i++) {
        uint32_t noise = scramble(first_value(seed, (uint32_t)i));
        long double random =
            input->type->digits ? (noise >> 8) / 0x1p24L : (long double)(noise % input->count);
        long double number = input->fill == FILL_RANDOM  ? random
                             : input->fill == FILL_INDEX ? (long double)i
                                                         : input->number;
        type_store(input->type, number, (char *)buffer + i * input->type->size);
    }
}
