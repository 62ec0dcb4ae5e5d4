// Whole runs of the program: how long they take, how well they repeat, and how they scale.
#include <math.h>

#include "bench/bench.h"

#define LINEAR_SLACK 1.25
#define MOST_HEAP_MB 100.0
enum { REPEATS = 5 };

static int unsettled_count(const Results *results) {
    int count = 0;
    for (int i = 0; i < results->row_count; i++)
        count += results->rows[i].status != STATUS_OK;
    return count;
}

static void time_pipeline(void) {
    Timed run = TIMED_RUN("run", "configs/pipeline.ini");
    printf("  configs/pipeline.ini: %.1f s, %d of %d points unsettled (target: 15 s)", run.seconds,
           unsettled_count(&run.results), run.results.row_count);
    target(run.seconds <= 15);
    results_free(&run.results);
}

static void time_short_sweep(void) {
    double seconds[REPEATS];
    int unsettled = 0;
    for (int i = 0; i < REPEATS; i++) {
        Timed run = TIMED_RUN("run", "streams=1..16", "length=100us");
        seconds[i] = run.seconds;
        unsettled += unsettled_count(&run.results);
        results_free(&run.results);
    }
    double middle = median(seconds, REPEATS);
    printf("  n = 1..16 at 100 us: %.2f s (%.2f to %.2f), unsettled points: %d in %d runs (target: "
           "2.5 s)",
           middle, seconds[0], seconds[REPEATS - 1], unsettled, REPEATS);
    target(middle <= 2.5);
}

static void repeat_point(const char *length) {
    double walls[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        Timed run = TIMED_RUN("run", "streams=16", length);
        walls[i] = run.results.rows[0].figures.wall.median;
        results_free(&run.results);
    }
    sort_values(walls, REPEATS);
    double spread = 100 * (walls[REPEATS - 1] / walls[0] - 1);
    printf("  n = 16, %s, in %d runs: %.1f to %.1f us, %.2f%% apart (target: 1%%)", length, REPEATS,
           walls[0], walls[REPEATS - 1], spread);
    target(spread <= 1);
}

// The child's growth is mostly the driver's, so the sum is an upper bound on the harness's heap.
static void compare_sizes(const char *what, Timed small, Timed large, double factor) {
    double heap = large.parent_mb + fmax(0, large.child_mb - small.child_mb);
    printf("  %s: %.1f s against %.1f s, %.1fx (target: linear, %.0fx)", what, large.seconds,
           small.seconds, large.seconds / small.seconds, factor);
    target(large.seconds <= LINEAR_SLACK * factor * small.seconds);
    printf(
        "    parent %.0f MB against %.0f, child %.0f MB against %.0f (target: heap under 100 MB)",
        large.parent_mb, small.parent_mb, large.child_mb, small.child_mb);
    target(heap < MOST_HEAP_MB);
    results_free(&small.results);
    results_free(&large.results);
}

// A fixed number of rounds, so that the time shows the work and not the noise.
static Timed run_streams(const char *streams) {
    return TIMED_RUN("run", streams, "length=10us", "min_rounds=100", "max_time=0", "--no-rerun");
}

void bench_sweeps(void) {
    puts("\nWhole runs, graphs aside");
    time_short_sweep();
    time_pipeline();
}

void bench_process(void) {
    puts("\nHow whole runs repeat and scale, graphs aside");
    repeat_point("length=1ms");
    repeat_point("length=10ms");
    compare_sizes("1024 streams against 128", run_streams("streams=128"),
                  run_streams("streams=1024"), 8);
    // Ten sizes of a copy that no step makes: the same points, ten times over.
    Timed once = TIMED_RUN("run", "configs/fanout.ini");
    compare_sizes("10 times the default's points", once,
                  TIMED_RUN("run", "configs/fanout.ini", "bytes=1KiB..10KiB by 1KiB"), 10);
}
