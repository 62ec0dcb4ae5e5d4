// Recordings built by hand, each to show one rule.
#include <sys/param.h>

#include "explaining.h"
#include "support/devices.h"

typedef struct {
    Recording recording;
    int64_t now;
    uint32_t correlation;
    int grid;
} Recorder;

static Recorder new_recorder(void) {
    Recorder recorder = {{.processes = 1}, .now = SECOND, .grid = 1};
    recording_add(&recorder.recording, (Record){.kind = RECORD_EAGER_LOADING});
    return recorder;
}

static uint32_t add_call(Recorder *recorder, const char *name, int64_t until) {
    Recording *recording = &recorder->recording;
    recording_add(recording, (Record){recorder->now, until, .correlation = ++recorder->correlation,
                                      .name = (uint32_t)names_add(&recording->names, name)});
    recorder->now = until;
    return recorder->correlation;
}

// It starts once it is issued, and no sooner than `ready`. Gives its end.
static int64_t add_work(Recorder *recorder, RecordKind kind, uint32_t stream, int64_t ready,
                        int64_t length) {
    const char *call = kind == RECORD_KERNEL  ? "cudaLaunchKernel"
                       : kind == RECORD_EVENT ? "cudaEventRecord"
                                              : "cudaMemcpyAsync";
    uint32_t correlation = add_call(recorder, call, recorder->now + 4 * MICROSECOND);
    int64_t start = kind == RECORD_EVENT ? 0 : MAX(ready, recorder->now);
    recording_add(&recorder->recording,
                  (Record){start, start + length, kind == RECORD_KERNEL ? recorder->grid : 16 * MIB,
                           correlation, stream,
                           (uint32_t)names_add(&recorder->recording.names, "k"), .block = 128,
                           .kind = (uint8_t)kind});
    return start + length;
}

static int64_t add_launch(Recorder *recorder, uint32_t stream, int64_t length) {
    return add_work(recorder, RECORD_KERNEL, stream, 0, length);
}

static const Explanation *explanation_of(Recorder *recorder) {
    Profile profile = h100();
    profile.device = test_device;
    return explained(&recorder->recording, profile, unknown_trace_costs());
}

// Four kernels of 3 ms at once, after the same kernel alone for `alone`, if that is not 0.
static Limit after_running_alone(int64_t alone, int grid) {
    Recorder recorder = new_recorder();
    recorder.grid = grid;
    if (alone)
        add_call(&recorder, "cudaDeviceSynchronize", add_launch(&recorder, 0, alone));
    for (uint32_t stream = 0; stream < 4; stream++)
        add_launch(&recorder, stream, 3 * MILLISECOND);
    return explanation_of(&recorder)->verdict.limit;
}

TEST(contention_needs_the_same_work_seen_alone) {
    assert_int_equal(after_running_alone(MILLISECOND, 100), LIMIT_CONTENTION);
    assert_int_equal(after_running_alone(0, 100), LIMIT_NONE);
    assert_int_equal(after_running_alone(3 * MILLISECOND, 100), LIMIT_NONE);
    // Warm-ups with less work: too much less for sharing to explain, or with no SM to share.
    assert_int_equal(after_running_alone(MICROSECOND, 100), LIMIT_NONE);
    assert_int_equal(after_running_alone(MILLISECOND, 1), LIMIT_NONE);
}

// Each stage takes one chunk at a time, and the kernels fill the device.
static const Explanation *of_pipeline(uint32_t streams, int64_t kernel_length) {
    static const RecordKind stages[] = {RECORD_UPLOAD, RECORD_KERNEL, RECORD_DOWNLOAD};
    Recorder recorder = new_recorder();
    recorder.grid = 10000;
    int64_t stage_free[3] = {0};
    int64_t stream_free[8] = {0};
    for (uint32_t chunk = 0; chunk < 32; chunk++)
        for (int stage = 0; stage < 3; stage++) {
            int64_t *stream = &stream_free[chunk % streams];
            *stream = stage_free[stage] =
                add_work(&recorder, stages[stage], chunk % streams, MAX(*stream, stage_free[stage]),
                         stage == 1 ? kernel_length : 300 * MICROSECOND);
        }
    return explanation_of(&recorder);
}

TEST(a_pipeline_is_at_fault_only_when_its_copies_do_not_overlap) {
    assert_int_equal(of_pipeline(8, 100 * MICROSECOND)->verdict.limit, LIMIT_NONE);
    assert_int_equal(of_pipeline(8, 900 * MICROSECOND)->finding_count, 0);
    assert_near(saving_of(of_pipeline(1, 900 * MICROSECOND), FIX_STREAMS), 31 * 600, 600);
}

