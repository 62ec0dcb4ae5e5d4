// Which part of a run is the window, and what a pass is.
#include "base/clock.h"
#include "host_script.h"

// Each turn takes 10 us more than its two kernels.
static void add_loop(Script *script, const char *name, int turns, int64_t kernel_length) {
    for (int turn = 0; turn < turns; turn++) {
        add_kernel(script, name, kernel_length);
        add_kernel(script, label("%s_too", name).text, kernel_length);
    }
}

static void check_passes(const Explanation *explanation, int count, double time) {
    assert_near(explanation->gpus->pass_count, count, 0);
    assert_near(explanation->gpus->pass, time, 0.01 * time);
    assert_near(interval_length(explanation->window), count * time, 0.01 * count * time);
}

static const Explanation *burst_after_a_pause(int64_t first_length) {
    Script script = new_script();
    add_launch(&script, 0, first_length);
    add_call(&script, "cudaMallocHost", 2 * SECOND);
    for (uint32_t stream = 0; stream < 8; stream++)
        add_launch(&script, stream, MILLISECOND);
    return explanation_of(&script);
}

TEST(a_program_with_no_loop_is_explained_from_its_first_work_to_its_last) {
    const Explanation *explanation = burst_after_a_pause(MILLISECOND);
    assert_near(explanation->window.from, 1e6, 0);
    assert_near(explanation->window.to, 2e6 + 1032, 1e-6);
    assert_true(explanation->gpus->pass_count == NONE);
    assert_near(explanation->gpus->busy, 2028, 1e-3);
    assert_near(explanation->activity.levels[8].time, 972, 1e-6);
}

TEST(next_to_no_early_work_does_not_pull_the_set_up_into_the_window) {
    const Explanation *explanation = burst_after_a_pause(MICROSECOND);
    assert_near(explanation->window.from, 2e6, 0);
    assert_near(explanation->window.to, 2e6 + 1032, 1e-6);
}

static double window_beside_a_copy(int64_t length) {
    Script script = new_script();
    add_loop(&script, "step", 10, MILLISECOND);
    add_call(&script, "cudaDeviceSynchronize", add_work(&script, RECORD_DOWNLOAD, 0, 0, length));
    return interval_length(explanation_of(&script)->window);
}

TEST(one_off_work_is_in_the_window_where_it_outweighs_the_loop) {
    assert_near(window_beside_a_copy(10 * MILLISECOND), 20100, 20);
    assert_near(window_beside_a_copy(30 * MILLISECOND), 50100, 20);
}

static const Explanation *uploads_before_a_kernel(int count) {
    Script script = new_script();
    for (int i = 0; i < count; i++)
        add_call(&script, "cudaDeviceSynchronize",
                 add_work(&script, RECORD_UPLOAD, 0, 0, 5 * MILLISECOND));
    add_kernel(&script, "solve", 8 * MILLISECOND);
    return explanation_of(&script);
}

TEST(a_kernels_few_uploads_are_no_loop_and_many_are_one) {
    const Explanation *few = uploads_before_a_kernel(6);
    assert_true(few->gpus->pass_count == NONE);
    assert_near(interval_length(few->window), 6 * 5000 + 8000, 100);
    assert_near(uploads_before_a_kernel(40)->gpus->pass_count, 40, 0);
}

TEST(two_loops_stay_apart_and_the_longer_is_the_window) {
    Script script = new_script();
    add_loop(&script, "first", 50, 100 * MICROSECOND);
    add_loop(&script, "second", 10, 2 * MILLISECOND);
    const Explanation *explanation = explanation_of(&script);
    check_passes(explanation, 10, 4010);
    const Phase *loops = &explanation->phases.at[1];
    assert_true(loops[0].kind == PHASE_LOOP && loops[0].pass_count == 50 && !loops[0].is_window);
    assert_near(loops[0].pass, 210, 1);
    assert_true(loops[1].kind == PHASE_LOOP && loops[1].pass_count == 10 && loops[1].is_window);
}

