#include "experiment/config/steps.h"
#include "support/testing.h"

// The one spelling, or the error.
static Description respelled(const char *text) {
    Steps steps;
    Error error;
    Description result;
    if (!steps_parse(text, &steps, &error) || !steps_text(&steps, result.text, &error))
        SET_TEXT(result.text, "%s", error.text);
    return result;
}

TEST(steps_have_one_spelling) {
    assert_string_equal(
        respelled("  H2D( bytes = 1024 B )@ 2   Kernel(length=5 ms, grid=132) @DEFAULT").text,
        "h2d(bytes=1KiB)@2 kernel(grid=132 length=5ms)@default");
}

TEST(a_step_takes_from_the_point_what_it_does_not_override) {
    Point point = point_with("length=2ms; grid=7; steps=kernel(length=0) kernel");
    Steps steps = point_steps(&point);
    assert_int_equal(steps.at[0].work.length, 0);
    assert_int_equal(steps.at[0].work.grid, 7);
    assert_int_equal(steps.at[1].work.length, 2 * MILLISECOND);
}

TEST(a_bad_step_names_its_fault) {
    assert_has(respelled("kernal").text, "did you mean 'kernel'?");
    assert_has(respelled("kernel(length=1ms").text, "')' is missing");
    assert_has(respelled("sync(length=1ms)").text, "means nothing to this step");
    assert_has(respelled("kernel(grid=1 grid=2)").text, "set twice");
    assert_has(respelled("kernel(length=1,5ms)").text, "one value a key");
    assert_has(respelled("kernel@left").text, "names no stream");
    assert_has(respelled("").text, "no steps");
    Description many = {""};
    for (int i = 0; i <= MOST_STEPS; i++)
        APPEND(many.text, "cpu ");
    assert_has(respelled(many.text).text, "limit of 64 steps");
}

TEST(the_spelling_of_any_steps_reads_back_unchanged) {
    for (int i = 0; i < 500; i++) {
        Point point = random_point(random_below);
        assert_string_equal(respelled(point.steps).text, point.steps);
    }
}
