// From samples to the account, and to the tracer's cost.
#include "host_script.h"
#include "recording/python/python.h"

enum { PASSES = 400 };

static void add_kernel_from(Script *script, uint32_t site, int64_t length) {
    add_kernel(script, "step", length);
    script->recording.calls.at[script->recording.calls.count - 2].id = site;
}

static void add_pass(Script *script, uint32_t site) {
    add_kernel_from(script, site, 50 * MICROSECOND);
}

static const PathRow *row_named(const Explanation *explanation, const char *name) {
    const Account *account = &explanation->account;
    for (const PathRow *row = account->at; row < account->at + account->count; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    fail_msg("no row is called %s", name);
    return account->at;
}

// Each gap has 300 us of decode() and then 100 us of sleep, and only one in five has a sample.
TEST(gaps_too_short_for_samples_of_their_own_share_those_of_their_like) {
    Script script = new_script();
    uint32_t launching = add_frame(&script, "main", 10, 0);
    uint32_t decoding = add_frame(&script, "decode", 3, add_frame(&script, "main", 11, 0));
    uint32_t sleeping = add_frame(&script, "main", 12, 0);
    for (int pass = 0; pass <= PASSES; pass++) {
        add_pass(&script, launching);
        int64_t into = (pass + 1) % PASSES * MICROSECOND;
        bool sleeps = into >= 300 * MICROSECOND;
        if (pass % 5 == 0)
            add_sample(&script, script.now + into, sleeps ? STATE_SLEEP : STATE_RUNNING,
                       sleeps ? sleeping : decoding);
        script.now += 400 * MICROSECOND;
    }
    const Explanation *explanation = explanation_of(&script);
    const PathRow *work = row_named(explanation, "decode");
    assert_near(work->time, 300 * PASSES, 5 * PASSES);
    assert_int_equal(work->line, 11);
    assert_int_equal(work->inner_line, 3);
    assert_int_equal(row_named(explanation, "sleep")->cause, CAUSE_BLOCKED);
    assert_near(row_named(explanation, "sleep")->time, 100 * PASSES, 5 * PASSES);
}

TEST(a_stall_keeps_its_own_samples) {
    Script script = new_script();
    uint32_t launching = add_frame(&script, "main", 10, 0);
    uint32_t decoding = add_frame(&script, "decode", 3, add_frame(&script, "main", 11, 0));
    for (int pass = 0; pass <= PASSES; pass++) {
        add_pass(&script, launching);
        for (int i = 0; i < (pass % 100 == 50 ? 40 : 1); i++) {
            add_sample(&script, script.now + 250 * MICROSECOND,
                       pass % 100 == 50 ? STATE_COLLECTING : STATE_RUNNING, decoding);
            script.now += 500 * MICROSECOND;
        }
    }
    const PathRow *row = row_named(explanation_of(&script), "garbage collection");
    assert_near(row->time, 4 * 20000, 1);
    assert_int_equal(row->stalled_passes, 4);
    assert_int_equal(row->line, 3);
}

// Line 10 launches a kernel, `line` works for 2 ms, and line 12 works for 1 ms.
static double saving_by_a_thread(int line, bool calls) {
    Script script = new_script();
    uint32_t launching = add_frame(&script, "main", 10, 0);
    uint32_t working = add_frame(&script, "main", line, 0);
    working = calls ? add_frame(&script, "prepare", 3, working) : working;
    uint32_t other = add_frame(&script, "main", 12, 0);
    for (int pass = 0; pass <= PASSES; pass++) {
        add_launch(&script, 0, 50 * MICROSECOND);
        script.recording.calls.at[pass].id = launching;
        for (int i = 0; i < 3; i++, script.now += MILLISECOND)
            add_sample(&script, script.now + MILLISECOND / 2, STATE_RUNNING,
                       i < 2 ? working : other);
    }
    return saving_by_recipe(explanation_of(&script), "thread") / PASSES;
}

TEST(a_thread_is_given_only_a_whole_call_that_launches_nothing) {
    assert_near(saving_by_a_thread(11, true), 1000, 50);
    assert_near(saving_by_a_thread(11, false), 0, 0);
    assert_near(saving_by_a_thread(10, true), 0, 0);
}

// Work with one sample, in its middle.
static void add_python(Script *script, int64_t length, uint32_t site, Gil gil) {
    add_sample(script, script->now + length / 2, STATE_RUNNING, site);
    script->recording.samples.at[script->recording.samples.count - 1].gil = gil;
    script->now += length;
}

// Each pass waits for a kernel of 1 ms, and one in ten first works for 8 ms in a library. Its
// samples show `gil`, but for the first so many, which hold the GIL.
static const Explanation *of_a_librarys_work(Script script, Gil gil, int held) {
    uint32_t launching = add_frame(&script, "main", 10, 0);
    uint32_t working = recording_add_site(
        &script.recording, (Site){"/lib/words.py", "split", "", 3, .authorship = OF_A_LIBRARY,
                                  .caller = (int)add_frame(&script, "main", 9, 0)});
    for (int pass = 0; pass <= PASSES; pass++) {
        for (int i = 0; i < (pass % 10 == 5 ? 8 : 0); i++)
            add_python(&script, MILLISECOND, working, i < held ? GIL_HELD : gil);
        add_kernel_from(&script, launching, MILLISECOND);
    }
    return explanation_of(&script);
}

static const Finding *thread_for_a_library(Script script, const char *recipe, Gil gil, int held) {
    return finding_by_recipe(of_a_librarys_work(script, gil, held), recipe);
}

TEST(a_thread_may_win_nothing_where_no_sample_shows_the_gil) {
    const Finding *native = thread_for_a_library(new_script(), "thread", GIL_NOT_SEEN, 0);
    assert_near(native->low / PASSES, 750, 50);
    const Finding *python =
        thread_for_a_library(pytorch_script(), "thread-python", GIL_NOT_SEEN, 0);
    assert_near(python->saves / PASSES, 780, 50);
    assert_near(python->low / PASSES, 0, 10);
}

TEST(a_thread_wins_only_the_work_that_was_done_without_the_gil) {
    for (int held = 0; held <= 6; held += 2) {
        const Finding *found =
            thread_for_a_library(pytorch_script(), "thread-python", GIL_FREE, held);
        assert_near(found->saves / PASSES, 100 * (8 - held), 30);
        assert_near(found->low / PASSES, 95 * (8 - held), 30);
    }
    const Explanation *held = of_a_librarys_work(pytorch_script(), GIL_HELD, 0);
    assert_null(finding_by_recipe(held, "thread-python"));
}

TEST(work_that_holds_the_gil_is_said_to_rule_a_thread_out) {
    Script script = pytorch_script();
    uint32_t launching = add_frame(&script, "main", 10, 0);
    uint32_t working = add_frame(&script, "prepare", 3, add_frame(&script, "main", 9, 0));
    for (int pass = 0; pass <= PASSES; pass++) {
        for (int i = 0; i < 4; i++)
            add_python(&script, MILLISECOND, working, i == 0 ? GIL_FREE : GIL_HELD);
        add_pass(&script, launching);
    }
    const Explanation *explanation = explanation_of(&script);
    assert_int_equal(explanation->finding_count, 0);
    assert_has(remark_of(explanation, REMARK_TRIED)->text, "75% of the work at app.py:9 holds");
}

// A thread would also hide the work behind the launch's 200 us, and so save a little more.
TEST(the_users_own_python_is_moved_before_the_wait_rather_than_to_a_thread) {
    Script script = pytorch_script();
    uint32_t launching = add_frame(&script, "main", 10, 0);
    uint32_t working = add_frame(&script, "prepare", 3, add_frame(&script, "main", 9, 0));
    for (int pass = 0; pass <= PASSES; pass++) {
        add_python(&script, 2 * MILLISECOND, working, GIL_FREE);
        int64_t launched = script.now + 200 * MICROSECOND;
        int64_t end = add_work(&script, RECORD_KERNEL, 0, launched, 1900 * MICROSECOND);
        script.now = last_call(&script)->end = launched;
        last_call(&script)->id = launching;
        add_call(&script, "cudaDeviceSynchronize", end);
    }
    const Finding *first = explanation_of(&script)->findings;
    assert_string_equal(first->recipe, "work-first-pytorch");
    assert_near(first->saves / PASSES, 1900, 30);
}

// Launches 40 us apart, to which tracing is known to add 2 us, with so many samples of the tracer.
static double cost_of_a_launch(int samples) {
    enum { LAUNCHES = 60000 };
    Script script = new_script();
    for (int i = 0; i < LAUNCHES; i++) {
        add_launch(&script, 0, MICROSECOND);
        if (samples > 0 && i % (LAUNCHES / samples) == 0)
            add_sample(&script, script.now, STATE_TRACING, 0);
        script.now += 36 * MICROSECOND;
    }
    TraceCosts costs = unknown_trace_costs();
    costs.launch = 2;
    const GpuSummary *gpu = explained(&script.recording, h100(), costs)->gpus;
    assert_near((gpu->wall - gpu->untraced) / LAUNCHES, gpu->tracing, 0.01);
    return gpu->tracing;
}

TEST(samples_of_the_tracer_correct_its_measured_cost) {
    assert_near(cost_of_a_launch(0), 2, 0.01);
    assert_near(cost_of_a_launch(60), 2, 0.05);
    assert_near(cost_of_a_launch(300), 8.7,
                0.1); // they show 10 us, and the measurement still counts
}

TEST(any_table_of_lines_is_read_within_its_bounds) {
    unsigned seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        size_t size = (size_t)rand_r(&seed) % 12;
        uint8_t *table = NEW(uint8_t, size);
        for (size_t i = 0; i < size; i++)
            table[i] = (uint8_t)rand_r(&seed);
        int version = 9 + trial % 3;
        python_line(version, table, size, 7, rand_r(&seed) % 300);
        assert_int_equal(python_line(version, table, size, 7, -1), 7);
        free(table);
    }
}