TEST(turns_that_loading_slows_are_start_up) {
    Script script = new_script();
    for (int turn = 0; turn < 20; turn++) {
        if (turn > 0 && turn < 3)
            add_call(&script, "cuModuleLoadData", script.now + 50 * MILLISECOND);
        add_loop(&script, "step", 1, MILLISECOND);
    }
    check_passes(explanation_of(&script), 17, 2010);
}

TEST(a_frameworks_tuning_is_start_up_however_long) {
    Script script = pytorch_script();
    for (int candidate = 0; candidate < 5; candidate++) {
        add_call(&script, "cuModuleLoadData", script.now + 200 * MILLISECOND);
        add_loop(&script, label("candidate%d", candidate).text, 25, MILLISECOND);
    }
    for (int layer = 0; layer < 10 * 10; layer++)
        add_loop(&script, label("layer%d", layer % 10).text, 1, 100 * MICROSECOND);
    check_passes(explanation_of(&script), 10, 2100);
}

TEST(the_pass_of_nested_loops_is_the_outer_turn) {
    Script script = new_script();
    for (int step = 0; step < 6; step++) {
        add_loop(&script, "layer", 12, 100 * MICROSECOND);
        add_kernel(&script, "optimizer", 495 * MICROSECOND);
    }
    check_passes(explanation_of(&script), 6, 12 * 210 + 500);
}

TEST(a_wait_alone_ends_an_outer_turn) {
    Script script = new_script();
    for (int64_t step = 0, ended = 0; step < 6; step++) {
        for (int i = 0; i < 20; i++)
            ended = add_work(&script, RECORD_KERNEL, 0, ended, MILLISECOND);
        add_call(&script, "cudaDeviceSynchronize", ended);
    }
    check_passes(explanation_of(&script), 6, 20004);
}

TEST(a_stream_that_runs_far_ahead_hides_no_loop) {
    Script script = new_script();
    for (int64_t step = 0, ended = 0; step < 40; step++) {
        ended = add_work(&script, RECORD_KERNEL, 1, ended, MILLISECOND);
        add_work(&script, RECORD_MEMSET, 2, 0, MICROSECOND);
    }
    check_passes(explanation_of(&script), 40, 1000);
}

TEST(a_pass_holds_the_hosts_work_before_its_first_launch) {
    Script script = new_script();
    for (int step = 0; step < 4; step++) {
        script.now += 8 * MILLISECOND;
        add_loop(&script, "step", 1, MILLISECOND);
    }
    check_passes(explanation_of(&script), 4, 10010);
}

static double saving_beside_a_watchdog(int polls, bool pins) {
    Script script = new_script();
    for (int step = 0; step < 50; step++) {
        add_call(&script, "cudaMalloc", script.now + 700 * MICROSECOND);
        add_kernel(&script, "step", 300 * MICROSECOND);
        add_call(&script, "cudaFree", script.now + 10 * MICROSECOND);
    }
    Recording *recording = &script.recording;
    for (int64_t poll = 1; poll <= polls; poll++) {
        const char *call = poll == 1 && pins ? "cudaHostAlloc" : "cudaEventQuery";
        int64_t time = SECOND + (script.now - SECOND) * poll / polls - 20 * MICROSECOND;
        recording_add(recording, (Record){.start = time,
                                          .end = time + MICROSECOND,
                                          .owner = 2,
                                          .correlation = ++script.correlation,
                                          .name = (uint32_t)names_add(&recording->names, call)});
    }
    return saving_of(explanation_of(&script), "reuse");
}

TEST(a_thread_that_only_polls_changes_no_saving) {
    double alone = saving_beside_a_watchdog(0, false);
    assert_near(alone, 50 * 710, 800);
    assert_near(saving_beside_a_watchdog(7, false), alone, 1);
    assert_near(saving_beside_a_watchdog(70, true), alone, 800);
}

