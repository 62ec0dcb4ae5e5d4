// Stands where src/experiment/cuda would, so that the parent's side can be tested with no GPU. Each
// call takes 4 us, and all work overlaps. The user's kernel takes 100 us a block. FAKE_GPU changes
// that:
//
//   h100             plays each plan by CUDA's rules, as the model does for that card
//   crash:3          goes wrong at 3 streams, as do hang:3 and wrong:3
//   deaf:3           there runs one stream fewer than it was asked for
//   hasty:3          there has its result before the kernels have ended
//   noisy            never settles
//   moody            takes 10 us longer in each new process
//   shared-core      takes a quarter longer over each call in two of three rounds
//   crowded-core     does so in every round
//   vague-probe      only reads unevenly
//   throttled        drops the clock
//   signal:INT       sends that signal to streamlab while it analyses a trace
//   waiting          makes the user's work a host function that waits for its kernel
//   unrepeatable     changes the output of the user's kernel, and racy:3 does so on 3 streams
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/config/calls.h"
#include "experiment/config/steps.h"
#include "experiment/figures/own_figures.h"
#include "experiment/measure/protocol.h"
#include "experiment/predict/predictor.h"
#include "experiment/readings/infer.h"
#include "support/devices.h"
#include "support/points.h"

#define CALL_US 4.0

static bool is_set(const char *mood) {
    const char *setting = getenv("FAKE_GPU");
    return setting && strcmp(setting, mood) == 0;
}

static bool is_set_for(const char *fault, const Point *point) {
    return is_set(label("%s:%ld", fault, (long)point->streams).text);
}

static void give_alone_times(const Point *point, Reply *reply) {
    Steps steps = point_steps(point);
    for (int i = 0; i < steps.count; i++) {
        const Work *work = &steps.at[i].work;
        double alone = kernel_is_own(work->kernel) ? 100 * (double)work->grid
                                                   : fmax(1, ns_to_us(work->length));
        reply->alone_times.of[i] = (Alone){0,
                                           alone,
                                           alone,
                                           NAN,
                                           {(int)work->block, 0, 32},
                                           .blocks_per_sm = 32,
                                           .waits = is_set("waiting")};
        if (work->block > test_device.threads_per_block) {
            reply->status = STATUS_SKIPPED;
            error_set(&reply->error, "the block is too large");
        }
    }
}

static void play(Timeline *timeline, double call_us, double join_us) {
    Span *spans = timeline->spans;
    double last_end = 0;
    int finish = 0;
    for (int i = 0; i < timeline->count; i++) {
        Span *span = &spans[i];
        finish = span->place == ON_HOST ? i : finish;
        span->start = span->place == ON_DEVICE ? spans[span->call].start + call_us
                      : i > 0                  ? spans[i - 1].end
                                               : 0;
        if (span->place == ON_DEVICE && span->after != NONE)
            span->start = fmax(span->start, spans[span->after].end);
        span->end = span->start + (span->place == ON_HOST ? call_us
                                   : span_is_work(span)   ? span->alone
                                                          : 0);
        span->end += span_is_waiting_code(span) ? spans[span->awaits].alone + call_us : 0;
        span->block_time = span->block_alone;
        last_end = fmax(last_end, span->end);
    }
    spans[finish].end = last_end + join_us;
    timeline_infer(timeline, &test_device);
}

static Profile shipped_h100(void) {
    Profile profile;
    Error error;
    if (!profile_load("h100", &profile, &error))
        exit(give_up(&error, EXIT_FAILED));
    return profile;
}

static unsigned seed;

// Each process leaves a byte in a file in the working folder.
static double mood_us(void) {
    static long number;
    if (!is_set("moody") || number > 0)
        return 10.0 * (double)number;
    FILE *tally = must_exist(fopen("processes", "a"));
    number = fputc('.', tally) == EOF ? 0 : ftell(tally);
    return fclose(tally) == 0 ? 10.0 * (double)number : NAN;
}

static bool core_is_busy(void) {
    return is_set("crowded-core") || (is_set("shared-core") && rand_r(&seed) % 3 > 0);
}

static double probe_reading(bool is_busy) {
    double chance = (double)rand_r(&seed) / RAND_MAX;
    return is_busy ? 4 + 2 * chance : is_set("vague-probe") ? 3 + chance : 3 + 0.01 * chance;
}

static Timeline timeline_for(const Request *request, bool is_busy) {
    static bool crowded; // like the real driver, it stays slower after many streams
    Point point = request->point;
    Timeline timeline;
    Error not_covered;
    if (is_set("h100")) {
        Profile profile = shipped_h100();
        if (simulate(&point, &profile, &timeline, &not_covered))
            return timeline;
    }
    point.streams -= is_set_for("deaf", &point);
    timeline = untimed_timeline(&point, &request->alone_times);
    crowded |= point.streams > 100;
    play(&timeline, is_busy ? 1.25 * CALL_US : CALL_US,
         is_set("noisy")               ? rand_r(&seed) % 10000
         : is_set_for("hasty", &point) ? -ns_to_us(point.work.length) / 2
                                       : 10 + crowded + mood_us());
    return timeline;
}