static uint32_t add_torch_frame(Script *script, const char *file, const char *function,
                                uint32_t caller) {
    return recording_add_site(
        &script->recording,
        (Site){file, function, "", 1, .authorship = OF_THE_FRAMEWORK, .caller = (int)caller});
}

// Each pass spends 2 ms in the DataLoader, within this file's function, and so long in a kernel.
static double saving_by_workers(const char *file, const char *function, int64_t kernel) {
    Script script = pytorch_script();
    uint32_t launching = add_frame(&script, "main", 10, 0);
    uint32_t loader = add_torch_frame(&script, "torch/utils/data/dataloader.py", "__next__",
                                      add_frame(&script, "main", 9, 0));
    uint32_t inner = add_torch_frame(&script, file, function, loader);
    for (int pass = 0; pass <= PASSES; pass++) {
        add_pass(&script, launching);
        add_kernel(&script, "rest", kernel);
        add_sample(&script, script.now + MILLISECOND,
                   strcmp(function, "_get_data") == 0 ? STATE_LOCK : STATE_RUNNING, inner);
        script.now += 2 * MILLISECOND;
    }
    const Finding *finding = finding_of(explanation_of(&script), "overlap-host");
    return finding && strstr(finding->advice, "num_workers") ? finding->saves / PASSES : 0;
}

