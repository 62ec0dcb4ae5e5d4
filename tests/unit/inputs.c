#include "config/inputs.h"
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
    type_store(inputs.at[0].type, inputs.at[0].number, &largest);
    type_store(inputs.at[1].type, inputs.at[1].number, &least);
    type_store(inputs.at[2].type, inputs.at[2].number, &half);
    assert_true(largest == UINT64_MAX && least == -128 && half == 0.5F);
    assert_int_equal(inputs.at[3].count, 128);
    assert_int_equal(parsed(" ").count, 0);
    assert_int_equal(parsed("uint16_t[4] 1, bool true").at[0].type->size, 2);
    assert_true(parsed("bool true").at[0].number == 1);
}

TEST(random_integers_can_index_their_own_buffer) {
    int values[100];
    int sum = 0;
    input_fill(parsed("int[100] random").at, 1, values);
    for (int i = 0; i < COUNT_OF(values); sum += values[i++])
        assert_in_range(values[i], 0, 99);
    assert_near(sum, 5000, 1000);
}

TEST(a_mistake_in_the_arguments_is_named) {
    static const char *const cases[][2] = {
        {"256", "argument 1: '256' does not start with a type"},
        {"float 0,5", "argument 2: '5' does not"},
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
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Inputs inputs;
        Error error;
        assert_false(inputs_parse(cases[i][0], &inputs, &error));
        assert_has(error.text, cases[i][1]);
    }
}