TEST(an_event_in_the_default_stream_is_a_barrier) {
    Recorder recorder = new_recorder();
    recording_add(&recorder.recording, (Record){.kind = RECORD_STREAM, .variety = STREAM_DEFAULT});
    int64_t ended = 0;
    for (uint32_t stream = 1; stream <= 8; stream++) {
        recording_add(&recorder.recording,
                      (Record){.owner = stream, .kind = RECORD_STREAM, .variety = STREAM_BLOCKING});
        ended = add_work(&recorder, RECORD_KERNEL, stream, ended, MILLISECOND);
        add_work(&recorder, RECORD_EVENT, 0, 0, 0);
    }
    assert_near(saving_of(explanation_of(&recorder), FIX_NONBLOCKING), 7000, 100);
}

TEST(polling_with_sleeps_is_waiting) {
    Recorder recorder = new_recorder();
    for (uint32_t stream = 0; stream < 8; stream++) {
        for (int64_t end = add_launch(&recorder, stream, MILLISECOND); recorder.now < end;
             recorder.now += 150 * MICROSECOND)
            add_call(&recorder, "cudaStreamQuery", recorder.now + MICROSECOND);
        add_call(&recorder, "cudaStreamQuery", recorder.now + MICROSECOND);
    }
    assert_near(saving_of(explanation_of(&recorder), FIX_ASYNC), 7 * 1060, 100);
}

// Nothing in the recording says why these kernels took turns. A replay that copied their starts
// would claim to be exact, and then promise savings.
TEST(a_wait_that_no_rule_explains_shows_as_the_replays_error) {
    Recorder recorder = new_recorder();
    int64_t ended = 0;
    for (uint32_t stream = 0; stream < 4; stream++)
        ended = add_work(&recorder, RECORD_KERNEL, stream, ended, MILLISECOND);
    const Explanation *explanation = explanation_of(&recorder);
    assert_near(explanation->replay_error, 75, 1);
    assert_int_equal(explanation->verdict.limit, LIMIT_NONE);
}

// 16 kernels of 1 ms in 8 streams, with a wait after each and a query of 2 ms after every fourth.
// The window ends with the last kernel, at 22 ms, and both fixes leave 2 ms.
TEST(fixes_that_remove_different_costs_add_up) {
    Recorder recorder = new_recorder();
    for (uint32_t pass = 0; pass < 16; pass++) {
        int64_t ended = add_launch(&recorder, pass % 8, MILLISECOND);
        add_call(&recorder, "cudaDeviceSynchronize", ended);
        if (pass % 4 == 3)
            add_call(&recorder, "cudaGetDeviceProperties", recorder.now + 2 * MILLISECOND);
    }
    const Explanation *explanation = explanation_of(&recorder);
    assert_near(saving_of(explanation, FIX_ASYNC), 12e3, 200);
    assert_true(saving_of(explanation, FIX_REUSE) >= 6e3);
    assert_near(explanation->all_fixes, 20e3, 200);
}

// 50 passes, in each of which the host works for 1 ms after `pass`.
static const Explanation *of_passes(void (*pass)(Recorder *recorder)) {
    Recorder recorder = new_recorder();
    for (int i = 0; i < 50; i++, recorder.now += MILLISECOND)
        pass(&recorder);
    return explanation_of(&recorder);
}

static void query_twice(Recorder *recorder) {
    add_launch(recorder, 1, 200 * MICROSECOND);
    add_call(recorder, "cudaStreamQuery", recorder->now + MICROSECOND);
    recorder->now += MILLISECOND;
    add_call(recorder, "cudaStreamQuery", recorder->now + MICROSECOND);
}

static Record *download(Recorder *recorder, int64_t bytes) {
    add_work(recorder, RECORD_DOWNLOAD, 1, add_launch(recorder, 1, MILLISECOND), 2 * MICROSECOND);
    Record *copy = &recorder->recording.work.at[recorder->recording.work.count - 1];
    copy->amount = bytes;
    return copy;
}

static void wait_by_freeing(Recorder *recorder) {
    add_call(recorder, "cudaMalloc", recorder->now + 10 * MICROSECOND);
    add_call(recorder, "cudaFree", download(recorder, 4096)->end + 10 * MICROSECOND);
}

static void wait_by_pageable_copy(Recorder *recorder) {
    Record *copy = download(recorder, 4096);
    copy->variety = HOST_PAGEABLE;
    recorder->now = recorder->recording.calls.at[recorder->recording.calls.count - 1].end =
        copy->end;
}

