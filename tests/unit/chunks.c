// How a pipeline cuts the user's items, and the formulas that follow a chunk.
#include "experiment/config/chunks.h"
#include "experiment/config/config.h"
#include "experiment/own/compiler.h"
#include "support/testing.h"

static Formula random_formula(void) {
    return (Formula){OF_COUNT, 1 + random_below(2) * random_below(6000),
                     1 + random_below(2) * random_below(12), random_below(4) == 0, 1};
}

static Point random_pipeline(void) {
    static const char *const types[] = {"char", "half", "float", "double"};
    return point_with("kind=pipeline; file=k.cu; items=%d; chunks=%d; block=%d; grid=%s; "
                      "arguments=in %s[%s], out %s[%s], long %s",
                      1 + random_below(1000000), 1 + random_below(70), 1 + random_below(512),
                      formula_text(random_formula()).text, types[random_below(4)],
                      formula_text(random_formula()).text, types[random_below(4)],
                      formula_text(random_formula()).text, formula_text(random_formula()).text);
}

static void check_buffer(const Chunks *chunks, const Input *buffer) {
    int64_t next = 0;
    for (int i = 0; i < chunks->count; i++) {
        Chunk elements = chunk_elements(chunks, buffer, chunk_at(chunks, i));
        assert_int_equal(elements.offset, next);
        assert_int_equal(elements.offset * buffer->type->size % CHUNK_ALIGNMENT, 0);
        next += elements.count;
    }
    assert_int_equal(next, buffer->count);
}

TEST(chunks_hold_every_item_element_and_block_once) {
    int possible = 0;
    for (int trial = 0; trial < 1000; trial++) {
        Point point = random_pipeline();
        Error why_not;
        if (!chunks_are_possible(&point, &why_not))
            continue;
        possible++;
        Chunks chunks = chunks_of(&point);
        Inputs inputs = inputs_of(&point, KERNEL_OWN);
        int64_t items = 0;
        int64_t blocks = 0;
        int64_t scalars = 0;
        for (int i = 0; i < chunks.count; i++) {
            Chunk chunk = chunk_at(&chunks, i);
            assert_int_equal(chunk.offset, items);
            assert_in_range(chunk.count, 1, chunk_at(&chunks, 0).count);
            assert_true(chunk_at(&chunks, 0).count - chunk.count < 2 * chunks.unit);
            items += chunk.count;
            blocks += chunk_launch(&chunks, chunk).grid;
            scalars += formula_in(&chunks, inputs.values[2].formula, chunk);
        }
        Chunk whole = {0, point.items};
        assert_int_equal(items, point.items);
        assert_int_equal(blocks,
                         formula_in(&chunks, chunk_grid_of(point.work.grid).formula, whole));
        assert_int_equal(scalars, formula_in(&chunks, inputs.values[2].formula, whole));
        check_buffer(&chunks, &inputs.values[0]);
        check_buffer(&chunks, &inputs.values[1]);
    }
    assert_in_range(possible, 500, 1000);
}

TEST(a_grid_that_follows_count_is_read_as_it_is_written) {
    for (int trial = 0; trial < 1000; trial++) {
        Label text = label("%s%s", trial % 2 ? label("%d x ", 1 + random_below(65535)).text : "",
                           formula_text(random_formula()).text);
        int64_t value = 0;
        Error error;
        assert_ok(key_parse(KEY_GRID, text.text, &value, &error), error);
        assert_string_equal(key_text(KEY_GRID, value).text, text.text);
    }
}

TEST(a_formula_means_the_same_however_it_is_typed) {
    static const char *const forms[] = {"6*count/block/4", " Count * 2*3 / 4 /BLOCK",
                                        "6*count/2/block/2"};
    for (int i = 0; i < COUNT_OF(forms); i++) {
        Formula formula;
        Error error;
        assert_ok(formula_parse(forms[i], &formula, &error), error);
        assert_int_equal(formula_value(formula, 1001, 10), 151);
    }
}

TEST(any_text_is_a_formula_in_range_or_is_refused) {
    static const char *const words[] = {"count", "offset", "items", "block", "*", "/",  " ",
                                        "0",     "7",      "4096",  "(",     "x", "-1", "+"};
    for (int trial = 0; trial < 5000; trial++) {
        char text[128] = "";
        for (int left = random_below(9); left > 0; left--)
            APPEND(text, "%s", words[random_below(COUNT_OF(words))]);
        Formula formula;
        Error error;
        if (formula_parse(text, &formula, &error))
            assert_true(formula.of != OF_NOTHING && formula_value(formula, MOST_ITEMS, 65536) > 0);
        else
            assert_has(error.text, "is not understood");
    }
}

TEST(the_rows_of_a_grid_follow_the_blocks_second_side) {
    Point point =
        point_with("kind=pipeline; file=k.cu; items=1001; chunks=5; block=32x8; "
                   "grid=4 x count/block; arguments=inout char[100*count], double[count/block*4]");
    Chunks chunks = chunks_of(&point);
    Work first = chunk_launch(&chunks, chunk_at(&chunks, 0));
    assert_int_equal(chunk_at(&chunks, 0).count, 208);
    assert_int_equal(chunk_at(&chunks, 4).count, 185);
    assert_int_equal(extent_of(first.grid, first.grid_sides).x, 4);
    assert_int_equal(extent_of(first.grid, first.grid_sides).y, 26);
    assert_int_equal(inputs_of(&point, KERNEL_OWN).values[1].count, 4 * 126);
}

TEST(every_chunk_has_whole_clusters) {
    Point point = point_with("kind=pipeline; file=k.cu; items=1500; chunks=2; cluster=2; "
                             "arguments=in float[count]");
    Chunks chunks = chunks_of(&point);
    Error error;
    assert_ok(chunks_are_possible(&point, &error), error);
    assert_int_equal(chunk_launch(&chunks, chunk_at(&chunks, 0)).grid, 4);
    assert_int_equal(chunk_launch(&chunks, chunk_at(&chunks, 1)).grid, 2);
    point.items = 1792;
    assert_false(chunks_are_possible(&point, &error));
}

TEST(a_host_function_is_known_by_its_first_parameter) {
    const char *text =
        "// add(cudaStream_t)\n/* add(cudaStream_t) */ __global__ void add(float *);\n"
        "void multiply_add (\n    const cudaStream_t stream, float *a);\n"
        "template <class T> void scale(CUstream s, T *);\n"
        "void last(float *, cudaStream_t);";
    assert_true(is_host_function(text, "multiply_add"));
    assert_true(is_host_function(text, "deep::scale<std::byte>"));
    assert_false(is_host_function(text, "add"));
    assert_false(is_host_function(text, "multiply_add(float *)"));
    assert_false(is_host_function(text, "last"));
    assert_false(is_host_function(text, ""));
}
