// The search for fixes: steps that pay only together, what is sure, and what must not be advised.
#include "host_script.h"
#include "random_program.h"

enum { PASSES = 40 };

static void download_pageable(Script *script, uint32_t stream, int64_t ready, int64_t bytes) {
    int64_t end = add_work(script, RECORD_DOWNLOAD, stream, ready, 2 * MICROSECOND);
    last_work(script)->variety = HOST_PAGEABLE;
    last_work(script)->amount = bytes;
    script->now = last_call(script)->end = end + MICROSECOND;
}

// Either the wait or the download is enough to make four streams take turns.
TEST(faults_that_hide_each_other_are_found_before_a_fix_that_loses_values) {
    Script script = new_script();
    for (uint32_t pass = 0; pass < PASSES; pass++) {
        add_call(&script, "cudaDeviceSynchronize", add_launch(&script, pass % 4, MILLISECOND));
        download_pageable(&script, pass % 4, 0, 8192);
    }
    const Explanation *explanation = explanation_of(&script);
    const Finding *steps = explanation->findings;
    assert_true(finding_of(explanation, "pin") < steps + 2 &&
                finding_of(explanation, "async") < steps + 2);
    assert_true(steps[0].saves < 1000 && steps[1].saves < 1000);
    assert_near(steps[1].after, PASSES / 4.0 * 1000, 400);
    assert_near(explanation->gpus->floor, PASSES / 4.0 * 1000, 100);
    assert_true(explanation->gpus->sure_fixes < 1000);
}

static const Explanation *of_counting_loop(bool sets_the_grid) {
    Script script = new_script();
    for (int pass = 0; pass < PASSES; pass++) {
        script.grid = sets_the_grid ? 200 + 7 * pass : 200;
        download_pageable(&script, 0, add_launch(&script, 0, 10 * MICROSECOND), 4);
        script.now += 5 * MICROSECOND;
    }
    return explanation_of(&script);
}

TEST(a_value_that_sets_the_next_grid_is_read_every_time) {
    const Finding *finding = finding_of(of_counting_loop(false), "async");
    assert_has(finding->condition, "every 16th value");
    assert_false(finding->is_sure);
    assert_null(finding_of(of_counting_loop(true), "async"));
}

// Ten launches of that step's kernel. Gives the last one's end.
static int64_t add_stretch(Script *script, int step) {
    int64_t end = 0;
    for (int i = 0; i < 10; i++, script->now += 20 * MICROSECOND) {
        end = add_launch(script, 0, 2 * MICROSECOND);
        last_work(script)->name =
            (uint32_t)names_add(&script->recording.names, step_label(step).text);
    }
    return end;
}

// Each pass has `stops` stretches of ten launches, and reads a value back after each.
static const Explanation *of_stretches(int stops, const char *reader) {
    Script script = pytorch_script();
    for (int stretch = 0; stretch < PASSES * stops; stretch++) {
        int64_t end = add_stretch(&script, stretch % stops);
        int64_t start = script.now;
        download_pageable(&script, 0, end, 8);
        enclose(&script, start, NULL, reader);
    }
    return explanation_of(&script);
}

TEST(a_graph_is_for_the_launches_between_waits_and_not_for_a_pass_that_is_full_of_them) {
    const Finding *graph = finding_of(of_stretches(3, "aten::nonzero"), "graph");
    assert_has(graph->evidence, "leave out the download at aten::nonzero");
    assert_false(graph->is_sure);
    assert_near(graph->saves / (3 * PASSES), 9 * 24, 30);
    const Explanation *explanation = of_stretches(12, "aten::nonzero");
    assert_null(finding_of(explanation, "graph"));
    assert_null(finding_of(explanation, "async"));
    assert_has(remark_of(explanation, REMARK_TRIED)->text, "about 12 values a pass");
}

