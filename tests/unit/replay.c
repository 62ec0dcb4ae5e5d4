// Recordings that the model makes of experiments. Explaining one must agree with what the model
// says of the experiment and its cure.
#include "experiment/config/build.h"
#include "experiment/predict/predictor.h"
#include "explaining.h"
#include "recording/from_timeline.h"

// The window is the whole sample. NULL if the model cannot run the point, or it has no work.
static const Explanation *of_point(const Point *point, double *wall) {
    Error error;
    Timeline timeline;
    Profile profile = h100();
    if (!simulate(point, &profile, &timeline, &error))
        return NULL;
    *wall = timeline_wall(&timeline);
    Recording recording = recording_of_timeline(&timeline);
    timeline_free(&timeline);
    if (recording_gpu_count(&recording) == 0) {
        recording_free(&recording);
        return NULL;
    }
    recording_add(&recording, (Record){.kind = RECORD_EAGER_LOADING});
    recording_add(&recording,
                  (Record){.kind = RECORD_CONNECTIONS, .amount = point->startup.connections});
    const char *const marks[] = {"cudaProfilerStart", "cudaProfilerStop"};
    for (int i = 0; i < COUNT_OF(marks); i++) {
        int64_t time = recording.zero + (i ? (int64_t)(*wall * 1e3) + 1 : -1);
        recording_add(&recording,
                      (Record){time, time, .correlation = UINT32_MAX / 2 + (uint32_t)i,
                               .name = (uint32_t)names_add(&recording.names, marks[i])});
    }
    return explained(&recording, profile, unknown_trace_costs());
}

TEST(a_recorded_experiment_is_promised_what_its_cure_wins) {
    static const struct {
        const char *fix;
        const char *settings, *cured;
        int spare_queues; // of the eight, that the streams must leave free
    } cases[] = {
        {"pin", "steps=kernel d2h; host_memory=pageable", "steps=kernel d2h", 0},
        {"async", "steps=kernel sync", "steps=kernel", 0},
        {"streams", "launch=serial", "launch=streams", 0},
        // The fix keeps a wait that the cure drops, and in a shared queue that wait would cost.
        {"nonblocking", "steps=kernel kernel(length=2us)@default",
         "steps=kernel kernel(length=2us)@default; stream_kind=nonblocking", 1},
        {"nonblocking", "steps=kernel kernel(length=2us)@default; connections=32",
         "steps=kernel kernel(length=2us)@default; connections=32; stream_kind=nonblocking", 0},
        {"reuse", "steps=malloc kernel free", "steps=kernel", 0},
        {"reorder", "steps=kernel kernel; connections=1",
         "steps=kernel kernel; connections=1; order=breadth", 0},
        {"connections", "steps=kernel kernel; connections=1", "steps=kernel kernel; connections=32",
         0},
        {"unblock", "launch_blocking=1", "launch_blocking=0", 0},
    };
    Profile profile = h100();
    for (int i = 0; i < COUNT_OF(cases); i++)
        for (int streams = 5; streams <= 8 - cases[i].spare_queues; streams++) {
            Description both;
            SET_TEXT(both.text, "kernel=spin; streams=%d; length=%dus; bytes=1MiB", streams,
                     500 + random_below(3000));
            Point point = point_with("%s; %s", both.text, cases[i].settings);
            Point cured = point_with("%s; %s", both.text, cases[i].cured);
            double wall = 0;
            double said = saving_of(of_point(&point, &wall), cases[i].fix);
            double won = wall - predicted_wall(&cured, &profile);
            if (fabs(said / won - 1) > 0.1)
                FAIL_TEST("%s promises %.0f us, and wins %.0f: %s", cases[i].fix, said, won,
                          point_describe(&point, ~(KeySet)0).text);
        }
}

TEST(nearly_every_experiment_replays_and_none_is_promised_more_than_it_has) {
    enum { COUNT = 300 };
    int faithful = 0;
    for (int count = 0; count < COUNT;) {
        Error error;
        Point point = random_point(random_below);
        double wall = 0;
        bool is_plain = point.launch == LAUNCH_STREAMS || point.launch == LAUNCH_SERIAL;
        const Explanation *explanation =
            is_plain && plan_is_possible(&point, &error) ? of_point(&point, &wall) : NULL;
        if (!explanation || explanation->gpus->kernels == 0)
            continue;
        count++;
        faithful += explanation->gpus->replay_error <= 10;
        assert_true(explanation->gpus->all_fixes < explanation->gpus->untraced);
        for (int i = 0; i < explanation->finding_count; i++)
            assert_true(explanation->findings[i].saves <= explanation->gpus->all_fixes + 1e-6);
    }
    assert_in_range(faithful, COUNT * 9 / 10, COUNT);
}
