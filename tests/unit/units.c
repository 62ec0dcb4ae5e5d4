#include "base/units.h"
#include "support/testing.h"

static int64_t parsed(Quantity quantity, const char *text) {
    Error error;
    int64_t value = 0;
    assert_ok(quantity_parse(quantity, text, &value, &error), error);
    return value;
}

TEST(a_time_means_the_same_however_it_is_spelled) {
    const char *spellings[] = {"1ms",   "1 ms",        "1MS",          "0.001s",
                               "1e3us", "1000\u00b5s", "1000 \u03bcs", "1000000ns"};
    for (int i = 0; i < COUNT_OF(spellings); i++)
        assert_int_equal(parsed(QUANTITY_TIME, spellings[i]), 1000000);
    assert_int_equal(parsed(QUANTITY_TIME, "0"), 0);
}

TEST(sizes_tell_binary_units_from_decimal) {
    assert_int_equal(parsed(QUANTITY_SIZE, "48KiB"), 49152);
    assert_int_equal(parsed(QUANTITY_SIZE, "48kB"), 48000);
    assert_int_equal(parsed(QUANTITY_SIZE, "1.5 MiB"), 1572864);
}

TEST(a_bad_quantity_names_its_fault) {
    const struct {
        Quantity quantity;
        const char *text, *fault;
    } cases[] = {
        {QUANTITY_TIME, "10", "has no unit"},      {QUANTITY_TIME, "-1ms", "negative"},
        {QUANTITY_TIME, "1KiB", "not a time"},     {QUANTITY_TIME, "1e30s", "too large"},
        {QUANTITY_TIME, "0.1ns", "less than"},     {QUANTITY_TIME, "nan", "not a time"},
        {QUANTITY_COUNT, "1.5", "whole number"},   {QUANTITY_COUNT, "0x10", "whole number"},
        {QUANTITY_COUNT, "1 2", "commas between"}, {QUANTITY_SIZE, "4096", "has no unit"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        int64_t value = 0;
        assert_false(quantity_parse(cases[i].quantity, cases[i].text, &value, &error));
        assert_has(error.text, cases[i].fault);
    }
}

TEST(any_quantity_reads_back_as_it_was_written) {
    for (int i = 0; i < 2000; i++) {
        Quantity quantity = (Quantity)random_below(QUANTITY_PERCENT + 1);
        int64_t value = (int64_t)random_below(100000) * (random_below(2) ? 1000 : 1024);
        assert_int_equal(parsed(quantity, quantity_text(quantity, value).text), value);
    }
}

TEST(a_time_in_a_sentence_has_three_digits) {
    assert_string_equal(about_time(4.71).text, "4.7 us");
    assert_string_equal(about_time(91.26).text, "91.3 us");
    assert_string_equal(about_time(999.7).text, "1.00 ms");
    assert_string_equal(about_time(2.5e6).text, "2.50 s");
}
