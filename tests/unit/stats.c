#include "base/stats.h"
#include "experiment/measure/calibrations.h"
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
