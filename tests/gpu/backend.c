// The CUDA side, called as the GPU child calls it.
#include "support/backend.h"
#include "base/clock.h"
#include "experiment/config/build.h"
#include "experiment/cuda/clocks.h"
#include "experiment/cuda/issue.h"
#include "experiment/cuda/pool.h"
#include "experiment/cuda/sample.h"

// The length in a round of its own, so that calibration does not mark its own work.
static double length_alone(Point point) {
    AloneTimes alone_times = alone_times_of(point);
    double spans[3];
    for (int i = 0; i < COUNT_OF(spans); i++) {
        Reply reply = ask(ASK_ROUND, point, alone_times, NULL);
        assert_ok(reply.status == STATUS_OK, reply.error);
        spans[i] = reply.round.readings[reply.round.count - 1].span;
    }
    return median(spans, COUNT_OF(spans));
}

TEST(kernels_last_as_long_as_asked) {
    Device device = device_or_skip();
    for (KernelId kernel = 0; kernel <= KERNEL_MEMORY; kernel++)
        for (int us = 5; us <= 50000; us *= 10) {
            Point point = point_with("streams=1; kernel=%s; length=%dus", kernel_names[kernel], us);
            assert_near(length_alone(point), us, fmax(1 + device.timer_step_us, 0.03 * us));
        }
    assert_near(length_alone(point_with("streams=1; length=1s")), 1e6, 3e4);
}

TEST(output_left_by_an_earlier_sample_fails_the_check) {
    Device device = device_or_skip();
    for (int i = 0; i < 2 * (KERNEL_MEMORY + 1); i++) {
        Point point = point_with("streams=3; length=20us; kernel=%s; result=%s",
                                 kernel_names[i / 2], i % 2 ? "mapped" : "copy");
        AloneTimes alone_times = alone_times_of(point);
        Plan plan = plan_build(&point);
        Resources resources;
        Error error;
        int64_t zero = 0;
        assert_ok(resources_open(&resources, &plan, &alone_times, &device, &error) &&
                      take_sample(&resources, &zero, &error),
                  error);
        // Everything again but the first worker's launch.
        assert_ok(sample_arm(&resources, &error) &&
                      issue_ops(&resources, 0, 1, plan.op_count, &error),
                  error);
        assert_false(sample_check(&resources, &error));
        assert_has(error.text, "worker 0's");
        assert_ok(resources_close(&resources, &error), error);
        plan_free(&plan);
    }
}

TEST(a_time_between_two_clock_readings_lands_within_the_error_bound) {
    device_or_skip();
    ClockPair pairs[3];
    Error error;
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        assert_ok(clocks_compare(NULL, &pairs[i], &error), error);
        nanosleep(&(struct timespec){.tv_nsec = 300 * MILLISECOND}, NULL);
    }
    int64_t placed = clocks_to_host(pairs[0], pairs[2], pairs[1].device);
    assert_near((double)(placed - pairs[1].host), 0,
                (double)(pairs[0].error + pairs[1].error + pairs[2].error));
}

// Two threads' calls that overlap can reach the default stream in either order.
static bool follows_its_stream(const Span *spans, const Span *span, double slack) {
    const Span *earlier = span->after == NONE ? NULL : &spans[span->after];
    if (earlier && !isnan(span->lead)) // a dependent kernel
        return span->end >= earlier->end - slack;
    return !earlier || span->start >= earlier->end - slack ||
           (span->stream_kind == STREAM_DEFAULT &&
            spans[earlier->call].thread != spans[span->call].thread);
}

static bool is_causal(const Timeline *timeline, double slack) {
    const Span *spans = timeline->spans;
    for (const Span *span = spans; span < spans + timeline->count; span++)
        if (span_is_kernel(span) && (span->start < fmax(0, spans[span->call].start) - slack ||
                                     span->end > timeline_wall(timeline) + slack ||
                                     !follows_its_stream(spans, span, slack)))
            return false;
    return true;
}

TEST(any_possible_point_runs_with_right_answers_and_in_causal_order) {
    device_or_skip();
    for (int i = 0; i < 150; i++) {
        Point point = random_point(random_below);
        Error error;
        if (!plan_is_possible(&point, &error))
            continue;
        Timeline timeline = {0};
        Reply reply = ask(ASK_ROUND, point, alone_times_of(point), &timeline);
        if (reply.status != STATUS_OK || !is_causal(&timeline, reply.round.clock_error))
            FAIL_TEST("%s: %s", point_describe(&point, ~(KeySet)0).text, reply.error.text);
        timeline_free(&timeline);
    }
}

TEST(a_pipeline_that_misses_a_download_fails_its_check) {
    Device device = device_or_skip();
    Point point = point_with("kind=pipeline; bytes=1000000B; chunks=3; length=100us");
    AloneTimes alone_times = alone_times_of(point);
    Plan plan = plan_build(&point);
    Resources resources;
    Error error;
    int64_t zero = 0;
    assert_ok(resources_open(&resources, &plan, &alone_times, &device, &error) &&
                  take_sample(&resources, &zero, &error),
              error);
    assert_int_equal(plan.ops[2].action, DO_D2H);
    assert_ok(sample_arm(&resources, &error) && issue_ops(&resources, 0, 0, 2, &error) &&
                  issue_ops(&resources, 0, 3, plan.op_count, &error),
              error);
    assert_false(sample_check(&resources, &error));
    assert_has(error.text, "of chunk 0 came back wrong");
    assert_ok(resources_close(&resources, &error), error);
    plan_free(&plan);
}

TEST(a_gpu_out_of_memory_costs_one_point) {
    device_or_skip();
    size_t free_bytes = 0;
    size_t total = 0;
    void *hog = NULL;
    assert_int_equal(cudaMemGetInfo(&free_bytes, &total), cudaSuccess);
    assert_int_equal(cudaMalloc(&hog, free_bytes - GIB), cudaSuccess);
    int gib = (int)(device_buffers.size / GIB) + 3; // earlier tests' buffers are given back first
    Reply reply = ask(ASK_ALONE, point_with("streams=1; steps=memset; bytes=%dGiB", gib),
                      (AloneTimes){0}, NULL);
    assert_int_equal(cudaFree(hog), cudaSuccess);
    assert_int_equal(reply.status, STATUS_FAILED);
    assert_has(reply.error.text, label("cannot get %d GiB of GPU memory", gib).text);
    assert_has(reply.error.text, "cudaMalloc failed: out of memory");
}