// Each pass has four batches, of which each takes so long to load.
static double saving_for_four_batches(int64_t loading) {
    Script script = pytorch_script();
    uint32_t stepping = add_frame(&script, "main", 12, 0);
    uint32_t launching = add_frame(&script, "main", 10, 0);
    uint32_t fetching =
        add_torch_frame(&script, "torch/utils/data/_utils/fetch.py", "fetch",
                        add_torch_frame(&script, "torch/utils/data/dataloader.py", "__next__",
                                        add_frame(&script, "main", 9, 0)));
    for (int batch = 0; batch < 4 * PASSES; batch++) {
        add_sample(&script, script.now + loading / 2, STATE_RUNNING, fetching);
        script.now += loading;
        add_kernel_from(&script, launching, MILLISECOND);
        if (batch % 4 == 3)
            add_kernel_from(&script, stepping, MILLISECOND);
    }
    return saving_by_recipe(explanation_of(&script), "loader") / PASSES;
}

TEST(each_batch_from_a_new_worker_is_paid_for) {
    assert_near(saving_for_four_batches(3 * MILLISECOND), 4 * (3000 - TAKING_A_BATCH_US), 100);
    assert_near(saving_for_four_batches(800 * MICROSECOND), 0, 0);
}

TEST(a_loader_that_only_takes_its_workers_batches_is_not_told_to_have_some) {
    assert_near(saving_by_workers("torch/utils/data/_utils/fetch.py", "fetch", MILLISECOND),
                2000 - TAKING_A_BATCH_US, 50);
    assert_near(
        saving_by_workers("torch/multiprocessing/reductions.py", "rebuild_storage_fd", MILLISECOND),
        0, 0);
}

TEST(a_short_wait_for_workers_asks_for_no_more_of_them) {
    const char *file = "torch/utils/data/dataloader.py";
    assert_near(saving_by_workers(file, "_get_data", 10 * MILLISECOND), 2000, 50);
    assert_near(saving_by_workers(file, "_get_data", 38 * MILLISECOND), 0, 0);
}

TEST(a_thread_with_no_frames_has_the_line_that_waits_for_it) {
    Script script = pytorch_script();
    uint32_t forward = add_frame(&script, "learn", 10, 0);
    uint32_t backward = add_frame(&script, "learn", 11, 0);
    for (int pass = 0; pass <= PASSES; pass++) {
        add_pass(&script, forward);
        int first = script.recording.calls.count;
        add_sample(&script, script.now += 100 * MICROSECOND, STATE_LOCK, backward);
        add_kernel(&script, "gradient", MILLISECOND);
        set_thread(script.recording.calls, first, 1);
    }
    const Explanation *explanation = explanation_of(&script);
    const PathRow *row = row_named(explanation, "gradient");
    assert_int_equal(row->line, 11);
    assert_string_equal(explanation->account.stacks->frames, "learn (app.py:11);kernel: gradient");
    assert_near(explanation->account.stacks->time, row->time, 1);
}

// The calls are quick, so the device sets the pace.
TEST(what_tracing_adds_to_a_memset_on_the_device_is_taken_out) {
    enum { MEMSETS = 1000 };
    Script script = new_script();
    for (int64_t i = 0, ended = 0; i < MEMSETS; i++)
        ended = add_work(&script, RECORD_MEMSET, 1, ended, 10 * MICROSECOND);
    TraceCosts costs = unknown_trace_costs();
    costs.memset_run = 1.5;
    costs.kernel = 0;
    const GpuSummary *gpu = explained(&script.recording, h100(), costs)->gpus;
    assert_near((gpu->wall - gpu->untraced) / MEMSETS, 1.5, 0.01);
}
