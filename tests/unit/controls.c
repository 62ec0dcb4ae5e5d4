// Stream controls in the model, against times that follow from the kernels' lengths.
#include "experiment/config/build.h"
#include "experiment/cures/cures.h"
#include "experiment/predict/predictor.h"
#include "experiment/verdict/verdict.h"
#include "support/testing.h"

typedef struct {
    Reading reading;
    Verdict verdict;
    char cures[512]; // their changes, each followed by ';'
} Predicted;

static Predicted predicted(Point point) {
    Profile profile = h100();
    Timeline timeline;
    Error error;
    assert_ok(plan_is_possible(&point, &error) && simulate(&point, &profile, &timeline, &error),
              error);
    int watched = control_stream(point.watch);
    Predicted result = {timeline_reading(&timeline, watched),
                        .verdict = judge(&timeline, &profile.device, watched)};
    Cures cures = cures_for(&point, &result.verdict, &timeline, &profile.device);
    for (int i = 0; i < cures.count; i++)
        APPEND(result.cures, "%s;", cures.at[i].remedy.change);
    timeline_free(&timeline);
    return result;
}

static Predicted urgent(int block_us, const char *control) {
    return predicted(point_with(
        "kernel=spin; streams=2; watch=1; length=%dus; %s; steps=kernel(grid=%d block=1024)@0 "
        "cpu(length=225us)@1 kernel(grid=4 block=256 length=20us)@1",
        block_us, control, 264 * 4000 / block_us));
}

TEST(a_priority_waits_for_one_block_and_a_partition_for_none) {
    static const int lengths[] = {50, 400, 1000, 2000};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        double until_a_block_ends = lengths[i] - 225 % lengths[i];
        assert_near(urgent(lengths[i], "priority=none").reading.latency, 4000 - 225 + 20, 30);
        assert_near(urgent(lengths[i], "priority=high@1").reading.latency, until_a_block_ends + 20,
                    10);
        Reading apart = urgent(lengths[i], "sms=8@1").reading;
        assert_near(apart.latency, 27, 5);
        assert_near(apart.wall, lengths[i] * ceil(264.0 * 4000 / lengths[i] / 248), 30);
    }
}

TEST(a_watched_stream_that_waits_is_offered_priority_and_then_a_partition) {
    Predicted waits = urgent(50, "priority=none");
    assert_int_equal(waits.verdict.limit, LIMIT_SM_RESOURCES);
    assert_near(waits.verdict.lost, 3775, 20);
    assert_string_equal(waits.cures, "priority=high@1;sms=8@1;");
    assert_int_equal(urgent(50, "priority=high@1").verdict.limit, LIMIT_NONE);
    assert_string_equal(urgent(2000, "priority=high@1").cures, "sms=8@1;");
}

TEST(a_chain_is_offered_dependent_launch_which_may_overlap_each_lead) {
    const char *chain =
        "kernel=spin; streams=1; repeat=64; length=8us; lead=3us; dependent_launch=%d";
    Predicted plain = predicted(point_with(chain, 0));
    assert_near(plain.verdict.ideal, 64 * 8, 1);
    assert_has(plain.cures, "launch=graph;dependent_launch=1;");
    Predicted dependent = predicted(point_with(chain, 1));
    assert_near(dependent.verdict.ideal, 8 + 63 * 5, 1);
    assert_int_equal(dependent.reading.peak, 2);
}

TEST(a_dependent_chain_that_waits_for_the_host_says_so) {
    Predicted fed = predicted(
        point_with("kernel=spin; streams=1; repeat=64; length=4us; lead=4us; dependent_launch=1"));
    assert_near(fed.verdict.parts[PART_ISSUE], fed.reading.submit, 10);
    Verdict whole_lead = predicted(point_with("kernel=spin; streams=1; repeat=64; length=20us; "
                                              "lead=20us; dependent_launch=1; launch=graph"))
                             .verdict;
    assert_int_not_equal(whole_lead.limit, LIMIT_UNKNOWN);
}

TEST(no_kernel_overlaps_another_across_the_default_stream) {
    Verdict verdict = predicted(point_with("kernel=spin; streams=1; steps=kernel kernel@default "
                                           "kernel; dependent_launch=1; lead=900us"))
                          .verdict;
    assert_near(verdict.ideal, 3000, 1);
}

TEST(a_partition_that_is_too_small_is_not_a_full_gpu) {
    assert_has(predicted(point_with("streams=1; sms=8@0; watch=0; grid=264; block=1024")).cures,
               "sms=all;");
    assert_has(
        predicted(
            point_with("streams=2; sms=8@0; watch=0; steps=kernel(grid=64 block=1024)@0 kernel@1"))
            .cures,
        "sms=32@0;");
}

TEST(an_allocation_is_counted_once_whichever_call_frees_it) {
    assert_near(
        predicted(
            point_with(
                "kernel=spin; streams=1; steps=malloc_async kernel free; bytes=1GiB; repeat=100"))
            .reading.wall,
        100200, 300);
}

TEST(the_longest_chain_through_waits_is_the_ideal) {
    for (int consumer = 100; consumer <= 500; consumer += 200) {
        Verdict verdict =
            predicted(point_with("kernel=spin; streams=2; repeat=8; length=%dus; "
                                 "steps=kernel(length=300us)@0 signal(a)@0 wait(a)@1 kernel@1",
                                 consumer))
                .verdict;
        assert_near(verdict.ideal, 8 * fmax(300, consumer) + fmin(300, consumer), 1);
        assert_int_equal(verdict.limit, LIMIT_NONE);
    }
}

TEST(host_functions_take_turns) {
    Verdict verdict =
        predicted(point_with("kernel=spin; streams=8; length=500us; steps=kernel hostfn")).verdict;
    assert_true(verdict.limit == LIMIT_HOST_WORK && verdict.detail == DETAIL_HOST_FUNCTION);
    assert_in_range(verdict.lost, 7 * 500, 7 * 500 + 300); // and the wait for the first
}

TEST(the_pool_does_not_wait_for_the_device_as_cudafree_does) {
    const char *loop = "kernel=spin; streams=8; steps=%s";
    assert_near(predicted(point_with(loop, "malloc kernel free")).reading.wall, 8100, 100);
    assert_near(predicted(point_with(loop, "malloc_async kernel free_async")).reading.wall, 1100,
                60);
}

// Measured on an H100: 78 streams of 2251 us took 176.7 ms.
TEST(freeing_in_the_default_stream_is_a_barrier) {
    Predicted fenced = predicted(
        point_with("kernel=spin; streams=78; length=2251us; steps=kernel free_async@default"));
    assert_near(fenced.reading.wall, 176.7e3, 1e3);
    assert_int_equal(fenced.verdict.limit, LIMIT_DEFAULT_STREAM);
}

TEST(a_device_refuses_a_control_that_it_lacks) {
    const char *const cases[][3] = {
        {"8.0", "dependent_launch=1", "needs compute capability 9.0"},
        {"9.0", "sms=12@1", "partitions have 8, 16, 24 SMs"},
        {"8.6", "sms=2@1", "partitions have 4, 6, 8 SMs"},
        {"9.0", "sms=136@1", "has 132, and the other streams need some"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Profile profile = h100();
        SET_TEXT(profile.device.compute_capability, "%s", cases[i][0]);
        Point point = point_with("streams=2; %s", cases[i][1]);
        Timeline timeline;
        Error error;
        assert_false(simulate(&point, &profile, &timeline, &error));
        assert_has(error.text, cases[i][2]);
    }
}
