// Verdicts and cures, from timelines recorded on an H100.
#include "experiment/config/build.h"
#include "experiment/readings/infer.h"
#include "results/results.h"
#include "support/testing.h"

#define CASES "tests/fixtures/cases"
#define PITFALLS "tests/fixtures/pitfalls"

typedef struct {
    Point point;
    Timeline timeline;
    Device device;
    Verdict verdict;
} Measured;

static Measured measured_from(const Results *results, const Row *row) {
    Measured measured = {.point = row->point, .device = results->meta.device};
    Error error;
    assert_ok(
        timeline_read(&measured.timeline, timeline_path(results->folder, row->number), &error),
        error);
    timeline_infer(&measured.timeline, &measured.device);
    measured.verdict = judge(&measured.timeline, &measured.device, NONE);
    return measured;
}

static Results results_in(const char *folder) {
    Results results;
    Error error;
    assert_ok(results_read(&results, folder, &error), error);
    return results;
}

static Measured recorded(const char *folder, const char *name) {
    Results results = results_in(folder);
    const Row *row = results.rows;
    while (strcmp(row->point.experiment, name) != 0)
        assert_true(++row < results.rows + results.row_count);
    Measured measured = measured_from(&results, row);
    results_free(&results);
    return measured;
}

TEST(every_case_gets_the_verdict_in_its_comment) {
    Error error;
    char *config = file_read(CASES ".ini", MIB, NULL, &error);
    assert_ok(config, error);
    Results results = results_in(CASES);
    assert_int_equal(results.row_count, results.meta.points);
    for (const Row *row = results.rows; row < results.rows + results.row_count; row++) {
        Measured measured = measured_from(&results, row);
        char *heading =
            new_text("limit: %s\n[%s]", limit_names[measured.verdict.limit], row->point.experiment);
        if (!strstr(config, heading))
            FAIL_TEST("wrong %s", heading);
        free(heading);
        timeline_free(&measured.timeline);
    }
    results_free(&results);
    free(config);
}

TEST(every_pitfall_gets_the_verdict_that_it_is_named_after) {
    Results results = results_in(PITFALLS);
    assert_int_equal(results.row_count, LIMIT_COUNT - 2); // not launch-held, nor unknown
    for (const Row *row = results.rows; row < results.rows + results.row_count; row++) {
        Measured measured = measured_from(&results, row);
        assert_string_equal(limit_names[measured.verdict.limit], row->point.experiment);
        double sum = 0;
        for (Part part = 0; part < PART_COUNT; part++)
            sum += measured.verdict.parts[part];
        assert_near(sum, timeline_wall(&measured.timeline), 1e-6);
        timeline_free(&measured.timeline);
    }
    results_free(&results);
}

TEST(the_evidence_names_the_call_or_resource_and_the_cure_fits_it) {
    const char *const cases[][4] = {
        {CASES, "shared-memory-full", "ran out of shared memory", "shared=13KiB"},
        {CASES, "threads-full", "ran out of threads", "block=128"},
        {CASES, "block-slots-full", "ran out of block slots", "grid=264 block=64"},
        {CASES, "too-many-grids", "at most 128 kernels", "launch=fused"},
        {CASES, "pageable-result", "to pageable memory held the host for 1.0",
         "host_memory=pinned"},
        {CASES, "free-between", "cudaFree held the host", "steps='kernel'"},
        {CASES, "sync-between", "cudaStreamSynchronize held the host", "steps='kernel'"},
        {CASES, "default-stream-between", "legacy default stream", "stream_kind=nonblocking"},
        {CASES, "chains-depth-first", "in a hardware queue", "order=breadth"},
        {CASES, "timing-events", "timing event", "order=breadth"},
        {CASES, "small-upload-behind-big", "behind a 200 MiB upload", "h2d(bytes=200MiB)@0'"},
        {CASES, "too-short", "for the host's calls", "launch=graph"},
        {CASES, "copy-bound", "inferred", "streams cannot help"},
        {PITFALLS, "contention", "x its 1.00 ms alone", "streams cannot help"},
        {PITFALLS, "lazy-load", "loads its module", "start=warm"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Measured point = recorded(cases[i][0], cases[i][1]);
        assert_has(point.verdict.evidence, cases[i][2]);
        Remedy first =
            cures_for(&point.point, &point.verdict, &point.timeline, &point.device).at[0].remedy;
        assert_has(first.change[0] ? first.change : first.advice, cases[i][3]);
        timeline_free(&point.timeline);
    }
}

TEST(kernels_that_start_during_a_graph_launch_do_not_wait_for_room) {
    Measured graph = recorded(CASES, "too-short-graph");
    assert_int_equal(graph.verdict.second, LIMIT_NONE);
    timeline_free(&graph.timeline);
}

TEST(kernels_that_contend_are_all_resident) {
    Measured full = recorded(PITFALLS, "contention");
    assert_int_equal(timeline_reading(&full.timeline, NONE).peak, 8);
    timeline_free(&full.timeline);
}

TEST(a_copy_gets_the_blame_though_the_link_has_changed_speed) {
    const double changes[] = {0.8, 0.98, 1.02, 1.1};
    for (int i = 0; i < COUNT_OF(changes); i++) {
        Measured point = recorded(CASES, "small-upload-behind-big");
        for (Span *span = point.timeline.spans; span < point.timeline.spans + point.timeline.count;
             span++)
            span->alone *= span->bytes > MIB ? changes[i] : 1;
        timeline_infer(&point.timeline, &point.device);
        assert_int_equal(judge(&point.timeline, &point.device, NONE).limit, LIMIT_COPY_ENGINE);
        timeline_free(&point.timeline);
    }
}