TEST(a_graph_is_priced_however_often_the_programs_own_waits_come_between) {
    assert_near(saving_of(of_stretches(12, "aten::item"), "graph") / (12 * PASSES), 9 * 24, 30);
}

static void sleep_for(Script *script, int64_t length) {
    int64_t start = script->now += 10;
    script->now += length;
    enclose(script, start, "<built-in>", "<built-in function sleep>");
    script->now += 10;
}

static const Finding *poll_with(int64_t work) {
    Script script = new_script();
    for (int pass = 0; pass < PASSES; pass++) {
        for (int64_t end = add_launch(&script, 0, 1200 * MICROSECOND); script.now < end;) {
            add_call(&script, "cudaStreamQuery", script.now + MICROSECOND);
            script.now += work;
            sleep_for(&script, MILLISECOND);
        }
        add_call(&script, "cudaStreamQuery", script.now + MICROSECOND);
        add_range(&script, "use", 200 * MICROSECOND);
    }
    return finding_of(explanation_of(&script), "poll");
}

TEST(a_sleep_in_a_polling_loop_costs_what_it_oversleeps) {
    assert_near(poll_with(0)->saves / PASSES, 800, 40);
    assert_non_null(poll_with(150 * MICROSECOND));
}

static const Explanation *of_frames(int64_t sleep) {
    Script script = new_script();
    for (int pass = 0; pass < PASSES; pass++) {
        add_call(&script, "cudaGetDeviceProperties", script.now + MILLISECOND);
        add_kernel(&script, "draw", MILLISECOND);
        if (sleep > 0)
            sleep_for(&script, sleep);
    }
    return explanation_of(&script);
}

TEST(a_loop_that_a_clock_paces_is_promised_nothing) {
    assert_near(saving_of(of_frames(0), "reuse") / PASSES, 1000, 50);
    const Explanation *explanation = of_frames(2 * MILLISECOND);
    assert_int_equal(explanation->finding_count, 0);
    assert_has(remark_of(explanation, REMARK_TRIED)->text, "a clock seems to set its pace");
}

// The next large upload takes 2 ms, and the kernel of 2 ms waits behind it for its small table.
TEST(a_small_upload_behind_a_large_one_is_fetched_by_its_kernel) {
    Script script = new_script();
    for (int pass = 0; pass < PASSES; pass++) {
        int64_t end = add_work(&script, RECORD_UPLOAD, 1, 0, 2 * MILLISECOND);
        last_work(&script)->amount = 96 * MIB;
        end = add_work(&script, RECORD_UPLOAD, 2, end, 5 * MICROSECOND);
        last_work(&script)->amount = MIB / 8;
        add_call(&script, "cudaDeviceSynchronize",
                 add_work(&script, RECORD_KERNEL, 2, end, 2 * MILLISECOND));
    }
    assert_near(saving_of(explanation_of(&script), "fetch") / PASSES, 2000, 100);
}

static void see(Script *script, Seen seen) {
    recording_add(
        &script->recording,
        (Record){.amount = seen, .correlation = script->correlation, .kind = RECORD_SEEN});
}

static const Explanation *of_uploads(Seen seen) {
    Script script = new_script();
    for (int pass = 0; pass < PASSES; pass++) {
        int64_t end = add_work(&script, RECORD_UPLOAD, 0, 0, 400 * MICROSECOND);
        see(&script, seen);
        add_sync(&script, 0, add_work(&script, RECORD_KERNEL, 0, end, MILLISECOND));
    }
    return explanation_of(&script);
}

TEST(only_an_upload_that_never_changed_is_made_once) {
    assert_near(saving_of(of_uploads(SEEN_SAME_BYTES), "keep") / PASSES, 400, 20);
    assert_near(saving_of(of_uploads(SEEN_JUST_DOWNLOADED), "keep") / PASSES, 400, 20);
    assert_null(finding_of(of_uploads(SEEN_SAME_BYTES | SEEN_NEW_BYTES), "keep"));
    assert_null(finding_of(of_uploads(0), "keep"));
}

