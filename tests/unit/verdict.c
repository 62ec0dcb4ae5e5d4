// Verdicts on timelines built by hand, for what recordings do not show.
#include "experiment/verdict/verdict.h"
#include "experiment/config/build.h"
#include "experiment/readings/infer.h"
#include "plan/layout.h"
#include "support/devices.h"
#include "support/points.h"
#include "support/testing.h"

typedef struct {
    Span spans[16];
    int count;
} Sketch;

static int call(Sketch *sketch, Action action, int thread, double start, double end) {
    Span *span = &sketch->spans[sketch->count];
    *span = blank_span(ON_HOST, action);
    span->thread = thread;
    span->start = start;
    span->end = end;
    return sketch->count++;
}

// Each in a stream of its own, and no slower than alone.
static void kernel(Sketch *sketch, int issuer, double start, double end) {
    Span *span = &sketch->spans[sketch->count];
    *span = blank_span(ON_DEVICE, DO_KERNEL);
    span->call = issuer;
    span->stream = span->worker = sketch->count++;
    span->start = start;
    span->end = end;
    span->alone = span->block_time = span->block_alone = end - start;
    span->grid = 1;
    span->blocks_per_sm = 32;
}

static Verdict verdict_on(Sketch *sketch) {
    return judge(&(Timeline){sketch->spans, .count = sketch->count}, &test_device, NONE);
}

static Verdict verdict_with_wall(double wall) {
    Sketch sketch = {0};
    int launch = call(&sketch, DO_KERNEL, 0, 0, 4);
    call(&sketch, DO_FINISH, 0, 4, wall);
    kernel(&sketch, launch, 6, 106);
    return verdict_on(&sketch);
}

TEST(within_a_fifth_of_the_ideal_there_is_no_limit) {
    assert_int_equal(verdict_with_wall(119.9).limit, LIMIT_NONE);
    Verdict slow = verdict_with_wall(120.1);
    assert_int_equal(slow.limit, LIMIT_LAUNCH);
    const double parts[PART_COUNT] = {4, 2, 100, 0, 14.1};
    for (Part part = 0; part < PART_COUNT; part++)
        assert_near(slow.parts[part], parts[part], 1e-9);
}

TEST(a_launch_that_blocks_is_mentioned_even_when_nothing_is_lost) {
    Sketch sketch = {0};
    int launch = call(&sketch, DO_KERNEL, 0, 0, 1010);
    call(&sketch, DO_FINISH, 0, 1010, 1015);
    kernel(&sketch, launch, 6, 1006);
    Verdict verdict = verdict_on(&sketch);
    assert_int_equal(verdict.limit, LIMIT_NONE);
    assert_has(verdict.evidence, "cudaLaunchKernel held the host for 1.01 ms");
}

TEST(a_launch_that_waits_for_another_threads_lock_is_not_held_by_the_device) {
    Sketch sketch = {0};
    int quick = call(&sketch, DO_KERNEL, 0, 0, 30);
    int slow = call(&sketch, DO_KERNEL, 1, 0, 60);
    call(&sketch, DO_FINISH, 0, 60, 80);
    kernel(&sketch, quick, 32, 42);
    kernel(&sketch, slow, 62, 72);
    Verdict verdict = verdict_on(&sketch);
    assert_int_equal(verdict.limit, LIMIT_LAUNCH);
    assert_null(strstr(verdict.evidence, "held the host"));
}

static Verdict verdict_with_start(double start) {
    Sketch sketch = {0};
    int launch = call(&sketch, DO_KERNEL, 0, 0, 4);
    call(&sketch, DO_CPU, 0, 4, 1000);
    call(&sketch, DO_FINISH, 0, 1000, start + 1010);
    kernel(&sketch, launch, start, start + 1000);
    return verdict_on(&sketch);
}

TEST(work_that_starts_only_at_a_later_call_was_held) {
    assert_int_equal(verdict_with_start(6).limit, LIMIT_NONE);
    assert_int_equal(verdict_with_start(1006).limit, LIMIT_LAUNCH_HELD);
    assert_has(verdict_with_start(1006).evidence, "when cudaStreamSynchronize flushed it");
}

TEST(a_wait_that_nothing_explains_is_unknown) {
    assert_int_equal(verdict_with_start(500).limit, LIMIT_UNKNOWN);
}

TEST(a_kernel_that_ends_as_another_starts_does_not_overlap_it) {
    Sketch sketch = {0};
    int launch = call(&sketch, DO_GRAPH, 0, 0, 4);
    kernel(&sketch, launch, 10, 20);
    kernel(&sketch, launch, 20, 30);
    kernel(&sketch, launch, 25, 25);
    Reading reading = timeline_reading(&(Timeline){sketch.spans, .count = sketch.count}, NONE);
    assert_int_equal(reading.peak, 2);
    assert_near(reading.span, 20, 1e-9);
}

