#include <ctype.h>

#include "base/file.h"
#include "base/memo.h"
#include "experiment/config/build.h"
#include "experiment/predict/predictor.h"
#include "experiment/verdict/verdict.h"
#include "results/results.h"
#include "support/testing.h"

static double wall_with(const Profile *profile, const char *settings) {
    Point point = point_with(
        "%s%s", strstr(settings, "length=") ? "" : "kernel=spin; length=10ms; ", settings);
    return predicted_wall(&point, profile);
}

// In lengths of a kernel, so that the overheads round away.
static int lengths(const char *settings) {
    Profile profile = h100();
    return (int)(wall_with(&profile, settings) / 1e4);
}

TEST(each_mechanism_gives_the_waves_that_it_should) {
    assert_int_equal(lengths("streams=128"), 1);
    assert_int_equal(lengths("streams=257"), 3);
    assert_int_equal(lengths("streams=5; launch=serial"), 5);
    assert_int_equal(lengths("streams=5; launch_blocking=1"), 5);
    assert_int_equal(lengths("streams=5; steps=kernel free"), 5);
    assert_int_equal(lengths("streams=5; steps=kernel d2h; host_memory=pageable"), 5);
    assert_int_equal(lengths("streams=5; steps=kernel h2d; host_memory=pageable"), 1);
    assert_int_equal(lengths("streams=5; steps=kernel event@default"), 5);
    assert_int_equal(lengths("streams=5; steps=kernel event@default; stream_kind=nonblocking"), 1);
    assert_int_equal(lengths("streams=12; steps=kernel kernel; connections=4"), 4);
    assert_int_equal(lengths("streams=12; steps=kernel kernel; connections=4; launch=graph"), 2);
    assert_int_equal(lengths("streams=26; steps=kernel memset kernel; launch=graph"), 5);
    assert_int_equal(lengths("streams=3; grid=264; block=1024"), 3);
    assert_int_equal(lengths("streams=1; grid=1000000; block=1024"), 3788); // 264 at a time
    assert_int_equal(lengths("streams=2; steps=kernel(grid=132)@0 kernel(shared=100KiB)@1"), 2);
}

// Measured on an H100: 23959 us, 6556 us and 83463 us.
TEST(blocks_that_share_an_sm_end_oldest_first_and_leave_it_full) {
    Profile profile = h100();
    assert_near(wall_with(&profile, "connections=16; streams=6; steps=kernel kernel kernel; "
                                    "kernel=compute; grid=95; block=256; length=1826us"),
                23959, 2000);
    assert_near(wall_with(&profile, "streams=34; steps=kernel event query; kernel=compute; "
                                    "grid=115; block=64; stream_kind=nonblocking; length=531us"),
                6556, 650);
    assert_near(wall_with(&profile, "streams=82; kernel=shared; grid=1103; block=256; "
                                    "shared=24KiB; stream_kind=nonblocking; length=358us"),
                83463, 5000);
}

TEST(a_changed_profile_answers_what_if) {
    Profile profile = h100();
    const char *pipeline = "streams=2; steps=h2d@0 d2h@1; bytes=1GiB";
    profile.copy.up = profile.copy.down = 1.073741824;
    profile.copy.crossing = 1.25;
    assert_near(wall_with(&profile, pipeline), 1.25e6, 100);
    profile.device.copy_engines = 1;
    assert_near(wall_with(&profile, pipeline), 2e6, 100);
    double before = wall_with(&profile, "streams=16");
    profile.host.launch += 100;
    assert_near(wall_with(&profile, "streams=16") - before, 1600, 1);
}

TEST(what_the_model_cannot_do_is_refused_by_name) {
    const char *const cases[][2] = {
        {"start=cold", "does not cover start = cold"},
        {"block=2048", "limit of 1024 threads"},
        {"streams=4; steps=malloc kernel; bytes=64GiB", "need 256 GiB at once"},
        {"streams=2; steps=free; bytes=40GiB", "need 80 GiB at once"},
        {"streams=2; steps=malloc free; bytes=40GiB; launch=threads", "need 80 GiB at once"},
        {"streams=2; steps=malloc free; bytes=40GiB; order=breadth", "need 80 GiB at once"},
        {"streams=2000; launch=gated; connections=1", "would fill behind the gate"},
    };
    Profile profile = h100();
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Point point = point_with("%s", cases[i][0]);
        Timeline timeline;
        Error error;
        assert_false(simulate(&point, &profile, &timeline, &error));
        assert_has(error.text, cases[i][1]);
    }
}

TEST(memory_that_is_freed_can_be_allocated_again) {
    Profile profile = h100();
    assert_true(wall_with(&profile, "streams=4; steps=malloc kernel free; bytes=64GiB") > 4e4);
}