static const Explanation *of_downloads(Script script, Seen seen) {
    for (int pass = 0; pass < PASSES; pass++) {
        int64_t end = add_work(&script, RECORD_KERNEL, 0, 0, MILLISECOND);
        end = add_work(&script, RECORD_DOWNLOAD, 0, end, 4 * MILLISECOND);
        last_work(&script)->amount = 32 * MIB;
        last_work(&script)->variety = HOST_PAGEABLE;
        script.now = last_call(&script)->end = end;
        see(&script, seen);
    }
    return explanation_of(&script);
}

TEST(a_frameworks_downloads_that_are_kept_are_not_pinned) {
    assert_near(saving_of(of_downloads(pytorch_script(), 0), "pin") / PASSES, 3350, 100);
    assert_near(saving_of(of_downloads(new_script(), SEEN_NEW_MEMORY), "pin") / PASSES, 3350, 100);
    Seen cycled = SEEN_NEW_MEMORY | SEEN_OLD_MEMORY;
    assert_near(saving_of(of_downloads(pytorch_script(), cycled), "pin") / PASSES, 3350, 100);
    const Explanation *kept = of_downloads(pytorch_script(), SEEN_NEW_MEMORY);
    assert_null(finding_of(kept, "pin"));
    assert_has(remark_of(kept, REMARK_TRIED)->text, "seem to be kept");
}

static void digest_launch(Script *script, int pointers) {
    last_call(script)->numbers = 1;
    last_call(script)->pointers = (uint16_t)pointers;
    last_call(script)->structs = 1;
}

// The host may read a timer after the wait, and other input may change the launches.
TEST(neither_a_dropped_wait_nor_a_graph_is_sure_however_alike_the_passes_were_seen_to_be) {
    Script script = pytorch_script();
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < 10; i++, script.now += 3 * MICROSECOND) {
            int64_t end = add_launch(&script, 0, 2 * MICROSECOND);
            last_work(&script)->name =
                (uint32_t)names_add(&script.recording.names, step_label(i).text);
            digest_launch(&script, 1);
            if (i % 5 == 4)
                add_sync(&script, 0, end + 10 * MICROSECOND);
        }
    const Explanation *explanation = explanation_of(&script);
    assert_false(finding_of(explanation, "async")->is_sure);
    assert_false(finding_of(explanation, "graph")->is_sure);
    assert_near(explanation->gpus->sure_fixes, 0, 0);
}

// Two threads launch kernels of 1 ms into one stream, side by side or in turns.
static const Explanation *of_two_threads(bool take_turns) {
    Script script = new_script();
    int64_t end = 0;
    for (int i = 0; i < 4 * PASSES; i++) {
        int first = script.recording.calls.count;
        script.now += take_turns ? 200 * MICROSECOND : 0;
        end = add_work(&script, RECORD_KERNEL, 1, end, MILLISECOND);
        last_work(&script)->name =
            (uint32_t)names_add(&script.recording.names, step_label(i % 4).text);
        set_thread(script.recording.calls, first, (uint32_t)(take_turns ? i / 2 : i) % 2);
        script.now -= !take_turns && i % 2 == 0 ? 3 * MICROSECOND : 0;
    }
    return explanation_of(&script);
}

TEST(threads_get_streams_of_their_own_unless_one_continues_the_others_work) {
    assert_near(saving_of(of_two_threads(false), "streams"), 2 * PASSES * 1000, 4000);
    assert_null(finding_of(of_two_threads(true), "streams"));
}

