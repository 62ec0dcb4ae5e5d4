// Recordings built by hand, each to show one rule.
#include "script.h"

// Four kernels of 3 ms at once, after the same kernel alone for `alone`, if that is not 0.
// Gives the time that they are said to lose.
static double after_running_alone(int64_t alone, int grid) {
    Script script = new_script();
    script.grid = grid;
    if (alone)
        add_call(&script, "cudaDeviceSynchronize", add_launch(&script, 0, alone));
    for (uint32_t stream = 0; stream < 4; stream++)
        add_launch(&script, stream, 3 * MILLISECOND);
    const Remark *slowed = remark_of(explanation_of(&script), REMARK_SLOWED);
    return slowed ? slowed->time : 0;
}

TEST(contention_needs_the_same_work_seen_alone) {
    assert_near(after_running_alone(MILLISECOND, 100), 4 * 2000, 50);
    assert_near(after_running_alone(0, 100), 0, 0);
    assert_near(after_running_alone(3 * MILLISECOND, 100), 0, 0);
    // Warm-ups with less work: too much less for sharing to explain, or with no SM to share.
    assert_near(after_running_alone(MICROSECOND, 100), 0, 0);
    assert_near(after_running_alone(MILLISECOND, 1), 0, 0);
}

// Each stage takes one chunk at a time, and the kernels fill the device.
static const Explanation *of_pipeline(uint32_t streams, int64_t kernel_length) {
    static const RecordKind stages[] = {RECORD_UPLOAD, RECORD_KERNEL, RECORD_DOWNLOAD};
    Script script = new_script();
    script.grid = 10000;
    int64_t stage_free[3] = {0};
    int64_t stream_free[8] = {0};
    for (uint32_t chunk = 0; chunk < 32; chunk++)
        for (int stage = 0; stage < 3; stage++) {
            int64_t *stream = &stream_free[chunk % streams];
            *stream = stage_free[stage] =
                add_work(&script, stages[stage], chunk % streams, MAX(*stream, stage_free[stage]),
                         stage == 1 ? kernel_length : 300 * MICROSECOND);
        }
    return explanation_of(&script);
}

// A graph's launch that was under way as the period began left kernels, and no call.
TEST(work_from_before_a_period_is_no_part_of_it) {
    Script script = new_script();
    recording_add(&script.recording,
                  (Record){.owner = BY_STREAMLAB, .kind = RECORD_PROFILER, .variety = 1});
    for (int pass = 0; pass < 40; pass++) {
        add_kernel(&script, "k", MILLISECOND);
        if (pass == 0)
            script.recording.calls.count = 0;
        script.now += pass == 0 ? 200 * MILLISECOND : 0;
    }
    const Explanation *explanation = explanation_of(&script);
    assert_int_equal(explanation->gpus->kernels, 39);
    assert_near(explanation->gpus->wall, 39 * 1005, 10);
    assert_string_equal(explanation->note.text, "");
}

TEST(a_pipeline_is_at_fault_only_when_its_copies_do_not_overlap) {
    assert_int_equal(of_pipeline(8, 100 * MICROSECOND)->gpus->limit, LIMIT_NONE);
    assert_int_equal(of_pipeline(8, 900 * MICROSECOND)->finding_count, 0);
    assert_near(of_pipeline(1, 900 * MICROSECOND)->gpus->all_fixes, 31 * 600, 600);
}

TEST(an_event_in_the_default_stream_is_a_barrier) {
    Script script = new_script();
    recording_add(&script.recording, (Record){.kind = RECORD_STREAM, .variety = STREAM_DEFAULT});
    int64_t ended = 0;
    for (uint32_t stream = 1; stream <= 8; stream++) {
        recording_add(&script.recording,
                      (Record){.owner = stream, .kind = RECORD_STREAM, .variety = STREAM_BLOCKING});
        ended = add_work(&script, RECORD_KERNEL, stream, ended, MILLISECOND);
        add_work(&script, RECORD_EVENT, 0, 0, 0);
    }
    assert_near(saving_of(explanation_of(&script), "nonblocking"), 7000, 100);
}

TEST(polling_with_sleeps_is_waiting) {
    Script script = new_script();
    for (uint32_t stream = 0; stream < 8; stream++) {
        for (int64_t end = add_launch(&script, stream, MILLISECOND); script.now < end;
             script.now += 150 * MICROSECOND)
            add_call(&script, "cudaStreamQuery", script.now + MICROSECOND);
        add_call(&script, "cudaStreamQuery", script.now + MICROSECOND);
    }
    assert_near(saving_of(explanation_of(&script), "async"), 7 * 1060, 100);
}

// Nothing in the recording says why these kernels took turns. A replay that copied their starts
// would claim to be exact, and then promise savings.
TEST(a_wait_that_no_rule_explains_shows_as_the_replays_error) {
    Script script = new_script();
    int64_t ended = 0;
    for (uint32_t stream = 0; stream < 4; stream++)
        ended = add_work(&script, RECORD_KERNEL, stream, ended, MILLISECOND);
    const Explanation *explanation = explanation_of(&script);
    assert_near(explanation->gpus->replay_error, 75, 1);
    assert_int_equal(explanation->gpus->limit, LIMIT_NONE);
}

