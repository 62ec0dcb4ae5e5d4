// Whether a run's intervals say what the next run will give.
#include <math.h>

#include "base/alloc.h"
#include "bench/bench.h"

enum { RUNS = 10 };

typedef struct {
    int intervals, held;
    // Of each launch-bound point in each run, in percent: how far it lies from the median of the
    // runs, and how far its interval reaches.
    double *differences, *reaches;
    int launch_bound, launch_bound_held, unsettled;
    double samples, busy_samples;
} Tally;

static void tally_launch_bound(Tally *tally, const Row *row, double middle) {
    Estimate wall = row->figures.wall;
    int at = tally->launch_bound++;
    tally->differences[at] = 100 * fabs(wall.median / middle - 1);
    tally->reaches[at] = 100 * fmax(wall.high - wall.median, wall.median - wall.low) / wall.median;
    tally->launch_bound_held += wall.low <= middle && middle <= wall.high;
    tally->unsettled += row->status == STATUS_UNSETTLED;
}

static void tally_point(Tally *tally, const Timed *runs, int point) {
    double walls[RUNS];
    for (int run = 0; run < RUNS; run++)
        walls[run] = runs[run].results.rows[point].figures.wall.median;
    double middle = median(walls, RUNS);
    for (int run = 0; run < RUNS; run++) {
        const Row *row = &runs[run].results.rows[point];
        tally->intervals++;
        tally->held += row->figures.wall.low <= middle && middle <= row->figures.wall.high;
        tally->samples += row->figures.samples;
        tally->busy_samples += row->figures.samples * row->figures.busy_percent / 100;
        if (row->verdict.limit == LIMIT_LAUNCH)
            tally_launch_bound(tally, row, middle);
    }
}

static void print_tally(Tally *tally) {
    int count = tally->launch_bound;
    printf("  %.0f%% of the samples met a busy core, and %d of %d launch-bound points were "
           "unsettled\n",
           100 * tally->busy_samples / tally->samples, tally->unsettled, count);
    printf("  intervals that hold the median of the runs: %d of %d, and %d of the %d launch-bound "
           "(target: 90%%)",
           tally->held, tally->intervals, tally->launch_bound_held, count);
    target(tally->held >= 0.9 * tally->intervals && tally->launch_bound_held >= 0.9 * count);
    double difference = median(tally->differences, count);
    double most = tally->differences[count * 9 / 10];
    printf("  launch-bound points lie %.1f%% from it, and nine in ten within %.1f%% (target: 3%%)",
           difference, most);
    target(most <= 3);
    double reach = median(tally->reaches, count);
    printf("  their typical interval reaches %.1f%% (target: 4%%)", reach);
    target(reach <= 4);
}

void bench_repeat(void) {
    printf("\nThe default sweep, %d times\n", RUNS);
    Timed runs[RUNS];
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        runs[run] = TIMED_RUN("run", "configs/fanout.ini");
        seconds[run] = runs[run].seconds;
    }
    double usual = median(seconds, RUNS);
    printf("  a run takes %.1f s, and at most %.1f s (target: 8 s)", usual, seconds[RUNS - 1]);
    target(usual <= 8);
    int points = runs->results.row_count;
    Tally tally = {.differences = NEW(double, RUNS *points), .reaches = NEW(double, RUNS *points)};
    for (int point = 0; point < points; point++)
        tally_point(&tally, runs, point);
    print_tally(&tally);
    free(tally.differences);
    free(tally.reaches);
    for (int run = 0; run < RUNS; run++)
        results_free(&runs[run].results);
}