// Two threads with a stream each take turns at a kernel of 1 ms and the wait for it.
static const Explanation *of_turns(SampledState while_idle) {
    Script script = new_script();
    uint32_t serving = add_frame(&script, "serve", 10, 0);
    for (uint32_t turn = 0; turn < PASSES; turn++) {
        int first = script.recording.calls.count;
        int first_sample = script.recording.samples.count;
        add_sample(&script, script.now + 500 * MICROSECOND, while_idle, serving);
        set_thread(script.recording.samples, first_sample, 1 - turn % 2);
        add_sync(&script, turn % 2, add_launch(&script, turn % 2, MILLISECOND));
        set_thread(script.recording.calls, first, turn % 2);
        script.now += 5 * MICROSECOND;
    }
    return explanation_of(&script);
}

TEST(a_lock_that_is_held_across_a_wait_must_have_been_seen) {
    assert_near(saving_of(of_turns(STATE_LOCK), "unlock"), PASSES / 2.0 * 1000, 2000);
    assert_null(finding_of(of_turns(STATE_FILE), "unlock"));
}

static const Explanation *of_reads_in(const char *file) {
    Script script = pytorch_script();
    uint32_t training = add_frame(&script, "train", 10, 0);
    uint32_t scaling = recording_add_site(
        &script.recording, (Site){file, "step", "", 7, .authorship = authorship_of_python(file),
                                  .caller = (int)training});
    for (int pass = 0; pass < PASSES; pass++) {
        script.now += 40 * MICROSECOND;
        int64_t end = add_launch(&script, 0, 50 * MICROSECOND);
        download_pageable(&script, 0, end, 4);
        last_call(&script)->id = scaling;
    }
    return explanation_of(&script);
}

TEST(a_read_within_a_library_is_advised_by_its_option_or_not_at_all) {
    const Finding *finding = finding_of(of_reads_in("torch/amp/grad_scaler.py"), "async");
    assert_has(finding->advice, "fused=True");
    assert_int_equal(finding->advice[0], 'G'); // the advice for plain PyTorch would come first
    const Explanation *explanation = of_reads_in("/lib/site-packages/experts/route.py");
    assert_null(finding_of(explanation, "async"));
    assert_has(remark_of(explanation, REMARK_TRIED)->text, "within a library, at route.py:7");
}

TEST(a_hint_gives_the_time_of_its_kernels_and_is_no_finding) {
    Script script = pytorch_script();
    for (int pass = 0; pass < PASSES; pass++) {
        add_kernel(&script, "cudnn::nchwToNhwcKernel", MILLISECOND);
        add_kernel(&script, "convolve", 3 * MILLISECOND);
    }
    const Explanation *explanation = explanation_of(&script);
    assert_has(remark_of(explanation, REMARK_HINT)->text, "channels_last");
    assert_near(explanation->remarks.at->time, PASSES * 1000, 1000);
    assert_int_equal(explanation->finding_count, 0);
}

static void work_for(Script *script, int64_t length, SampledState state, uint32_t site) {
    add_sample(script, script->now + length / 2, state, site);
    script->now += length;
}

// An upload, a kernel and a download, then a wait, and then about 1 ms of the host's.
static const Finding *overlap_with(Seen upload, Seen download) {
    Script script = new_script();
    uint32_t working = add_frame(&script, "compress", 3, add_frame(&script, "main", 11, 0));
    for (int pass = 0; pass < PASSES; pass++) {
        int64_t end = add_work(&script, RECORD_UPLOAD, 0, 0, 100 * MICROSECOND);
        see(&script, upload);
        end = add_work(&script, RECORD_KERNEL, 0, end, (1000 + pass % 7) * MICROSECOND);
        digest_launch(&script, 1);
        last_call(&script)->id = add_frame(&script, "main", 10, 0);
        end = add_work(&script, RECORD_DOWNLOAD, 0, end, 100 * MICROSECOND);
        see(&script, download);
        add_sync(&script, 0, end);
        work_for(&script, MILLISECOND, STATE_RUNNING, working);
    }
    const Finding *finding = finding_of(explanation_of(&script), "overlap-host");
    assert_non_null(finding);
    return finding;
}