// 16 kernels of 1 ms in 8 streams, with a wait after each and a query of 2 ms after every fourth.
// The window ends with the last kernel, at 22 ms, and both fixes leave 2 ms.
TEST(fixes_that_remove_different_costs_add_up) {
    Script script = new_script();
    for (uint32_t pass = 0; pass < 16; pass++) {
        int64_t ended = add_launch(&script, pass % 8, MILLISECOND);
        add_call(&script, "cudaDeviceSynchronize", ended);
        if (pass % 4 == 3)
            add_call(&script, "cudaGetDeviceProperties", script.now + 2 * MILLISECOND);
    }
    const Explanation *explanation = explanation_of(&script);
    assert_near(saving_of(explanation, "async"), 12e3, 200);
    assert_true(saving_of(explanation, "reuse") >= 6e3);
    assert_near(explanation->gpus->all_fixes, 20e3, 200);
}

// 50 passes, in each of which the host works for 1 ms after `pass`.
static const Explanation *of_passes(void (*pass)(Script *script)) {
    Script script = new_script();
    for (int i = 0; i < 50; i++, script.now += MILLISECOND)
        pass(&script);
    return explanation_of(&script);
}

static void query_twice(Script *script) {
    add_launch(script, 1, 200 * MICROSECOND);
    add_call(script, "cudaStreamQuery", script->now + MICROSECOND);
    script->now += MILLISECOND;
    add_call(script, "cudaStreamQuery", script->now + MICROSECOND);
}

static Record *download(Script *script, int64_t bytes) {
    add_work(script, RECORD_DOWNLOAD, 1, add_launch(script, 1, MILLISECOND), 2 * MICROSECOND);
    Record *copy = &script->recording.work.at[script->recording.work.count - 1];
    copy->amount = bytes;
    return copy;
}

static void wait_by_freeing(Script *script) {
    add_call(script, "cudaMalloc", script->now + 10 * MICROSECOND);
    add_call(script, "cudaFree", download(script, 4096)->end + 10 * MICROSECOND);
}

static void wait_by_pageable_copy(Script *script) {
    Record *copy = download(script, 4096);
    copy->variety = HOST_PAGEABLE;
    script->now = script->recording.calls.at[script->recording.calls.count - 1].end = copy->end;
}

static void read_and_clear_a_counter(Script *script) {
    int64_t cleared = add_work(script, RECORD_MEMSET, 1, download(script, 4)->end, MICROSECOND);
    add_call(script, "cudaDeviceSynchronize", cleared);
}

TEST(a_fix_is_not_credited_with_a_wait_that_the_host_needs_or_never_made) {
    assert_int_equal(of_passes(query_twice)->finding_count, 0);
    assert_true(saving_of(of_passes(wait_by_freeing), "reuse") < 50 * 25); // the calls alone
    assert_null(finding_of(of_passes(wait_by_pageable_copy), "pin"));
    assert_null(finding_of(of_passes(read_and_clear_a_counter), "overlap-host"));
}

TEST(a_wait_that_hands_work_to_another_thread_stays) {
    Script script = new_script();
    for (uint32_t turn = 0; turn < 40; turn++) {
        add_call(&script, "cudaDeviceSynchronize", add_launch(&script, turn % 2, MILLISECOND));
        script.recording.calls.at[2 * (size_t)turn].owner =
            script.recording.calls.at[2 * (size_t)turn + 1].owner = turn % 2;
    }
    assert_int_equal(explanation_of(&script)->finding_count, 0);
}

static double graph_saving(bool in_order) {
    Script script = new_script();
    for (int i = 0; i < 2000; i++) {
        script.grid = 1 + (in_order ? i % 4 : random_below(4));
        add_launch(&script, 1, MICROSECOND);
    }
    return saving_of(explanation_of(&script), "graph");
}

// A launch takes 4 us, and its kernel in a graph 1.4 us.
TEST(only_launches_that_repeat_their_order_make_a_graph) {
    assert_near(graph_saving(true), 2000 * 2.6, 200);
    assert_near(graph_saving(false), 0, 0);
}

TEST(spread_kernels_rejoin_their_own_stream) {
    Script script = new_script();
    int64_t ended = 0;
    for (int pass = 0; pass < 10; pass++) {
        script.grid = 1;
        for (int i = 0; i < 4; i++)
            ended = add_work(&script, RECORD_KERNEL, 1, ended, MILLISECOND);
        add_work(&script, RECORD_MEMSET, 2, 0, MICROSECOND);
        script.grid = 1000;
        ended = add_work(&script, RECORD_KERNEL, 1, ended, MILLISECOND);
    }
    assert_near(saving_of(explanation_of(&script), "streams"), 10 * 3000, 300);
}

TEST(any_recording_accounts_for_its_time_and_is_promised_no_more_than_it_has) {
    static const char *const others[] = {
        "cudaStreamSynchronize", "cudaMalloc", "cudaStreamQuery",
        "cuModuleLoad",          "cudaFree",   "cudaGraphInstantiate"};
    for (int i = 0; i < 300; i++) {
        Script script = new_script();
        for (int left = 1 + random_below(40); left > 0; left--) {
            add_launch(&script, random_below(4), 1 + random_below(500000));
            script.now += random_below(3) ? 0 : random_below(400000);
            if (random_below(3) == 0)
                add_call(&script, others[random_below(COUNT_OF(others))],
                         script.now + random_below(400000));
        }
        const Explanation *explanation = explanation_of(&script);
        double wall = interval_length(explanation->window);
        double levels = 0;
        for (int level = 0; level < explanation->activity.level_count; level++)
            levels += explanation->activity.levels[level].time;
        assert_near(levels, wall, 1e-3);
        assert_near(explanation->gpus->busy + explanation->activity.levels[0].time, wall, 1e-3);
        assert_true(wall > 0 && explanation->gpus->all_fixes < explanation->gpus->untraced);
    }
}
