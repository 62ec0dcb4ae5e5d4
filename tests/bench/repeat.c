// Whether a run's intervals say what the next run will give.
#include <math.h>

#include "base/alloc.h"
#include "bench/bench.h"

enum { RUNS = 10 };

typedef struct {
    int intervals, held;
    double *differences; // of each launch-bound point in each run, from the median of the runs
    int launch_bound;
} Tally;

static void tally_point(Tally *tally, const Timed *runs, int point) {
    double walls[RUNS];
    for (int run = 0; run < RUNS; run++)
        walls[run] = runs[run].results.rows[point].figures.wall.median;
    double middle = median(walls, RUNS);
    for (int run = 0; run < RUNS; run++) {
        const Row *row = &runs[run].results.rows[point];
        Estimate wall = row->figures.wall;
        tally->intervals++;
        tally->held += wall.low <= middle && middle <= wall.high;
        if (row->verdict.limit == LIMIT_LAUNCH)
            PUSH(tally->differences, tally->launch_bound, 100 * fabs(wall.median / middle - 1));
    }
}

void bench_repeat(void) {
    printf("\nThe default sweep, %d times\n", RUNS);
    Timed runs[RUNS];
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        runs[run] = TIMED_RUN("run", "configs/fanout.ini");
        seconds[run] = runs[run].seconds;
    }
    Tally tally = {.differences = NEW(double, 1)};
    for (int point = 0; point < runs->results.row_count; point++)
        tally_point(&tally, runs, point);
    double usual = median(seconds, RUNS);
    printf("  a run takes %.1f s, and at most %.1f s (target: 15 s)", usual, seconds[RUNS - 1]);
    target(seconds[RUNS - 1] <= 15);
    printf("  intervals that hold the median of the runs: %d of %d (target: 90%%)", tally.held,
           tally.intervals);
    target(tally.held >= 0.9 * tally.intervals);
    double difference = median(tally.differences, tally.launch_bound);
    double most = tally.differences[tally.launch_bound * 9 / 10];
    printf("  launch-bound points lie %.1f%% from it, and nine in ten within %.1f%% (target: 3%%)",
           difference, most);
    target(most <= 3);
    free(tally.differences);
    for (int run = 0; run < RUNS; run++)
        results_free(&runs[run].results);
}