// A download that seems unread may be read by write(), by another thread or at an unwatched word.
TEST(what_was_seen_of_the_data_goes_into_the_check_and_proves_nothing) {
    const Finding *unread = overlap_with(SEEN_NEW_BYTES, SEEN_UNREAD);
    assert_near(unread->saves / PASSES, 1000, 50);
    assert_false(unread->is_sure);
    assert_null(strstr(unread->check, "was seen"));
    assert_has(overlap_with(SEEN_NEW_BYTES, SEEN_READ)->check, "was seen both to read");
}

static const Finding *freeze_with(int collections) {
    Script script = pytorch_script();
    uint32_t making = add_frame(&script, "admit", 17, 0);
    for (int pass = 0; pass < PASSES; pass++) {
        add_kernel(&script, "rank", MILLISECOND);
        for (int i = 0; i < 15 && pass % 10 == 5 && pass / 10 < collections; i++)
            work_for(&script, 2 * MILLISECOND, STATE_COLLECTING, making);
    }
    return finding_of(explanation_of(&script), "freeze");
}

TEST(full_collections_that_recur_are_priced_at_the_line_that_starts_them) {
    assert_null(freeze_with(1));
    const Finding *finding = freeze_with(3);
    assert_near(finding->saves, 3 * 30000, 100);
    assert_int_equal(finding->line, 17);
}

static const Explanation *of_logging_loop(int64_t batch_bytes) {
    Script script = pytorch_script();
    for (int pass = 0; pass < PASSES; pass++, script.now += 20 * MICROSECOND) {
        for (int i = 0; i < 2; i++) {
            add_work(&script, RECORD_UPLOAD, 0, 0, MICROSECOND);
            last_work(&script)->amount = i == 0 ? 512 : batch_bytes;
            see(&script, SEEN_NEW_BYTES);
        }
        download_pageable(&script, 0, add_launch(&script, 0, 50 * MICROSECOND), 4);
    }
    return explanation_of(&script);
}

TEST(labels_that_come_with_a_batch_are_no_answer_to_the_last_loss) {
    assert_non_null(finding_of(of_logging_loop(MIB), "async"));
    assert_null(finding_of(of_logging_loop(1024), "async"));
}

// A thread of XLA's downloads each result, and the main thread goes on 300 us after it has arrived.
TEST(a_download_that_another_thread_makes_for_jax_is_waited_for) {
    Script script = new_script();
    recording_add(&script.recording, (Record){.kind = RECORD_PROCESS, .variety = JAX});
    for (int pass = 0; pass < PASSES; pass++) {
        int64_t end = add_launch(&script, 0, MILLISECOND);
        int first = script.recording.calls.count;
        add_call(&script, "cuStreamWaitEvent", (script.now += 200 * MICROSECOND) + MICROSECOND);
        end = add_work(&script, RECORD_DOWNLOAD, 0, end, 2 * MICROSECOND);
        last_work(&script)->amount = 4;
        add_call(&script, "cuLaunchHostFunc", script.now + 2 * MICROSECOND);
        set_thread(script.recording.calls, first, 1);
        script.now = end + 300 * MICROSECOND;
    }
    const Explanation *explanation = explanation_of(&script);
    assert_string_equal(explanation->account.at->name, "k");
    assert_near(explanation->account.at->time / PASSES, 1000, 30);
    assert_near(saving_of(explanation, "async") / PASSES, 300 * 15 / 16.0, 30);
}

TEST(a_graph_that_is_built_for_each_launch_may_be_kept) {
    Script script = new_script();
    for (int pass = 0; pass < PASSES; pass++) {
        add_call(&script, "cudaStreamBeginCapture", script.now + MICROSECOND);
        add_call(&script, "cudaLaunchKernel", script.now + MICROSECOND);
        digest_launch(&script, 1);
        add_call(&script, "cudaStreamEndCapture", script.now + MICROSECOND);
        add_call(&script, "cudaGraphInstantiate", script.now + 100 * MICROSECOND);
        int64_t end = add_launch(&script, 0, 20 * MICROSECOND);
        last_call(&script)->name = (uint32_t)names_add(&script.recording.names, "cudaGraphLaunch");
        add_sync(&script, 0, end);
    }
    const Finding *finding = finding_of(explanation_of(&script), "graph");
    assert_near(finding->saves / PASSES, 103, 6);
    assert_false(finding->is_sure);
}

