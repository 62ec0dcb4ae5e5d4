// What a stack at every call gives: the program's own loop, and the account as its call tree.
#include "host_script.h"
#include "recording/trace/call_names.h"
#include "report/recording/call_tree.h"
#include "report/recording/recording.h"

enum { TURNS = 12 };

static uint32_t line_in_main(Script *script, int line) {
    return add_frame(script, "main", line, 0);
}

static void set_site(Script *script, int first_call, uint32_t site) {
    for (int i = first_call; i < script->recording.calls.count; i++)
        script->recording.calls.at[i].id = site;
}

// With its wait, it takes `us`.
static void run_at(Script *script, uint32_t site, const char *kernel, int us) {
    int first = script->recording.calls.count;
    add_kernel(script, kernel, (us - 5) * MICROSECOND);
    set_site(script, first, site);
}

static void check_loop(const Explanation *explanation, int count, double time, int line) {
    assert_near(explanation->gpus->pass_count, count, 0);
    assert_near(explanation->gpus->pass, time, 0.005 * time);
    const Phase *phase = explanation->phases.at;
    while (!phase->is_window)
        phase++;
    assert_string_equal(phase->file, "app.py");
    assert_int_equal(phase->line, line);
}

// As a GAN's step does, each turn runs one network from three lines.
static Script three_runs_a_turn(void) {
    Script script = new_script();
    run_at(&script, line_in_main(&script, 10), "network", 100);
    for (int turn = 0; turn < TURNS; turn++)
        for (int line = 31; line <= 33; line++) {
            uint32_t step = add_frame(&script, "step", line, line_in_main(&script, 20));
            run_at(&script, add_frame(&script, "forward", 5, step), "network", 1000);
        }
    return script;
}

TEST(a_pass_is_a_turn_of_the_loop_though_its_launches_repeat_within_it) {
    Script script = three_runs_a_turn();
    check_loop(explanation_of(&script), TURNS, 3000, 31);
}

TEST(the_sparse_stacks_of_an_earlier_release_name_no_loop) {
    Script script = three_runs_a_turn();
    recording_add(&script.recording, (Record){.kind = RECORD_FEW_STACKS});
    const Explanation *explanation = explanation_of(&script);
    assert_near(explanation->gpus->pass, 1000, 30);
    for (int i = 0; i < explanation->phases.count; i++)
        assert_int_equal(explanation->phases.at[i].line, NONE);
}

TEST(turns_need_not_launch_alike) {
    Script script = new_script();
    int iterations = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        run_at(&script, line_in_main(&script, 20), "assemble", 1000);
        for (int left = 5 + random_below(36); left > 0; left--, iterations++) {
            run_at(&script, line_in_main(&script, 22), "iterate", 50);
            run_at(&script, line_in_main(&script, 23), "test", 50);
        }
    }
    check_loop(explanation_of(&script), TURNS, 1000 + 100.0 * iterations / TURNS, 20);
}

TEST(a_log_now_and_then_does_not_cut_a_loop_of_one_line_into_passes) {
    Script script = new_script();
    for (int turn = 0; turn < 100; turn++) {
        for (int line = 5; line <= 6; line++)
            run_at(&script, add_frame(&script, "step", line, line_in_main(&script, 20)), "k", 500);
        if (turn % 30 == 0)
            run_at(&script, line_in_main(&script, 22), "log", 50);
    }
    check_loop(explanation_of(&script), 100, 1002, 5);
}

// The loop launches at lines 20 and 21, and has 20 ms of the host's work at `line`.
static const Explanation *with_host_work_at(int line) {
    Script script = new_script();
    add_call(&script, "cudaMalloc", script.now + MICROSECOND);
    script.now += SECOND;
    for (int turn = 0; turn < 4; turn++) {
        run_at(&script, line_in_main(&script, 20), "first", 1000);
        run_at(&script, line_in_main(&script, 21), "second", 1000);
        for (int i = 0; i < 10; i++, script.now += 2 * MILLISECOND)
            add_sample(&script, script.now + MILLISECOND, STATE_RUNNING,
                       line_in_main(&script, line));
    }
    return explanation_of(&script);
}