TEST(kernels_within_one_tick_of_the_timer_are_not_taken_to_overlap) {
    Sketch sketch = {0};
    int launch = call(&sketch, DO_GRAPH, 0, 0, 4);
    kernel(&sketch, launch, 10.24, 11.264);
    kernel(&sketch, launch, 11.264, 11.264);
    kernel(&sketch, launch, 11.264, 11.264);
    kernel(&sketch, launch, 11.264, 12.288);
    assert_int_equal(timeline_reading(&(Timeline){sketch.spans, .count = sketch.count}, NONE).peak,
                     1);
}

// Calls in order, and device work at any time at all.
static void scatter(Timeline *timeline) {
    double now = 0;
    for (Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        span->start = span->place == ON_HOST ? now : random_below(1 + (int)now);
        span->end = span->start + 1 + random_below(random_below(4) ? 5 : 500);
        span->end = span->place == ON_HOST ? (now = span->end) : fmin(span->end, now);
        span->alone = span->block_alone = span->block_time = 1 + random_below(100);
        span->blocks_per_sm = 1 + random_below(8);
    }
}

TEST(the_parts_of_any_timeline_add_up_to_its_wall_time) {
    static const AloneTimes alone_times;
    for (int i = 0; i < 1500; i++) {
        Point point = random_point(random_below);
        Error error;
        if (!plan_is_possible(&point, &error))
            continue;
        Timeline timeline = untimed_timeline(&point, &alone_times);
        scatter(&timeline);
        Verdict verdict = judge(&timeline, &test_device, NONE);
        double sum = 0;
        for (Part part = 0; part < PART_COUNT; part++) {
            assert_true(verdict.parts[part] >= 0);
            sum += verdict.parts[part];
        }
        assert_near(sum, timeline_wall(&timeline), 1e-6);
        assert_true(verdict.lost <= sum + 1e-6);
        timeline_free(&timeline);
    }
}

// A thousand small memsets, each of which takes 5 us alone, since that includes its launch.
static Verdict verdict_on_memsets(double call_us, double wall) {
    Point point = point_with("streams=1; steps=memset; bytes=2KiB; repeat=1000");
    AloneTimes alone_times = {.of = {{.time = 5, .us_a_byte = 1e-6}}};
    Timeline timeline = untimed_timeline(&point, &alone_times);
    int calls = timeline_call_count(&timeline);
    for (int i = 0; i < calls; i++) {
        timeline.spans[i].start = i * call_us;
        timeline.spans[i].end = i + 1 < calls ? (i + 1) * call_us : wall;
    }
    timeline_infer(&timeline, &test_device);
    Verdict verdict = judge(&timeline, &test_device, NONE);
    timeline_free(&timeline);
    return verdict;
}

TEST(a_line_of_small_memsets_is_launch_bound_on_the_host_or_on_the_device) {
    Verdict slow_host = verdict_on_memsets(3, 3020);
    assert_int_equal(slow_host.limit, LIMIT_LAUNCH);
    assert_near(slow_host.lost, 3018, 3);
    assert_near(slow_host.parts[PART_ISSUE], 3000, 10);
    Verdict slow_device = verdict_on_memsets(1, 3020);
    assert_int_equal(slow_device.limit, LIMIT_LAUNCH);
    assert_near(slow_device.parts[PART_WAIT], 3000, 30);
}

// As cuBLAS and a kernel of 32 blocks were timed on an H100, by CUPTI.
TEST(a_kernel_that_runs_long_beside_a_larger_one_is_not_said_to_fill_the_sms) {
    Sketch sketch = {0};
    int first = call(&sketch, DO_KERNEL, 0, 0, 12);
    int second = call(&sketch, DO_KERNEL, 0, 12, 20);
    call(&sketch, DO_FINISH, 0, 20, 661);
    kernel(&sketch, first, 14, 355);
    kernel(&sketch, second, 23, 654);
    Span *product = &sketch.spans[3];
    Span *small = &sketch.spans[4];
    product->block_alone = small->block_alone = NAN;
    product->footprint = (Footprint){256, 49152, 202};
    product->grid = test_device.sms - 4;
    product->blocks_per_sm = 1;
    small->footprint = (Footprint){256, 4160, 32};
    small->grid = 32;
    small->blocks_per_sm = 8;
    small->alone = 356;
    Verdict verdict = verdict_on(&sketch);
    assert_int_equal(verdict.limit, LIMIT_SM_RESOURCES);
    assert_near(verdict.lost, 275, 1);
    assert_has(verdict.evidence, "took 631 us, 1.8x its 356 us alone");
}