static double saving_on_slices(Script script, int slices) {
    for (int pass = 0; pass < PASSES; pass++) {
        add_work(&script, RECORD_KERNEL, 1, pass ? last_work(&script)[-1].end : 0, MILLISECOND);
        digest_launch(&script, 1 + pass % slices);
        recording_add(
            &script.recording,
            (Record){.amount = 1, .correlation = script.correlation, .kind = RECORD_BUFFERS});
    }
    return saving_of(explanation_of(&script), "streams");
}

TEST(launches_that_move_along_one_buffer_are_asked_about_and_a_ping_pong_is_not) {
    assert_near(saving_on_slices(new_script(), PASSES), PASSES * 1000 * 7 / 8.0, 1500);
    assert_near(saving_on_slices(new_script(), 2), 0, 0);
    assert_near(saving_on_slices(pytorch_script(), PASSES), 0, 0);
}

static double saving_without_waits(uint64_t buffers) {
    Script script = new_script();
    for (int pass = 0; pass < PASSES; pass++, script.now += 10 * MICROSECOND) {
        int64_t end = add_launch(&script, 0, 20 * MICROSECOND);
        recording_add(&script.recording, (Record){.amount = (int64_t)buffers,
                                                  .correlation = script.correlation,
                                                  .kind = RECORD_BUFFERS});
        add_sync(&script, 0, end);
    }
    return saving_of(explanation_of(&script), "async") / PASSES;
}

TEST(the_wait_for_a_kernel_that_is_given_host_memory_stays) {
    assert_near(saving_without_waits(1), 15, 2);
    assert_near(saving_without_waits(1 | HOST_BUFFER_BIT), 0, 0);
}

TEST(threads_that_start_only_as_the_last_one_ends_may_be_behind_a_lock) {
    Script script = new_script();
    for (uint32_t turn = 0; turn < PASSES; turn++, script.now += 5 * MICROSECOND) {
        int first = script.recording.calls.count;
        add_sync(&script, turn / 10, add_launch(&script, turn / 10, MILLISECOND));
        set_thread(script.recording.calls, first, turn / 10);
    }
    assert_near(saving_of(explanation_of(&script), "unlock"), PASSES * 1000 * 3 / 4.0, 1500);
}

static const Finding *wait_within(const char *function) {
    Script script = new_script();
    uint32_t site = recording_add_site(
        &script.recording,
        (Site){"", function, "", .caller = (int)add_frame(&script, "main", 10, 0)});
    for (int pass = 0; pass < PASSES; pass++) {
        add_sync(&script, 0, add_launch(&script, 0, 10 * MICROSECOND));
        last_call(&script)->id = site;
    }
    return finding_of(explanation_of(&script), "async");
}

TEST(a_librarys_own_wait_is_dropped_only_by_its_option) {
    const Finding *finding = wait_within("thrust::transform");
    assert_non_null(finding);
    assert_has(finding->advice, "par_nosync");
    assert_null(wait_within("cublasSdot_v2"));
}