TEST(the_hosts_work_at_a_later_line_ends_a_pass_and_is_not_taken_from_the_start_up) {
    const Explanation *explanation = with_host_work_at(22);
    check_loop(explanation, 4, 22000, 20);
    assert_near(explanation->window.from, 2e6, 2);
    assert_near(with_host_work_at(19)->window.from, 2e6 - 20000, 2);
}

TEST(a_statement_that_comes_to_its_first_line_twice_is_one_turn) {
    Script script = new_script();
    const struct {
        int line;
        const char *kernel;
    } calls[] = {{20, "first"}, {21, "argument"}, {20, "outer"}, {23, "last"}};
    for (int i = 0; i < TURNS * COUNT_OF(calls); i++)
        run_at(&script, line_in_main(&script, calls[i % 4].line), calls[i % 4].kernel, 500);
    check_loop(explanation_of(&script), TURNS, 2000, 20);
}

TEST(a_slower_first_run_of_the_same_loop_is_a_warm_up) {
    Script script = new_script();
    for (int run = 0; run < 2; run++)
        for (int i = 0; i < 2 * TURNS; i++) {
            uint32_t site = add_frame(&script, "train", 5 + i % 2, line_in_main(&script, 20 + run));
            run_at(&script, site, i % 2 ? "backward" : "forward", run == 0 ? 900 : 500);
        }
    check_loop(explanation_of(&script), TURNS, 1000, 5);
}

TEST(turns_that_go_once_round_the_streams_are_one_pass) {
    Script script = new_script();
    int64_t ends[4] = {0};
    for (uint32_t i = 0; i < 4 * TURNS; i++)
        for (int line = 20; line <= 21; line++) {
            ends[i % 4] = add_work(&script, RECORD_KERNEL, i % 4, ends[i % 4], MILLISECOND);
            set_site(&script, script.recording.calls.count - 1, line_in_main(&script, line));
        }
    check_loop(explanation_of(&script), TURNS, 2000, 20);
}

static void check_row(const AccountLine *line, int depth, const char *what, double pass) {
    assert_string_equal(line->what.text, what);
    assert_int_equal(line->depth, depth);
    assert_near(line->time / TURNS, pass, 0.02 * pass);
}

TEST(one_line_is_one_row_and_small_lines_are_counted) {
    Script script = new_script();
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < 20; i++)
            run_at(&script, line_in_main(&script, 20), label("small%d", i).text, 300);
        run_at(&script, add_frame(&script, "solve", 5, line_in_main(&script, 21)), "first", 2000);
        run_at(&script, add_frame(&script, "solve", 6, line_in_main(&script, 21)), "second", 1400);
        for (int line = 30; line < 36; line++)
            run_at(&script, line_in_main(&script, line), "tiny", 100);
    }
    AccountTable *table = account_table_of(explanation_of(&script), 24);
    assert_int_equal(table->count, 7);
    check_row(&table->lines[0], 0, "app.py:20 in main", 6000);
    check_row(&table->lines[1], 0, "app.py:21 in main", 3400);
    check_row(&table->lines[2], 1, ":5 in solve", 2000);
    check_row(&table->lines[3], 2, "kernel: first, on 1% of the SMs", 1995);
    check_row(&table->lines[4], 1, ":6 in solve", 1400);
    check_row(&table->lines[6], 0, "6 more lines", 600);
    assert_int_equal(table->columns[0], CAUSE_KERNEL);
    assert_near(table->lines[0].by_cause[CAUSE_KERNEL] / TURNS, 20 * 295, 1);
    free(table);
}

static double saving_of_question(const char *question) {
    Script script = three_runs_a_turn();
    WhatIfs list = {0};
    Error error;
    assert_ok(what_if_parse(question, &list, &error), error);
    return explained_with(&script.recording, h100(), unknown_trace_costs(),
                          (ExplainOptions){.what_ifs = &list})
        ->what_ifs.at->saves;
}

TEST(a_question_takes_a_callers_line_and_a_name_that_was_cut_short) {
    assert_near(saving_of_question("kernel:app.py:32=0") / TURNS, 995, 1);
    assert_near(saving_of_question("kernel:step=0") / TURNS, 3 * 995, 1);
    assert_near(saving_of_question("kernel:netw...=0.5") / TURNS, 3 * 995 / 2.0, 1);
}

