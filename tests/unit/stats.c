#include "base/stats.h"
#include "experiment/measure/calibrations.h"
#include "experiment/measure/point_samples.h"
#include "support/testing.h"

TEST(the_interval_has_the_ranks_of_the_binomial_table) {
    const int table[][3] = {{6, 1, 6}, {9, 2, 8}, {20, 6, 15}, {100, 40, 61}};
    for (int row = 0; row < COUNT_OF(table); row++) {
        double values[100];
        for (int i = 0; i < table[row][0]; i++)
            values[i] = table[row][0] - i;
        Estimate estimate = estimate_median(values, table[row][0]);
        assert_near(estimate.median, (table[row][0] + 1) / 2.0, 0);
        assert_near(estimate.low, table[row][1], 0);
        assert_near(estimate.high, table[row][2], 0);
    }
    assert_true(isnan(estimate_median((double[]){1, 2, 3, 4, 5}, 5).low));
}

TEST(the_interval_holds_the_true_median_19_times_in_20) {
    int held = 0;
    for (int trial = 0; trial < 2000; trial++) {
        double values[60];
        int count = 6 + random_below(55);
        for (int i = 0; i < count; i++)
            values[i] = pow(random_below(100001) / 50000.0, 4); // skewed, with its median at 1
        Estimate estimate = estimate_median(values, count);
        held += estimate.low <= 1 && 1 <= estimate.high;
    }
    assert_in_range(held, 1900, 1980);
}

TEST(one_wild_point_does_not_move_the_slope) {
    assert_near(robust_slope((double[]){1, 2, 3, 4, 5, 6}, (double[]){5, 10, 900, 20, 25, 30}, 6),
                5, 1e-9);
}

static void add_round(PointSamples *trial, double wall) {
    Timeline timeline = {NEW(Span, 1), .count = 1};
    timeline.spans[0].end = wall;
    samples_add_round(trial, &(Round){.readings = {{.wall = wall}}, .count = 1}, &timeline);
    timeline_free(&timeline);
}

// As the sampler does. Each process has a level of its own, and each round takes 1 ms.
static void sample_fully(PointSamples *trial, int between, int within) {
    while (!samples_are_enough(trial)) {
        samples_enter_process(trial);
        double level = 1000 + random_below(2 * between + 1) - between;
        while (!samples_are_enough_here(trial)) {
            add_round(trial, level + random_below(2 * within + 1) - within);
            trial->spent_ns += MILLISECOND;
            trial->spent_here_ns += MILLISECOND;
        }
    }
}

TEST(sampling_stops_at_the_precision_but_not_before_the_least_rounds_and_processes) {
    PointSamples trial = {.point = point_with("min_rounds=20")};
    sample_fully(&trial, 1, 1);
    assert_int_equal(trial.rounds, 20);
    assert_int_equal(trial.processes, 6);
    assert_true(samples_are_settled(&trial));
    assert_near(timeline_wall(&trial.typical), samples_wall(&trial), 1.01);
    samples_free(&trial);
}

TEST(noisy_sampling_stops_unsettled_at_the_time_cap) {
    PointSamples trial = {.point = point_with("max_time=24ms")};
    sample_fully(&trial, 0, 500);
    assert_in_range(trial.rounds, 24, 27);
    assert_false(samples_are_settled(&trial));
    samples_free(&trial);
}

TEST(the_interval_holds_what_other_processes_give_though_each_agrees_with_itself) {
    int held = 0;
    for (int run = 0; run < 400; run++) {
        PointSamples trial = {.point = point_with("max_time=20ms")};
        sample_fully(&trial, 100, 2);
        Estimate wall = samples_figures(&trial).wall;
        held += wall.low <= 1000 && 1000 <= wall.high;
        samples_free(&trial);
    }
    assert_in_range(held, 375, 399);
}

TEST(a_kernel_keeps_the_effort_that_its_first_process_found) {
    Calibrations known = {0};
    static const struct {
        const char *settings;
        uint64_t found, kept;
    } asked[] = {{"streams=2", 100, 100}, {"streams=64", 103, 100}, {"length=2ms", 206, 206}};
    for (int i = 0; i < COUNT_OF(asked); i++) {
        Point point = point_with("kernel=compute; %s", asked[i].settings);
        AloneTimes alone_times = {.of = {{.effort = asked[i].found}}};
        keep_first_calibrations(&known, &point, &alone_times);
        assert_int_equal(alone_times.of[0].effort, asked[i].kept);
    }
    free(known.at);
}
