// The results' files, written and read back.
#include "base/json.h"
#include "base/memo.h"
#include "report/graph.h"
#include "results/results.h"
#include "results/row.h"
#include "support/testing.h"

#define A_TIMELINE "tests/fixtures/cases/timelines/2.csv" // 16 kernels, joined and copied

static bool read_row(const Csv *csv, void *row, Error *error) {
    return row_read(csv, row, error);
}

static char *row_as_text(const Row *row) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    row_write_header(out);
    row_write(out, row);
    assert_int_equal(fclose(out), 0);
    return text;
}

static Path scratch_path(const char *text) {
    Path path;
    SET_TEXT(path.text, "%s", scratch_file(text, strlen(text)));
    return path;
}

TEST(any_row_reads_back_as_it_was_written) {
    static const char letters[] = "=+-@'\",`< a";
    for (int i = 0; i < 300; i++) {
        Row row = {.number = 1 + i, .point = random_point(random_below), .figures = no_figures()};
        row.figures.wall.median = 1 + random_below(100000) / 8.0;
        for (int at = 0; at < 6; at++)
            row.point.experiment[at] = letters[random_below(sizeof letters - 1)];
        char *text = row_as_text(&row);
        const char *name = strchr(strchr(text, '\n'), ',') + 1;
        assert_null(strchr("=+-@", name[*name == '"'])); // a spreadsheet would run it
        Row read = {0};
        Error error;
        assert_ok(csv_read(scratch_path(text), read_row, &read, &error), error);
        assert_string_equal(read.point.experiment, row.point.experiment);
        assert_int_equal(point_differences(&read.point, &row.point), 0);
        assert_near(read.figures.wall.median, row.figures.wall.median, 0);
        assert_true(isnan(read.figures.event));
        free(text);
    }
}

TEST(a_damaged_timeline_is_refused_or_can_be_judged) {
    Error error;
    size_t size = 0;
    char *text = file_read(A_TIMELINE, MIB, &size, &error);
    assert_ok(text, error);
    int refused = 0;
    for (int i = 0; i < 400; i++) {
        char *at = text + random_below((int)size);
        char was = *at;
        *at = "0189,-\n"[random_below(7)];
        Timeline timeline;
        if (timeline_read(&timeline, scratch_path(text), &error))
            assert_true(judge(&timeline, &(Device){.sms = 1}, NONE).limit < LIMIT_COUNT);
        else
            refused++;
        timeline_free(&timeline);
        *at = was;
    }
    assert_in_range(refused, 100, 399);
    free(text);
}

static int count_phase(const json_t *events, const char *phase) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        count +=
            !strcmp(json_string_value(json_object_get(json_array_get(events, i), "ph")), phase);
    return count;
}

TEST(a_trace_has_a_slice_for_each_span_and_an_arrow_to_each_piece_of_work) {
    Error error;
    Timeline timeline;
    assert_ok(timeline_read(&timeline, (Path){A_TIMELINE}, &error), error);
    Path path = {"build/checked/trace.json"};
    assert_ok(perfetto_write(&timeline, NULL, "a \"GPU\"", path, &error), error);
    json_t *root = json_load_file(path.text, 0, NULL);
    const json_t *events = json_object_get(root, "traceEvents");
    assert_int_equal(count_phase(events, "X"), (3 * 16 + 2) + (16 + 1));
    assert_int_equal(count_phase(events, "s"), 16 + 1);
    assert_int_equal(count_phase(events, "f"), 16 + 1);
    json_decref(root);
    timeline_free(&timeline);
}

TEST(a_cell_that_a_spreadsheet_would_split_or_run_stays_text) {
    static const char *const cases[][2] = {
        {"a;=b", "\"a;=b\""}, {" =1+1", "' =1+1"}, {"a\t@b", "\"a\t@b\""}, {"a =b", "a =b"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Memo memo;
        csv_write_text(memo_open(&memo), cases[i][0]);
        char *cell = memo_close(&memo);
        assert_string_equal(cell, cases[i][1]);
        free(cell);
    }
}

TEST(a_path_in_a_suggested_command_is_one_word_and_no_flag) {
    assert_string_equal(path_for_shell("runs/a-1.sqlite").text, "runs/a-1.sqlite");
    assert_string_equal(path_for_shell("a;$(b)'c").text, "'a;$(b)'\\''c'");
    assert_string_equal(path_for_shell("-o").text, "./-o");
}