// Each turn queues a kernel of 4 ms and a host function, and sleeps until that has run.
static Script waiting_on_a_lock(void) {
    Script script = new_script();
    for (int turn = 0; turn < TURNS; turn++) {
        int first = script.recording.calls.count;
        int64_t end = add_launch(&script, 0, 4 * MILLISECOND);
        uint32_t call = add_call(&script, "cudaLaunchHostFunc", script.now + 4 * MICROSECOND);
        recording_add(&script.recording, (Record){end, end + 5 * MICROSECOND, .correlation = call,
                                                  .kind = RECORD_HOST_FUNCTION});
        set_site(&script, first, line_in_main(&script, 20));
        for (script.now += 100 * MICROSECOND; script.now < end; script.now += 500 * MICROSECOND)
            add_sample(&script, script.now, STATE_LOCK, line_in_main(&script, 21));
        script.now = end + 20 * MICROSECOND;
        add_sample(&script, script.now, STATE_RUNNING, line_in_main(&script, 22));
        script.now += MILLISECOND;
    }
    return script;
}

TEST(a_thread_that_sleeps_until_a_host_function_runs_waits_for_the_kernel_before_it) {
    Script script = waiting_on_a_lock();
    const Explanation *explanation = explanation_of(&script);
    double by_cause[CAUSE_COUNT] = {0};
    for (int i = 0; i < explanation->account.count; i++) {
        const PathRow *row = &explanation->account.at[i];
        by_cause[row->cause] += row->time / explanation->gpus->pass_count;
        if (row->cause == CAUSE_WAIT)
            assert_true(strcmp(row->name, LOCK_WAIT) == 0 && row->line == 21);
    }
    assert_near(by_cause[CAUSE_KERNEL], 4000, 10);
    assert_near(by_cause[CAUSE_BLOCKED], 0, 50);
}

// "k" takes 300 us alone, and then this long in each turn beside "large".
static const Remark *remark_on_a_neighbour(int us) {
    Script script = new_script();
    run_at(&script, 0, "k", 305);
    for (int turn = 0; turn < TURNS; turn++) {
        add_launch(&script, 0, us * MICROSECOND);
        run_at(&script, 0, "large", 1000);
        script.recording.work.at[script.recording.work.count - 1].owner = 1;
    }
    const Explanation *explanation = explanation_of(&script);
    for (int i = 0; i < explanation->remarks.count; i++)
        if (explanation->remarks.at[i].kind == REMARK_SLOWED)
            return &explanation->remarks.at[i];
    return NULL;
}

TEST(a_kernel_that_is_much_slower_beside_another_names_it) {
    assert_null(remark_on_a_neighbour(400));
    const Remark *remark = remark_on_a_neighbour(900);
    assert_non_null(remark);
    assert_near(remark->time, TURNS * 600, 1);
    assert_has(remark->text, "k takes 900 us beside large, and 300 us alone");
}

static const char *line_in_frame(char *name) {
    return line_of_node(&(TreeNode){.name = name});
}

TEST(a_frames_line_is_found_among_other_brackets) {
    assert_string_equal(line_in_frame("repeat<void (*)(int)> (app.cu:85)"), "app.cu:85)");
    assert_string_equal(line_in_frame("operator() (train (1).py:7)"), "train (1).py:7)");
    assert_null(line_in_frame("repeat<void (*)(int)>"));
    assert_null(line_in_frame("import_module (__init__.py)"));
    assert_null(line_in_frame("(app.cu:85)"));
    assert_null(line_in_frame(""));
}

// Line 21 runs the same kernel as line 20 in another shape, and only in every second turn.
TEST(work_that_comes_in_every_second_pass_keeps_its_shape) {
    Script script = new_script();
    for (int turn = 0; turn < 4 * TURNS; turn++)
        for (int line = 20; line <= 20 + turn % 2; line++)
            for (int layer = 0; layer < 20; layer++) {
                script.grid = line;
                add_launch(&script, 0, MICROSECOND);
                set_site(&script, script.recording.calls.count - 1,
                         add_frame(&script, "step", 40 + layer, line_in_main(&script, line)));
            }
    const Finding *graph = finding_of(explanation_of(&script), "graph");
    assert_has(graph->condition, "the same arguments");
}
