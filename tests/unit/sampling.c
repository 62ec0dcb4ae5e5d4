// When a point has enough samples, and which of them count.
#include <sched.h>

#include "base/stats.h"
#include "core_probe.h"
#include "experiment/config/build.h"
#include "experiment/measure/core_watch.h"
#include "experiment/measure/point_samples.h"
#include "support/testing.h"

#define QUIET 3.0
#define BUSY 5.0
#define LIMIT 3.24

// A made-up host. Times are 1000 us on a quiet core, and 1270 us on a busy one.
typedef struct {
    int between, within; // how far a process and a round may stray, in microseconds
    int busy_percent;
    double issuing; // the share of the wall time
} Host;

static int stray(int most) {
    return random_below(2 * most + 1) - most;
}

static void add_round(PointSamples *samples, Host host, double quiet_wall) {
    bool is_busy = random_below(100) < host.busy_percent;
    double wall = quiet_wall * (is_busy ? 1.27 : 1);
    Timeline timeline = {NEW(Span, 2), .count = 2};
    timeline.spans[0] = (Span){0, host.issuing * wall, .action = DO_KERNEL};
    timeline.spans[1] = (Span){host.issuing * wall, wall, .action = DO_FINISH};
    Reading reading = {wall, host.issuing * wall, .probe = is_busy ? BUSY : QUIET};
    samples_add_round(samples, &(Round){{reading}, .count = 1}, &timeline);
    samples->spent_ns += MILLISECOND;
    timeline_free(&timeline);
}

typedef struct {
    Figures figures;
    bool is_settled;
    double typical_wall;
} Sampled;

// As the sampler does. Each round takes 1 ms.
static Sampled sampled(const char *settings, Host host) {
    PointSamples samples = {point_with("%s", settings), .busy_limit = LIMIT};
    for (int process = 1; point_needs_round(&samples, process, USUAL_PROCESSES); process++) {
        double level = 1000 + stray(host.between);
        while (point_needs_round(&samples, process, USUAL_PROCESSES))
            add_round(&samples, host, level + stray(host.within));
        samples.rounds_here = 0;
    }
    int count = 0;
    Sample *all = rounds_samples(samples.rounds, LIMIT, &count);
    Sampled result = {samples_figures(&samples, all, count), samples_are_settled(&samples),
                      timeline_wall(&samples.typical)};
    free(all);
    samples_free(&samples);
    return result;
}

TEST(sampling_stops_at_the_precision_but_not_before_the_least_rounds_and_processes) {
    Sampled steady = sampled("min_rounds=20", (Host){1, 1, .issuing = 0.01});
    assert_int_equal(steady.figures.rounds, 20);
    assert_int_equal(steady.figures.processes, 3);
    assert_true(steady.is_settled);
    assert_near(steady.typical_wall, steady.figures.wall.median, 2.01);
}

TEST(noisy_sampling_stops_unsettled_at_the_time_cap) {
    Sampled noisy = sampled("max_time=24ms", (Host){0, 500, .issuing = 0.9});
    assert_int_equal(noisy.figures.rounds, 24);
    assert_false(noisy.is_settled);
}

TEST(launch_bound_work_counts_only_quiet_samples_and_keeps_the_rest) {
    Sampled shared = sampled("streams=2", (Host){0, 10, 70, .issuing = 0.9});
    assert_true(shared.is_settled);
    assert_near(shared.figures.wall.median, 1000, 8);
    assert_near(shared.figures.submit, 900, 8);
    assert_near(shared.typical_wall, 1000, 10);
    assert_near(shared.figures.busy_wall, 1270, 8);
    assert_near(shared.figures.samples * (1 - shared.figures.busy_percent / 100), 15, 1e-6);
}

TEST(a_long_kernel_takes_no_more_rounds_on_a_busy_core) {
    assert_int_equal(sampled("streams=2", (Host){0, 1, 100, .issuing = 0.05}).figures.rounds, 8);
}

TEST(a_point_that_never_meets_a_quiet_core_is_unsettled) {
    Sampled busy = sampled("max_time=30ms", (Host){0, 1, 100, .issuing = 0.9});
    assert_false(busy.is_settled);
    assert_int_equal(busy.figures.rounds, 30);
    assert_near(busy.figures.wall.median, 1270, 2);
    assert_near(busy.figures.busy_percent, 100, 0);
}

TEST(nine_in_ten_intervals_hold_whether_rounds_or_processes_stray_most) {
    const Host hosts[] = {{15, 70, 50, .issuing = 0.9}, {40, 10, 0, .issuing = 0.9}};
    for (const Host *host = hosts; host < hosts + COUNT_OF(hosts); host++) {
        int held = 0;
        for (int run = 0; run < 400; run++) {
            Estimate wall = sampled("max_time=50ms", *host).figures.wall;
            held += wall.low <= 1000 && 1000 <= wall.high;
        }
        assert_in_range(held, 360, 399);
    }
}

// So many readings are quiet, and the others lie evenly between two values.
static double limit_among(int quiet, double from, double to) {
    double readings[1000];
    for (int i = 0; i < COUNT_OF(readings); i++)
        readings[i] = i < quiet ? QUIET + random_below(30) / 1e3
                                : from + (to - from) * random_below(1000) / 1e3;
    readings[0] = 1; // an interrupt fell in both runs of multiplies
    sort_values(readings, COUNT_OF(readings));
    return busy_limit(readings, COUNT_OF(readings));
}

TEST(only_a_sharp_floor_tells_a_quiet_core_from_a_busy_one) {
    assert_near(limit_among(400, 3.4, 7), LIMIT, 0.02);
    assert_near(limit_among(40, 3.4, 7), LIMIT, 0.02);
    assert_near(limit_among(1000, 0, 0), LIMIT, 0.02);
    assert_true(isinf(limit_among(0, 3.4, 4.4)));
    assert_true(isinf(busy_limit(NULL, 0)));
}

TEST(a_search_for_a_quiet_core_leaves_the_thread_unpinned) {
    cpu_set_t before;
    cpu_set_t after;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    const double limits[] = {0, INFINITY};
    for (int i = 0; i < COUNT_OF(limits); i++) {
        move_to_quiet_core(limits[i]);
        assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
        assert_true(CPU_EQUAL(&before, &after));
    }
}

static char *calls_of(const Point *point) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = must_exist(open_memstream(&text, &size));
    Plan plan = plan_build(point);
    plan_print(out, &plan);
    plan_free(&plan);
    assert_int_equal(fclose(out), 0);
    return text;
}

TEST(points_that_share_samples_make_the_same_calls) {
    int shared = 0;
    for (int i = 0; i < 3000; i++) {
        Point point = random_point(random_below);
        point.streams = random_below(2) ? 1 : point.streams;
        Point other = point;
        other.launch = random_below(LAUNCH_COUNT);
        other.order = random_below(2);
        Error impossible;
        if (!point_differences(&point, &other) || !points_do_the_same(&point, &other) ||
            !plan_is_possible(&point, &impossible) || !plan_is_possible(&other, &impossible))
            continue;
        char *calls[] = {calls_of(&point), calls_of(&other)};
        assert_string_equal(calls[0], calls[1]);
        free(calls[0]);
        free(calls[1]);
        shared++;
    }
    assert_true(shared > 100);
}
