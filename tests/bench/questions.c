// The targets of the pipeline, the loop and traces.
#include <stdlib.h>

#include "base/alloc.h"
#include "bench/bench.h"
#include "experiment/figures/own_figures.h"
#include "results/sweep.h"
#include <sys/stat.h>
#include <time.h>

#define LAUNCH_TIME BENCH_FOLDERS "/launch-us"
#define MILLION "build/pitfalls million >" LAUNCH_TIME

static void bench_pipeline(void) {
    Timed run =
        TIMED_RUN("run", "configs/pipeline.ini", "host_memory=pinned", "order=depth", "streams=4");
    Sweep sweep = {0};
    sweep_next(&sweep, &run.results);
    const Row *best = rows_quickest(sweep.good);
    double wall = best->figures.wall.median;
    double bound = own_figure(best, PIPELINE_BOUND);
    printf("  256 MiB in %ld chunks: %s against a bound of %s, %.2fx (target: 1.1x)",
           (long)best->point.chunks, about_time(wall).text, about_time(bound).text, wall / bound);
    target(wall <= 1.1 * bound);
    sweep_free(&sweep);
    results_free(&run.results);
}

static void bench_loop(void) {
    Timed run = TIMED_RUN("run", "configs/loop.ini", "passes=1000");
    const Row *rows = run.results.rows;
    double plain = own_figure(&rows[CONTROL_SYNC], LOOP_PASS_OVERHEAD);
    double best = INFINITY;
    for (Control control = CONTROL_WHILE; control <= CONTROL_PERSISTENT; control++)
        best = fmin(best, own_figure(&rows[control], LOOP_PASS_OVERHEAD));
    printf("  overhead a pass: %.1f us driven by the device, %.1f us with a copy, %.2f of it "
           "(target: 0.2)",
           best, plain, best / plain);
    target(best <= plain / 5);
    results_free(&run.results);
}

void bench_questions(void) {
    puts("\nThe pipeline, and the loop at 1000 passes");
    bench_pipeline();
    bench_loop();
}

static double launch_time(void) {
    Error error;
    char *text = file_read(LAUNCH_TIME, KIB, NULL, &error);
    require(text, &error);
    double us = strtod(text, NULL);
    free(text);
    return us;
}

static double figure_from(const char *command) {
    Error error;
    require(system(command) == 0 || FAIL(&error, "this failed: %s", command), &error);
    return launch_time();
}

#define CUPTI_ALONE "CUDA_INJECTION64_PATH=$PWD/build/libcupti-alone.so "
#define GENERATOR "python3 -B tests/programs/known/text_generator.py"
#define ITS_TIME " 2>/dev/null | sed -n 's/^elapsed_ms //p' >" LAUNCH_TIME

#define TRACED(flags)                                                           \
    "rm -rf " BENCH_FOLDERS "/python; build/streamlab trace --no-graphs " flags \
    " --out " BENCH_FOLDERS "/python -- "

enum { PLAIN, WAYS = 3, ROUNDS = 5 };

// Gives how much slower each way of running the Python program is than the plain one, in percent.
// The quickest run is the least disturbed.
static bool time_python(const char *const commands[WAYS], double slower[WAYS]) {
    double times[WAYS];
    for (int run = 0; run < WAYS * ROUNDS; run++) {
        double time = figure_from(commands[run % WAYS]);
        if (time <= 0) {
            puts("  text_generator.py did not run, and was skipped; it needs PyTorch");
            return false;
        }
        times[run % WAYS] = run < WAYS ? time : fmin(time, times[run % WAYS]);
    }
    for (int way = 0; way < WAYS; way++)
        slower[way] = 100 * (times[way] / times[PLAIN] - 1);
    printf("  text_generator.py takes %.0f ms\n", times[PLAIN]);
    return true;
}

static void bench_python(void) {
    enum { ALONE = 1, WHOLE };
    static const char *const commands[WAYS] = {GENERATOR ITS_TIME, CUPTI_ALONE GENERATOR ITS_TIME,
                                               TRACED("") GENERATOR ITS_TIME};
    double slower[WAYS];
    if (!time_python(commands, slower))
        return;
    printf("  it takes %.0f%% more traced; CUPTI alone adds %.0f%% (target: 12 points more)",
           slower[WHOLE], slower[ALONE]);
    target(slower[WHOLE] <= slower[ALONE] + 12);
}

// The short period ends while the program is still starting.
void bench_periods(void) {
    enum { DELAYED = 1, ENDED };
    static const char *const commands[WAYS] = {GENERATOR ITS_TIME,
                                               TRACED("--delay 1000s") GENERATOR ITS_TIME,
                                               TRACED("--duration 1ms") GENERATOR ITS_TIME};
    Error error;
    puts("\nA program outside the period that is traced");
    require(make_folders(BENCH_FOLDERS, &error), &error);
    double slower[WAYS];
    if (!time_python(commands, slower))
        return;
    printf("  before the period it takes %.1f%% more (target: 2%%)", slower[DELAYED]);
    target(slower[DELAYED] < 2);
    printf("  after it, it takes %.1f%% more (target: 2%%)", slower[ENDED]);
    target(slower[ENDED] < 2);
}

// The program writes its figure as it ends, and all the time after that is the analysis's.
void bench_trace(void) {
    Error error;
    puts("\nA million kernels, traced");
    require(make_folders(BENCH_FOLDERS, &error), &error);
    double plain = figure_from(MILLION);
    double with_cupti = figure_from(CUPTI_ALONE MILLION);
    Timed run = TIMED_RUN("trace", "--", "sh", "-c", (MILLION));
    struct stat file;
    require(stat(LAUNCH_TIME, &file) == 0 || FAIL(&error, "cannot find " LAUNCH_TIME), &error);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double seconds = (double)(now.tv_sec - file.st_mtim.tv_sec) +
                     (double)(now.tv_nsec - file.st_mtim.tv_nsec) / SECOND;
    double kernels = run.results.explanation->gpus->kernels;
    printf("  %.0f kernels analysed, fixes included, in %.1f s and %.0f MB (target: 10 s, 500 MB)",
           kernels, seconds, run.parent_mb);
    target(kernels >= 1e6 && seconds < 10 && run.parent_mb < 500);
    printf("  a launch takes %.2f us plain, and %.2f us more traced; CUPTI alone adds %.2f us "
           "(target: 1 us more)",
           plain, launch_time() - plain, with_cupti - plain);
    target(launch_time() - with_cupti <= 1);
    results_free(&run.results);
    bench_python();
}