// Each pass has a launch of 400 us, a kernel of 3 ms, a wait, and 1 ms of the host's own work.
static double saving_by_working_first(bool is_within_equinox) {
    Script script = new_script();
    recording_add(&script.recording, (Record){.kind = RECORD_PROCESS, .variety = JAX});
    uint32_t waiting = add_frame(&script, "main", 10, 0);
    if (is_within_equinox)
        waiting = recording_add_site(&script.recording,
                                     (Site){"equinox/_jit.py", "_call", "", 271,
                                            .authorship = OF_A_LIBRARY, .caller = (int)waiting});
    for (int pass = 0; pass < PASSES; pass++) {
        int64_t launched = script.now + 400 * MICROSECOND;
        int64_t end = add_work(&script, RECORD_KERNEL, 0, launched, 3 * MILLISECOND);
        script.now = last_call(&script)->end = launched;
        add_sync(&script, 0, end);
        last_call(&script)->id = waiting;
        script.now += MILLISECOND;
    }
    return saving_of(explanation_of(&script), "overlap-host") / (PASSES - 1); // between passes
}

TEST(a_librarys_way_without_the_wait_hides_the_launch_too) {
    assert_near(saving_by_working_first(false), 1000, 40);
    assert_near(saving_by_working_first(true), 1400, 40);
}

TEST(launches_in_a_capture_that_began_before_the_recording_are_not_lost) {
    Script script = new_script();
    recording_add(&script.recording,
                  (Record){.owner = BY_STREAMLAB, .kind = RECORD_PROFILER, .variety = true});
    add_kernel(&script, "before", 20 * MICROSECOND);
    for (int i = 0; i < PASSES; i++)
        add_call(&script, "cudaLaunchKernel", script.now + MICROSECOND);
    add_call(&script, "cudaStreamEndCapture", script.now + MICROSECOND);
    for (int i = 0; i < 3; i++)
        add_kernel(&script, "after", 20 * MICROSECOND);
    assert_null(strstr(explanation_of(&script)->note.text, "left no record"));
}

// Each of its stretches ends with a read-back of so many bytes, within a library.
static const Explanation *of_checks(int64_t bytes) {
    Script script = pytorch_script();
    const char *file = "/lib/site-packages/checks/validate.py";
    uint32_t checking = recording_add_site(
        &script.recording, (Site){file, "check", "", 7, .authorship = OF_A_LIBRARY,
                                  .caller = (int)add_frame(&script, "train", 10, 0)});
    for (int stretch = 0; stretch < PASSES * 12; stretch++) {
        int64_t end = add_stretch(&script, stretch % 12);
        download_pageable(&script, 0, end, bytes);
        last_call(&script)->id = checking;
    }
    return explanation_of(&script);
}

TEST(a_librarys_test_may_stop_a_capture_and_its_sizes_rule_one_out) {
    const Explanation *explanation = of_checks(1);
    const Finding *graph = finding_of(explanation, "graph");
    assert_has(graph->evidence, "the wait at validate.py:7, which may stop a capture");
    assert_near((explanation->gpus->untraced - graph->saves) / PASSES, 120 * 2.4 + 20, 40);
    assert_null(finding_of(of_checks(8), "graph"));
}

TEST(the_stops_that_a_graph_does_not_name_are_counted) {
    static const int lines[] = {40, 4, 41, 42, 43};
    Script script = pytorch_script();
    for (int stretch = 0; stretch < PASSES * COUNT_OF(lines); stretch++) {
        int64_t end = add_stretch(&script, stretch % COUNT_OF(lines));
        download_pageable(&script, 0, end, 4);
        last_call(&script)->id = add_frame(&script, "train", lines[stretch % COUNT_OF(lines)], 0);
    }
    assert_has(finding_of(explanation_of(&script), "graph")->evidence,
               "at app.py:4, the download at app.py:41 and 2 more");
}

TEST(a_read_back_is_needed_where_each_pass_goes_through_the_same_grids) {
    Script script = new_script();
    for (int turn = 0; turn < PASSES * 5; turn++, script.now += 5 * MICROSECOND) {
        script.grid = 3200 >> turn % 5;
        download_pageable(&script, 0, add_launch(&script, 0, 10 * MICROSECOND), 4);
    }
    assert_null(finding_of(explanation_of(&script), "async"));
}