TEST(the_cases_are_predicted_as_they_were_measured) {
    Profile profile = h100();
    Results results;
    Error error;
    assert_ok(results_read(&results, "tests/fixtures/cases", &error), error);
    for (const Row *row = results.rows; row < results.rows + results.row_count; row++) {
        Timeline timeline;
        assert_ok(simulate(&row->point, &profile, &timeline, &error), error);
        assert_int_equal(judge(&timeline, &profile.device, NONE).limit, row->verdict.limit);
        if (row->verdict.limit != LIMIT_LAUNCH && row->verdict.limit != LIMIT_COPY_ENGINE)
            assert_near(timeline_wall(&timeline) / row->figures.wall.median, 1, 0.05);
        timeline_free(&timeline);
    }
    results_free(&results);
}

static void check_causality(const Timeline *timeline) {
    const Span *spans = timeline->spans;
    for (const Span *span = spans; span < spans + timeline->count; span++) {
        assert_true(span->start <= span->end && span->end <= timeline_wall(timeline));
        if (!span_is_work(span))
            continue;
        assert_true(span->start >= spans[span->call].start);
        assert_true(span->after == NONE ||
                    span->start + fmax(0, span->lead) >= spans[span->after].end ||
                    timeline_thread_count(timeline) > 1);
    }
}

TEST(any_point_is_predicted_in_causal_order_and_the_same_each_time) {
    Profile profile = h100();
    for (int i = 0; i < 400; i++) {
        Point point = random_point(random_below);
        Error error;
        Timeline timeline;
        if (!plan_is_possible(&point, &error))
            continue;
        assert_ok(simulate(&point, &profile, &timeline, &error), error);
        check_causality(&timeline);
        assert_near(predicted_wall(&point, &profile), timeline_wall(&timeline), 0);
        timeline_free(&timeline);
    }
}

TEST(calibrating_the_model_finds_the_profile_that_it_was_given) {
    Profile given = h100();
    Profile found;
    Error error;
    Executor *model = model_open(&given);
    assert_ok(calibrate(model, &found, &error), error);
    model->close(model);
    const double pairs[][2] = {
        {found.host.launch, given.host.launch},
        {found.host.map, given.host.map},
        {found.host.graph_branch, given.host.graph_branch},
        {found.host.thread_crowding, given.host.thread_crowding},
        {found.queue.dispatch, given.queue.dispatch},
        {found.queue.gap, given.queue.gap},
        {found.queue.barrier, given.queue.barrier},
        {found.queue.notice, given.queue.notice},
        {found.queue.handover, given.queue.handover},
        {found.queue.depth, given.queue.depth},
        {found.copy.up, given.copy.up},
        {found.copy.crossing, given.copy.crossing},
        {found.copy.stage_up, given.copy.stage_up},
        {found.loads[KERNEL_SHARED][3], given.loads[KERNEL_SHARED][3]},
        {found.loads[KERNEL_COMPUTE][0], given.loads[KERNEL_COMPUTE][0]},
        {found.loads[KERNEL_MEMORY][5], given.loads[KERNEL_MEMORY][5]},
    };
    for (int i = 0; i < COUNT_OF(pairs); i++)
        assert_near(pairs[i][0] / pairs[i][1], 1, 0.05);
}

// Each ratio of four threads to one was measured on an H100.
TEST(threads_gain_only_on_many_bare_launches) {
    static const struct {
        const char *settings;
        double ratio;
    } cases[] = {{"streams=16", 0.94},
                 {"streams=128", 0.75},
                 {"streams=64; steps=kernel d2h", 1.04},
                 {"streams=64; connections=1", 1.48},
                 {"streams=16; steps=h2d kernel; host_memory=pageable; bytes=4MiB", 1.0}};
    Profile profile = h100();
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Point one = point_with("length=10us; launch=threads; threads=1; %s", cases[i].settings);
        Point four = point_with("length=10us; launch=threads; threads=4; %s", cases[i].settings);
        assert_near(predicted_wall(&four, &profile) / predicted_wall(&one, &profile),
                    cases[i].ratio, 0.15 * cases[i].ratio);
    }
}

TEST(a_shipped_profile_leaves_no_figure_to_be_assumed) {
    static const char *const paths[] = {"configs/devices/h100.ini", "configs/devices/h200.ini"};
    Profile profile = h100();
    Memo memo;
    profile_write(memo_open(&memo), &profile);
    char *written = memo_close(&memo);
    for (int i = 0; i < COUNT_OF(paths); i++) {
        Error error;
        char *text = file_read(paths[i], MIB, NULL, &error);
        for (const char *line = written; (line = strchr(line, '\n')); line++)
            if (islower(line[1]))
                assert_has(text, label("%.*s", (int)strcspn(line, "=") + 1, line).text);
        free(text);
    }
    free(written);
}
