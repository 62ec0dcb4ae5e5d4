#include "experiment/config/inputs.h"
#include "experiment/config/defines.h"
#include "experiment/config/values.h"
#include "support/testing.h"

static Inputs parsed(const char *text) {
    Inputs inputs;
    Error error;
    assert_ok(inputs_parse(text, &inputs, &error), error);
    return inputs;
}

TEST(arguments_keep_their_exact_values) {
    Inputs inputs = parsed(
        " Unsigned long long 18446744073709551615,char -128 , float 0.5f, double [ 1KiB ] 3");
    uint64_t largest = 0;
    signed char least = 0;
    float half = 0;
    type_store(inputs.values[0].type, inputs.values[0].number, &largest);
    type_store(inputs.values[1].type, inputs.values[1].number, &least);
    type_store(inputs.values[2].type, inputs.values[2].number, &half);
    assert_true(largest == UINT64_MAX && least == -128 && half == 0.5F);
    assert_int_equal(inputs.values[3].count, 128);
    assert_int_equal(parsed(" ").count, 0);
    assert_int_equal(parsed("uint16_t[4] 1, bool true").values[0].type->size, 2);
    assert_true(parsed("bool true").values[0].number == 1);
}

TEST(random_integers_can_index_their_own_buffer) {
    int values[100];
    int sum = 0;
    input_fill(parsed("int[100] random").values, 1, values);
    for (int i = 0; i < COUNT_OF(values); sum += values[i++])
        assert_in_range(values[i], 0, 99);
    assert_near(sum, 5000, 1000);
}