TEST(the_phases_of_any_run_cover_it_and_hold_the_window) {
    for (int trial = 0; trial < 100; trial++) {
        Script script = new_script();
        for (int part = random_below(6); part >= 0; part--) {
            add_call(&script, random_below(2) ? "cuModuleLoadData" : "cudaMalloc",
                     script.now + random_below(9000) * MICROSECOND);
            add_loop(&script, label("kernel%d", random_below(4)).text, 1 + random_below(12),
                     (1 + random_below(900)) * MICROSECOND);
        }
        double end = ns_to_us(script.now);
        const Explanation *explanation = explanation_of(&script);
        double time = 0;
        double in_window = 0;
        for (int i = 0; i < explanation->phases.count; i++) {
            const Phase *phase = &explanation->phases.at[i];
            assert_near(phase->start, time, 1e-6);
            time = phase->end;
            in_window += phase->is_window * (phase->end - phase->start);
        }
        assert_near(time, end, 0.01);
        assert_near(in_window, interval_length(explanation->window), 1e-3);
    }
}

TEST(the_layers_of_two_steps_do_not_speak_for_the_program) {
    Script script = new_script();
    for (int step = 0; step < 2; step++) {
        add_loop(&script, "forward", 24, 245 * MICROSECOND);
        add_loop(&script, "backward", 24, 295 * MICROSECOND);
    }
    const Explanation *explanation = explanation_of(&script);
    assert_near(interval_length(explanation->window), 2 * 24 * 1100, 2);
    assert_true(explanation->gpus->pass_count == NONE);
}

static const Explanation *after_uploads(int uploads, Framework framework) {
    Script script = new_script();
    recording_add(&script.recording,
                  (Record){.amount = 1, .kind = RECORD_PROCESS, .variety = framework});
    for (int i = 0; i < uploads; i++)
        add_call(
            &script, "cudaDeviceSynchronize",
            add_work(&script, RECORD_UPLOAD, 0, 0, 90 * MILLISECOND / uploads - 4 * MICROSECOND));
    add_loop(&script, "step", 10, MILLISECOND);
    return explanation_of(&script);
}

TEST(uploads_before_the_loop_are_a_frameworks_start_up_and_a_plain_programs_work) {
    check_passes(after_uploads(100, PYTORCH), 10, 2010);
    for (int uploads = 3; uploads <= 300; uploads *= 10) {
        const Explanation *explanation = after_uploads(uploads, PLAIN_CUDA);
        assert_near(interval_length(explanation->window), 90000 + 20100, 2);
        assert_true(explanation->gpus->pass_count == NONE);
    }
}

// Its turns take 2010 us each.
static void add_run(Script *script, const char *file, const char *function, int turns) {
    int64_t start = script->now;
    script->now += 10;
    add_loop(script, "step", turns, MILLISECOND);
    enclose(script, start, file, function);
}

TEST(a_pass_is_a_run_of_the_users_function_where_that_holds_several_like_turns) {
    for (int turns = 2; turns <= 5; turns++) {
        Script script = pytorch_script();
        for (int step = 0; step < 7; step++)
            add_run(&script, "project/sample.py", "step", turns);
        check_passes(explanation_of(&script), 7, turns * 2010);
    }
}

TEST(a_function_that_launches_more_each_time_or_is_a_librarys_is_no_pass) {
    Script script = pytorch_script();
    for (int turns = 2; turns <= 16; turns *= 2)
        add_run(&script, "project/sample.py", "measure", turns);
    check_passes(explanation_of(&script), 30, 2010);
    script = pytorch_script();
    for (int step = 0; step < 7; step++)
        add_run(&script, "site-packages/tqdm/std.py", "update", 2);
    check_passes(explanation_of(&script), 14, 2010);
}

static const Explanation *through_modules(int blocks) {
    Script script = pytorch_script();
    int64_t start = script.now;
    script.now += 10;
    for (int i = 0; i < 12; i++)
        add_run(&script, "<built-in>", label("nn.Module: Block_%d", i % blocks).text, 1);
    enclose(&script, start, "<built-in>", "nn.Module: Net_0");
    return explanation_of(&script);
}

TEST(a_networks_layers_are_not_passes_but_one_module_in_a_loop_is) {
    const Explanation *layers = through_modules(12);
    assert_true(layers->gpus->pass_count == NONE);
    assert_near(interval_length(layers->window), 12 * 2010, 10);
    check_passes(through_modules(1), 12, 2010);
}