TEST(a_servers_reply_is_not_read_less_often) {
    for (int64_t bytes = 4; bytes <= 400; bytes *= 100) {
        Script script = new_script();
        for (int pass = 0; pass < PASSES; pass++, script.now += 80 * MICROSECOND) {
            add_work(&script, RECORD_UPLOAD, 0, 0, 2 * MICROSECOND);
            last_work(&script)->amount = 8192;
            download_pageable(&script, 0, add_launch(&script, 0, 100 * MICROSECOND), bytes);
        }
        assert_near(saving_of(explanation_of(&script), "async") / PASSES, bytes == 4 ? 80 : 0, 15);
    }
}

TEST(a_kernel_with_too_few_blocks_gets_a_hint) {
    for (int grid = 16; grid <= 1600; grid *= 100) {
        Script script = new_script();
        script.grid = grid;
        for (int pass = 0; pass < PASSES; pass++)
            add_kernel(&script, "forces", MILLISECOND);
        const Remark *hint = remark_of(explanation_of(&script), REMARK_HINT);
        assert_near(hint ? hint->time : 0, grid == 16 ? PASSES * 1000 : 0, 100);
    }
}

TEST(downloads_in_a_row_are_data_and_not_read_less_often) {
    Script script = new_script();
    for (int pass = 0; pass < PASSES; pass++) {
        int64_t end = add_launch(&script, 0, 20 * MICROSECOND);
        for (int page = 0; page < 20; page++)
            download_pageable(&script, 0, end, 2048);
    }
    const Explanation *explanation = explanation_of(&script);
    for (int i = 0; i < explanation->finding_count; i++)
        assert_string_not_equal(explanation->findings[i].recipe, "read-back");
    assert_true(saving_of(explanation, "batch") > 0.5 * explanation->gpus->untraced);
}

TEST(a_graph_gets_no_credit_for_a_librarys_wait_that_ends_a_pass) {
    Script script = pytorch_script();
    uint32_t solving = recording_add_site(
        &script.recording, (Site){"solver/run.py", "solve", "", 7, .authorship = OF_A_LIBRARY,
                                  .caller = (int)add_frame(&script, "train", 10, 0)});
    for (int pass = 0; pass < PASSES; pass++, script.now += 4 * MILLISECOND) {
        for (int i = 0; i < 3; i++)
            add_launch(&script, 0, MICROSECOND);
        add_kernel(&script, "solve", 5 * MILLISECOND);
        last_call(&script)->id = solving;
    }
    assert_null(finding_of(explanation_of(&script), "graph"));
}

// The first thread launches `count` short kernels a pass and waits for the device, while the second
// runs a kernel of 3 ms in the stream given.
static double saving_by_own_stream(int count, uint32_t others_stream) {
    Script script = new_script();
    for (uint32_t stream = 1; stream <= 2; stream++)
        recording_add(
            &script.recording,
            (Record){.owner = stream, .kind = RECORD_STREAM, .variety = STREAM_NONBLOCKING});
    for (int pass = 0; pass < PASSES; pass++) {
        int first = script.recording.calls.count;
        int64_t others_end = add_launch(&script, others_stream, 3 * MILLISECOND);
        set_thread(script.recording.calls, first, 1);
        int64_t end = others_stream == 1 ? others_end : 0;
        for (int i = 0; i < count; i++)
            end = add_work(&script, RECORD_KERNEL, 1, end, 100 * MICROSECOND);
        add_call(&script, "cudaDeviceSynchronize", MAX(end, others_end) + MICROSECOND);
    }
    return saving_by_recipe(explanation_of(&script), "own-stream") / PASSES;
}

TEST(a_wait_for_the_device_is_narrowed_only_to_a_stream_that_is_the_main_threads_alone) {
    assert_near(saving_by_own_stream(2, 2), 2800, 100);
    assert_near(saving_by_own_stream(2, 1), 0, 0);
    assert_near(saving_by_own_stream(1, 2), 0, 0);
}
