// The harness beside plain CUDA, taking turns in one process. A harness round here is the very call
// that the GPU child makes for `streamlab run`.
#include <math.h>

#include "base/alloc.h"
#include "bench/bench.h"
#include "bench/plain.h"
#include "bench/plain_controls.h"
#include "core_probe.h"
#include "experiment/config/launch.h"
#include "experiment/measure/protocol.h"
#include "support/points.h"

enum { MOST_TURNS = 200, LEAST_TURNS = 10 };
#define TURNS_TIME_US 100e3

typedef struct {
    double harness, plain, plain_again; // medians over the turns
} Match;

static Reply answer(const Request *request) {
    Reply reply = {0};
    Timeline timeline = {0};
    backend_answer(request, &reply, &timeline);
    timeline_free(&timeline);
    require(reply.status == STATUS_OK, &reply.error);
    return reply;
}

static RoundMedians harness_round(const Request *request, int *samples) {
    Round round = answer(request).round;
    double walls[ROUND_MOST_SAMPLES];
    double probes[ROUND_MOST_SAMPLES];
    for (int i = 0; i < round.count; i++) {
        walls[i] = round.readings[i].wall;
        probes[i] = round.readings[i].probe;
    }
    *samples = round.count;
    return (RoundMedians){median(walls, round.count), median(probes, round.count)};
}

// Of the rounds that a quiet core took.
static double quiet_wall(const RoundMedians *rounds, int count) {
    double values[MOST_TURNS];
    for (int i = 0; i < count; i++)
        values[i] = rounds[i].probe;
    sort_values(values, count);
    double limit = busy_limit(values, count);
    int quiet = 0;
    for (int i = 0; i < count; i++)
        if (rounds[i].probe <= limit)
            values[quiet++] = rounds[i].wall;
    return median(values, quiet);
}

static Match take_turns(Point point, PlainMode mode) {
    Request request = {.question = ASK_ALONE, .point = point};
    request.alone_times = answer(&request).alone_times;
    request.question = ASK_ROUND;
    int samples = 0;
    double wall = harness_round(&request, &samples).wall;
    int turns = (int)fmax(LEAST_TURNS, fmin(MOST_TURNS, TURNS_TIME_US / wall / samples));
    RoundMedians rounds[3][MOST_TURNS];
    for (int turn = 0; turn < turns; turn++)
        for (int i = 0; i < 3; i++) {
            int side = (turn + (turn % 2 ? i : 3 - i)) % 3; // every order, in six turns
            rounds[side][turn] =
                side == 0 ? harness_round(&request, &samples)
                          : plain_round(mode, (int)point.streams, point.work.length, samples);
        }
    return (Match){quiet_wall(rounds[0], turns), quiet_wall(rounds[1], turns),
                   quiet_wall(rounds[2], turns)};
}

static void compare(Launch launch, int streams, const char *length) {
    Point point = point_with("kernel=spin; launch=%s; streams=%d; length=%s; threads=%d",
                             launch_modes[launch].name, streams, length, PLAIN_THREAD_COUNT);
    Match match = take_turns(point, (PlainMode)launch);
    printf("  %-8s %7d %7s %10.1f %10.1f %7.3f %12.3f", launch_modes[launch].name, streams, length,
           match.harness, match.plain, match.harness / match.plain,
           match.plain_again / match.plain);
    target(fabs(match.harness - match.plain) <= fmax(1, 0.03 * match.plain));
}

// The copy after a kernel starts in steps, so a fraction of a microsecond can cost several.
void bench_steps(void) {
    static const int lengths_ns[] = {0, 250, 500, 750, 1000, 1500, 2000, 4000, 6000, 8000, 10000};
    puts("\nOne plain kernel and its copy, against the kernel's length\n  length us  wall us");
    for (int i = 0; i < COUNT_OF(lengths_ns); i++)
        printf("  %9.2f %8.1f\n", lengths_ns[i] / 1e3,
               plain_round(PLAIN_FUSED, 1, lengths_ns[i], 501).wall);
}

void bench_overhead(void) {
    static const int counts[] = {1, 16, 128};
    static const char *const lengths[] = {"0", "10us", "100us", "1ms"};
    puts("\nWall time through the harness against plain CUDA (target: within 3% or 1 us)\n"
         "  launch   streams  length harness us   plain us   ratio  plain/plain");
    for (Launch launch = LAUNCH_STREAMS; launch <= LAUNCH_FUSED; launch++)
        for (int i = 0; i < COUNT_OF(counts); i++)
            for (int j = 0; j < COUNT_OF(lengths); j++)
                compare(launch, counts[i], lengths[j]);
}

static void compare_control(const char *what, double harness, double plain) {
    printf("  %-36s %10.1f %10.1f %7.3f", what, harness, plain, harness / plain);
    target(fabs(harness - plain) <= fmax(15, 0.05 * plain));
}

static void take_turns_at_control(const Point *point) {
    enum { TURNS = 15 };
    Request request = {.question = ASK_ALONE, .point = *point};
    request.alone_times = answer(&request).alone_times;
    request.question = ASK_ROUND;
    double walls[2][TURNS];
    double latencies[2][TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        Reading harness = answer(&request).round.readings[0];
        PlainReading plain = plain_control(point->experiment);
        walls[0][turn] = harness.wall;
        walls[1][turn] = plain.wall;
        latencies[0][turn] = harness.latency;
        latencies[1][turn] = plain.latency;
    }
    compare_control(point->experiment, median(walls[0], TURNS), median(walls[1], TURNS));
    if (point->watch)
        compare_control("  its latency", median(latencies[0], TURNS), median(latencies[1], TURNS));
}

void bench_controls(void) {
    Timed predicted =
        TIMED_RUN("predict", "tests/fixtures/controls.ini", "--no-rerun"); // for its points
    printf(
        "\nStream controls through the harness against plain CUDA (target: within 5%% or 15 us)\n"
        "  %-36s harness us   plain us   ratio\n",
        "case");
    for (int i = 0; i < predicted.results.row_count; i++)
        take_turns_at_control(&predicted.results.rows[i].point);
    results_free(&predicted.results);
}

void bench_gains(void) {
    Timed modes = TIMED_RUN("run", "configs/launch-modes.ini", "length=10us", "--no-rerun");
    const Row *rows = modes.results.rows;
    const Row *best = rows;
    puts("\nWhat each mode gains over streams, at 16 x 10 us");
    for (const Row *row = rows; row < rows + modes.results.row_count; row++) {
        double wall = row->figures.wall.median;
        printf("  %-30s %6.1f us %5.2fx\n",
               point_describe(&row->point, KEY_BIT(KEY_LAUNCH) | KEY_BIT(KEY_RESULT)).text, wall,
               rows->figures.wall.median / wall);
        if (!launch_of(&row->point)->gated && wall < best->figures.wall.median)
            best = row;
    }
    Match match = take_turns(best->point, PLAIN_LONE);
    printf("  the best, %.1f us, against one plain kernel, %.1f us: %.2fx (target: 1.1x)",
           match.harness, match.plain, match.harness / match.plain);
    target(match.harness <= 1.1 * match.plain);
    results_free(&modes.results);
}