// Only the synchronising calls wait, and a loop pays for two calls at each check.
static Round round_with_no_plan(const Point *point) {
    Round round = empty_round();
    double *of = round.own.of;
    if (point->kind == KIND_BLOCKING) {
        double length = ns_to_us(point->work.length);
        bool waits = point->call == CALL_STREAM_SYNC || point->call == CALL_EVENT_SYNC;
        of[BLOCKING_IDLE] = CALL_US;
        of[BLOCKING_LONG_LENGTH] = 4 * length;
        of[BLOCKING_BEHIND_LONG] = CALL_US + waits * 4 * length;
        round_add_wall(&round, CALL_US + waits * length);
    } else if (point->kind == KIND_LOOP) {
        int64_t every = idle_keys(point) & KEY_BIT(KEY_EVERY) ? 1 : point->every;
        of[LOOP_PASS_WORK] = of[LOOP_COPY_WAIT] = of[LOOP_COPY_MOVE] = 1;
        of[LOOP_PASS_OVERHEAD] = 2 * CALL_US / (double)every;
        of[LOOP_WASTED] = 0;
        round_add_wall(&round, (1 + of[LOOP_PASS_OVERHEAD]) * (double)point->passes);
    } else {
        for (int i = 0; i < LATENCY_FIGURES; i++)
            of[i] = i < LATENCY_TRIP ? CALL_US : 2 * CALL_US;
        for (int i = LATENCY_TO_START; has_own_work(point) && i < LATENCY_FIGURES; i++)
            of[i] = i >= LATENCY_TRIP && i <= LATENCY_TRIP_P99 ? of[i] : NAN;
        round_add_wall(&round, of[LATENCY_TRIP]);
    }
    return round;
}

static void give_round(const Request *request, Round *round, Timeline *timeline) {
    if (!kinds[request->point.kind].planned) {
        *round = round_with_no_plan(&request->point);
        return;
    }
    bool is_busy = core_is_busy();
    *timeline = timeline_for(request, is_busy);
    *round = (Round){.readings = {timeline_reading(timeline, control_stream(request->point.watch))},
                     .count = 1,
                     .clock_error = 1,
                     .build = NAN,
                     .own = no_own_figures(),
                     .clock_change = is_set("throttled") ? -20 : 0};
    round->readings[0].probe = probe_reading(is_busy);
    round->readings[0].wall -= request->question == ASK_EVENTS ? CALL_US : 0;
    round->build = request->point.launch == LAUNCH_GRAPH ? 100 : NAN;
    if (has_own_work(&request->point))
        round->outputs =
            (Outputs){is_set("unrepeatable") ? (uint64_t)now_ns()
                                             : is_set_for("racy", &request->point) &&
                                                   request->point.launch != LAUNCH_SERIAL,
                      .count = 1};
}

void backend_answer(const Request *request, Reply *reply, Timeline *timeline) {
    reply->device = is_set("h100") ? shipped_h100().device : test_device;
    if (request->question == ASK_DRIVER || request->question == ASK_DEVICE)
        return;
    if (request->question == ASK_TRACING_COST) {
        int number = is_set("signal:INT")    ? SIGINT
                     : is_set("signal:TERM") ? SIGTERM
                     : is_set("signal:HUP")  ? SIGHUP
                                             : 0;
        kill(getppid(), number);
        raise(number);
        reply->trace_costs = unknown_trace_costs();
        reply->trace_costs.launch = 1.5;
        return;
    }
    if (request->question == ASK_ALONE) {
        give_alone_times(&request->point, reply);
        return;
    }
    if (is_set_for("crash", &request->point))
        raise(SIGKILL);
    if (is_set_for("hang", &request->point))
        pause();
    // The real driver reads this once, so a point must meet the process that was started for it.
    const char *queues = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    if (is_set_for("wrong", &request->point) || !queues ||
        strtol(queues, NULL, 10) != request->point.startup.connections) {
        reply->status = STATUS_FAILED;
        error_set(&reply->error, "a kernel gave a wrong result");
        return;
    }
    give_round(request, &reply->round, timeline);
}

// A test's program copies recorded files into place by itself.
bool recorder_is_available(Error *error) {
    (void)error;
    return true;
}

const char *injection_library(size_t *size) {
    *size = 0;
    return "";
}

const char *recorder_library_path(void) {
    return NULL;
}