TEST(a_mistake_in_the_arguments_is_named) {
    static const char *const cases[][2] = {
        {"256", "argument 1: '256' needs a type"},
        {"float 0,5", "argument 2: '5' needs a type"},
        {"int", "expected a value"},
        {"int 1.5", "int cannot hold 1.5"},
        {"char 128", "char cannot hold 128"},
        {"unsigned -1", "cannot hold -1"},
        {"float nan", "cannot hold nan"},
        {"int random", "expected a value"},
        {"int[4] stream", "expected a fill"},
        {"int[0]", "from one element"},
        {"int[1e17]", "to 64 GiB"},
        {"int[4", "']' is missing"},
        {"half 65536", "half cannot hold 65536"},
        {"int 1, {int 4, float 0.5", "argument 2: a struct must end with '}'"},
        {"{}", "does not start with a type"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Inputs inputs;
        Error error;
        assert_false(inputs_parse(cases[i][0], &inputs, &error));
        assert_has(error.text, cases[i][1]);
    }
}

static unsigned bits_of(const char *type, long double number) {
    uint16_t bits = 0;
    type_store(type_at(type), number, &bits);
    return bits;
}

TEST(a_short_float_gets_the_nearest_value) {
    assert_int_equal(bits_of("half", 1), 0x3C00);
    assert_int_equal(bits_of("half", -2.5), 0xC100);
    assert_int_equal(bits_of("half", 65504), 0x7BFF);
    assert_int_equal(bits_of("half", 70000), 0x7C00);
    assert_int_equal(bits_of("half", 0x1p-24), 1);
    assert_int_equal(bits_of("half", 0), 0);
    assert_int_equal(bits_of("half", 2049), bits_of("half", 2048));
    assert_int_equal(bits_of("half", 1.9999), 0x4000);
    // A bfloat16 is the upper half of a float.
    for (uint32_t bits = 0; bits < 0x7F80; bits++) {
        float number = 0;
        memcpy(&number, &(uint32_t){bits << 16 | 0x7FFF}, sizeof number);
        assert_int_equal(bits_of("bfloat16", number), bits);
    }
}

TEST(a_struct_is_laid_out_as_c_does) {
    typedef struct {
        char flag;
        double rate;
        struct {
            char letter;
            int count;
        } inner;
        short last;
        float *values;
        bool tail;
    } Nested;
    Inputs inputs = parsed("int 1, {char 1, double 2, {char 3, int 4}, short 5, float[9], bool 1}");
    const size_t offsets[] = {0,
                              offsetof(Nested, flag),
                              offsetof(Nested, rate),
                              offsetof(Nested, inner.letter),
                              offsetof(Nested, inner.count),
                              offsetof(Nested, last),
                              offsetof(Nested, values),
                              offsetof(Nested, tail)};
    assert_int_equal(inputs.count, 2);
    assert_int_equal(inputs.value_count, COUNT_OF(offsets));
    assert_int_equal(inputs.at[1].size, sizeof(Nested));
    for (int i = 0; i < inputs.value_count; i++) {
        assert_int_equal(inputs.values[i].offset, offsets[i]);
        assert_int_equal(inputs.values[i].argument, i > 0);
    }
}

// The values with " | " between, or the error.
static Description swept(KeyId id, const char *text) {
    Values values;
    Error error;
    Description all = {""};
    if (!values_parse(id, text, &values, &error))
        SET_TEXT(all.text, "%s", error.text);
    for (int i = 0; i < values.count; i++)
        APPEND(all.text, "%s%s", i ? " | " : "",
               values.texts ? values.texts[i] : key_text(id, values.numbers[i]).text);
    values_free(&values);
    return all;
}

TEST(or_sweeps_an_argument) {
    assert_string_equal(swept(KEY_ARGUMENTS, "int 4  OR\t8 or 4").text, "int 4 | int 8");
    assert_string_equal(
        swept(KEY_ARGUMENTS, "int[1 or 2], {float 0.5 or 1}").text,
        "int[1], {float 0.5} | int[1], {float 1} | int[2], {float 0.5} | int[2], {float 1}");
    assert_has(swept(KEY_ARGUMENTS, "int 4 or").text, "not '4 or'");
    assert_has(swept(KEY_ARGUMENTS, "int 4 or , int 1").text, "expected a value");
    assert_has(swept(KEY_ARGUMENTS, "int 4 or 0.5").text, "int cannot hold 0.5");
    char many[TEXT_SIZE] = "int 1";
    for (int i = 0; i < 30; i++)
        APPEND(many, ", int 1 or 2");
    assert_has(swept(KEY_ARGUMENTS, many).text, "too many lists");
}

TEST(a_shape_keeps_its_sides) {
    assert_string_equal(
        swept(KEY_GRID, "16x16, 16 X 8x2, 4\u00d74, 256, 7x1x1, 1x65535, 1x1x65535").text,
        "16x16 | 16x8x2 | 4x4 | 256 | 7 | 1x65535 | 1x1x65535");
    assert_string_equal(swept(KEY_GRID, "1..4 by x2").text, "1 | 2 | 4");
    static const char *const cases[][2] = {{"16x", "not a shape"},
                                           {"1x2x3x4", "not a shape"},
                                           {"dim3(16, 16)", "as in 16x16"},
                                           {"0x10", "a side of 0"},
                                           {"1x65536", "only the first side"},
                                           {"65536x32768", "over the limit"},
                                           {"99999999999999999999x2", "over the limit"},
                                           {"2x2..4x4", "no range"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_has(swept(KEY_GRID, cases[i][0]).text, cases[i][1]);
}

TEST(macros_become_lines_of_source) {
    Error error;
    char *lines = define_lines("A=1 -DFAST T=unsigned int B = (1 + 2) C=$(id) E= D=`id`", &error);
    assert_string_equal(lines, "#define A 1\n#define FAST 1\n#define T unsigned int\n#define B (1 "
                               "+ 2)\n#define C $(id)\n#define E \n#define D `id`\n");
    free(lines);
    assert_string_equal(swept(KEY_DEFINE, "A=1 B=2, A=(2, 3)").text, "A=1 B=2 | A=(2, 3)");
    assert_has(swept(KEY_DEFINE, "A=1 + 2").text, "needs parentheses");
    assert_has(swept(KEY_DEFINE, "A=1\n#include <x>").text, "line end");
}