static void read_and_clear_a_counter(Recorder *recorder) {
    int64_t cleared = add_work(recorder, RECORD_MEMSET, 1, download(recorder, 4)->end, MICROSECOND);
    add_call(recorder, "cudaDeviceSynchronize", cleared);
}

TEST(a_fix_is_not_credited_with_a_wait_that_the_host_needs_or_never_made) {
    assert_int_equal(of_passes(query_twice)->finding_count, 0);
    assert_null(finding_of(of_passes(wait_by_freeing), FIX_REUSE));
    assert_null(finding_of(of_passes(wait_by_pageable_copy), FIX_PIN));
    assert_null(finding_of(of_passes(read_and_clear_a_counter), FIX_OVERLAP_HOST));
}

TEST(a_wait_that_hands_work_to_another_thread_stays) {
    Recorder recorder = new_recorder();
    for (uint32_t turn = 0; turn < 40; turn++) {
        add_call(&recorder, "cudaDeviceSynchronize", add_launch(&recorder, turn % 2, MILLISECOND));
        recorder.recording.calls.at[2 * (size_t)turn].owner =
            recorder.recording.calls.at[2 * (size_t)turn + 1].owner = turn % 2;
    }
    assert_int_equal(explanation_of(&recorder)->finding_count, 0);
}

static double graph_saving(bool in_order) {
    Recorder recorder = new_recorder();
    for (int i = 0; i < 2000; i++) {
        recorder.grid = 1 + (in_order ? i % 4 : random_below(4));
        add_launch(&recorder, 1, MICROSECOND);
    }
    return saving_of(explanation_of(&recorder), FIX_GRAPH);
}

// A launch takes 4 us, and its kernel in a graph 1.4 us.
TEST(only_launches_that_repeat_their_order_make_a_graph) {
    assert_near(graph_saving(true), 2000 * 2.6, 200);
    assert_near(graph_saving(false), 0, 0);
}

TEST(spread_kernels_rejoin_their_own_stream) {
    Recorder recorder = new_recorder();
    int64_t ended = 0;
    for (int pass = 0; pass < 10; pass++) {
        recorder.grid = 1;
        for (int i = 0; i < 4; i++)
            ended = add_work(&recorder, RECORD_KERNEL, 1, ended, MILLISECOND);
        add_work(&recorder, RECORD_MEMSET, 2, 0, MICROSECOND);
        recorder.grid = 1000;
        ended = add_work(&recorder, RECORD_KERNEL, 1, ended, MILLISECOND);
    }
    assert_near(saving_of(explanation_of(&recorder), FIX_STREAMS), 10 * 3000, 300);
}

TEST(setting_up_after_the_first_kernel_is_still_start_up) {
    Recorder recorder = new_recorder();
    add_launch(&recorder, 0, MICROSECOND);
    add_call(&recorder, "cudaMallocHost", 2 * SECOND);
    for (uint32_t stream = 0; stream < 8; stream++)
        add_launch(&recorder, stream, MILLISECOND);
    const Explanation *explanation = explanation_of(&recorder);
    assert_near(explanation->window.from, 2e6, 0);
    assert_near(interval_length(explanation->window), 1032, 1e-6);
    assert_near(explanation->activity.busy, 1028, 1e-3);
    assert_near(explanation->activity.levels[8].time, 972, 1e-6);
    assert_int_equal(explanation->finding_count, 0);
}

TEST(any_recording_accounts_for_its_time_and_is_promised_no_more_than_it_has) {
    static const char *const others[] = {
        "cudaStreamSynchronize", "cudaMalloc", "cudaStreamQuery",
        "cuModuleLoad",          "cudaFree",   "cudaGraphInstantiate"};
    for (int i = 0; i < 300; i++) {
        Recorder recorder = new_recorder();
        for (int left = 1 + random_below(40); left > 0; left--) {
            add_launch(&recorder, random_below(4), 1 + random_below(500000));
            recorder.now += random_below(3) ? 0 : random_below(400000);
            if (random_below(3) == 0)
                add_call(&recorder, others[random_below(COUNT_OF(others))],
                         recorder.now + random_below(400000));
        }
        const Explanation *explanation = explanation_of(&recorder);
        double wall = interval_length(explanation->window);
        double levels = 0;
        for (int level = 0; level < explanation->activity.level_count; level++)
            levels += explanation->activity.levels[level].time;
        assert_near(levels, wall, 1e-3);
        assert_near(explanation->activity.busy + explanation->activity.levels[0].time, wall, 1e-3);
        assert_true(wall > 0 && explanation->all_fixes < explanation->untraced);
    }
}
