// What the host is taken to do between its calls.
#include "host_script.h"
#include "random_program.h"

static double time_of(const Explanation *explanation, Cause cause) {
    double time = 0;
    for (int i = 0; i < explanation->account.count; i++)
        time += explanation->account.at[i].cause == cause ? explanation->account.at[i].time : 0;
    return time;
}

typedef struct {
    const char *file, *name;
    bool holds_the_launch;
} Around;

// 400 short kernels, each after `gap` us.
static const Explanation *of_gaps(Script script, double gap, Around around, bool waits) {
    for (int i = 0; i < 400; i++) {
        int64_t start = script.now += 10;
        script.now += llround(gap * MICROSECOND);
        if (around.name && !around.holds_the_launch)
            enclose(&script, start, around.file, around.name);
        int64_t end = add_launch(&script, 0, (waits ? 100 : 2) * MICROSECOND);
        if (around.holds_the_launch)
            enclose(&script, start, around.file, around.name);
        if (waits)
            add_sync(&script, 0, end);
    }
    return explanation_of(&script);
}

TEST(a_gap_is_what_the_recording_shows_whatever_its_length) {
    static const struct {
        Around around;
        Cause cause;
    } cases[] = {{{NULL, "aten::mul", true}, CAUSE_FRAMEWORK},
                 {{"torch/nn/functional.py", "relu", true}, CAUSE_FRAMEWORK},
                 {{NULL, "augment", false}, CAUSE_HOST},
                 {{"data.py", "decode", false}, CAUSE_HOST},
                 {{"<built-in>", "<built-in method write of _io.BufferedWriter object>", false},
                  CAUSE_BLOCKED},
                 {{"<built-in>", "<built-in function sleep>", false}, CAUSE_BLOCKED},
                 {{NULL, "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__", false},
                  CAUSE_BLOCKED}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        for (int gap = 20; gap <= 2000; gap *= 10) {
            const Explanation *explanation = of_gaps(pytorch_script(), gap, cases[i].around, false);
            assert_near(time_of(explanation, cases[i].cause), 400.0 * gap, 2.0 * gap);
            assert_int_equal(explanation->assumption_count, 0);
            double removed = saving_of(explanation, "graph") / (400.0 * gap);
            assert_true(cases[i].cause == CAUSE_FRAMEWORK ? removed > 0.9 : removed < 0.25);
        }
}

TEST(what_nothing_explains_is_split_by_its_length_and_counted) {
    const Explanation *explanation = of_gaps(pytorch_script(), 100, (Around){0}, false);
    assert_near(time_of(explanation, CAUSE_FRAMEWORK), 400 * 50, 200);
    assert_near(time_of(explanation, CAUSE_HOST), 400 * 50, 200);
    assert_int_equal(explanation->assumptions->kind, ASSUMED_GAPS);
    assert_near(explanation->assumptions->count, 400, 1);
    const Finding *graph = finding_of(explanation, "graph");
    assert_near(graph->saves, 400 * 102, 800);
    assert_true(graph->low < 400 * 5 && graph->high > 400 * 100);
    graph = finding_of(of_gaps(pytorch_script(), 100, (Around){NULL, "aten::mul", true}, false),
                       "graph");
    assert_true(graph->low > 400 * 95);
    assert_near(time_of(of_gaps(new_script(), 10, (Around){0}, false), CAUSE_HOST), 400 * 10, 20);
}

TEST(no_answer_jumps_when_the_gaps_change_by_a_tenth) {
    for (int kind = 0; kind < 4; kind++) {
        double before = NAN;
        for (int step = 0; step < 42; step++) {
            double gap = 8 * pow(1.1, step);
            const GpuSummary *gpu =
                of_gaps(kind % 2 ? pytorch_script() : new_script(), gap, (Around){0}, kind / 2)
                    ->gpus;
            double share = gpu->all_fixes / gpu->untraced;
            if (fabs(share - before) > 0.1)
                FAIL_TEST("at %.0f us, kind %d goes from %.2f to %.2f", gap, kind, before, share);
            before = share;
        }
    }
}

// A second thread launches while the first sleeps, but for one call.
static double saving_with(const char *stray) {
    Script script = pytorch_script();
    for (int turn = 0; turn < 40; turn++) {
        int first = script.recording.calls.count;
        for (int i = 0; i < 30; i++) {
            script.now += 30 * MICROSECOND;
            add_launch(&script, 0, 2 * MICROSECOND);
        }
        set_thread(script.recording.calls, first, turn % 2);
        if (stray && turn == 7) {
            Script aside = script;
            aside.now = script.recording.calls.at[first].start + MICROSECOND;
            add_call(&aside, stray, aside.now + MICROSECOND);
            script.recording = aside.recording;
            script.correlation = aside.correlation;
        }
    }
    const Explanation *explanation = explanation_of(&script);
    assert_int_equal(explanation->assumptions[explanation->assumption_count - 1].kind,
                     ASSUMED_HAND_OVERS);
    return saving_of(explanation, "graph") / explanation->gpus->untraced;
}

TEST(one_stray_call_does_not_unlink_two_threads) {
    double usual = saving_with(NULL);
    assert_true(usual > 0.8);
    assert_near(saving_with("cudaEventQuery"), usual, 0.02);
    assert_near(saving_with("cudaMalloc"), usual, 0.03);
}

TEST(a_row_names_the_users_line_and_the_librarys_beneath_it) {
    Script script = pytorch_script();
    for (int i = 0; i < 10; i++) {
        int64_t start = script.now += 10;
        script.now += 40;
        add_kernel(&script, "softmax", MILLISECOND);
        enclose(&script, start + 30, NULL, "aten::_softmax");
        enclose(&script, start + 20, NULL, "aten::softmax");
        enclose(&script, start + 10, "transformers/bert.py", "forward");
        enclose(&script, start, "train.py", "step");
    }
    const PathRow *row = explanation_of(&script)->account.at;
    assert_string_equal(label("%s %s:%d %s", row->name, row->file, row->line, row->caller).text,
                        "softmax train.py:7 step");
    assert_string_equal(label("%s:%d %s", row->library_file, row->library_line, row->range).text,
                        "transformers/bert.py:7 aten::softmax");
}

// `body` adds what lies within the user's frame, which is in a folder.
static const Explanation *of_body(void (*body)(Script *script), const char *question) {
    static WhatIfs list;
    Error error;
    list.count = 0;
    assert_ok(what_if_parse(question, &list, &error), error);
    Script script = pytorch_script();
    script.recording.zero = script.now;
    for (int i = 0; i < 10; i++) {
        int64_t start = script.now += 10;
        script.now += 10;
        body(&script);
        enclose(&script, start, "project/train.py", "step");
    }
    return explained_with(&script.recording, h100(), unknown_trace_costs(),
                          (ExplainOptions){.what_ifs = &list});
}

static double saving_with_body(void (*body)(Script *script), const char *question) {
    return of_body(body, question)->what_ifs.at->saves;
}

static void add_operator(Script *script, const char *name, int64_t before, int64_t after) {
    int64_t start = script->now;
    script->now += before * MICROSECOND;
    add_launch(script, 0, MICROSECOND);
    script->now += after * MICROSECOND;
    enclose(script, start, NULL, name);
}

static void slow_after_its_launch(Script *script) {
    add_operator(script, "aten::nonzero", 10, 2000);
    add_operator(script, "aten::relu", 30, 0);
}

TEST(an_operators_time_after_its_launch_is_its_own) {
    assert_near(saving_with_body(slow_after_its_launch, "framework:aten::nonzero=0"), 10 * 2010,
                20);
    assert_near(saving_with_body(slow_after_its_launch, "framework:aten::relu=0"), 10 * 30, 20);
    assert_near(saving_with_body(slow_after_its_launch, "framework:train.py:7=0"), 10 * 2040, 30);
}

static void with_helpers(Script *script) {
    static const char *const files[] = {"transformers/cache.py", "transformers/cache.py",
                                        "tqdm/std.py"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        int64_t start = script->now;
        script->now += 15 * MICROSECOND;
        enclose(script, start, files[i], "update");
    }
    add_operator(script, "aten::relu", 10, 0);
}

TEST(a_librarys_function_that_issues_nothing_is_the_hosts_however_short) {
    const Explanation *explanation = of_body(with_helpers, "host:update=0");
    assert_near(explanation->what_ifs.at->saves, 10 * 45, 46);
    assert_string_equal(explanation->account.at->library_file, "transformers/cache.py");
}

// A library calls the user's code back, which sleeps, and then three libraries share the time.
static void with_a_callback(Script *script) {
    int64_t start = script->now;
    script->now += 5 * MILLISECOND;
    enclose(script, start + 20, "<built-in>", "<built-in function sleep>");
    enclose(script, start + 10, "hooks.py", "on_step");
    enclose(script, start, "transformers/trainer.py", "train");
    start = script->now;
    for (int i = 0; i < 3; i++) {
        int64_t own = script->now += 10;
        script->now += MILLISECOND;
        enclose(script, own, label("timm/part%d.py", i).text, "forward");
    }
    enclose(script, start, NULL, "prepare");
    add_operator(script, "aten::relu", 10, 0);
}

TEST(a_librarys_line_is_named_only_beneath_the_users_and_with_most_of_the_time) {
    const PathRow *rows = of_body(with_a_callback, "blocked:sleep=0")->account.at;
    assert_string_equal(label("%s %s %s", rows[0].name, rows[0].caller, rows[0].library_file).text,
                        "sleep on_step ");
    assert_string_equal(label("%s %s %s", rows[1].name, rows[1].caller, rows[1].library_file).text,
                        "prepare step ");
}

static void slow_host(Script *script) {
    script->now += 200 * MICROSECOND;
    add_operator(script, "aten::relu", 400, 0);
}

TEST(a_host_whose_operators_are_slow_is_as_slow_between_them) {
    const Explanation *explanation = of_body(slow_host, "framework:*=0");
    assert_near(time_of(explanation, CAUSE_HOST), 0, 1);
}

TEST(until_a_thread_is_woken_the_time_is_that_of_the_one_that_wakes_it) {
    Script script = pytorch_script();
    for (int turn = 0; turn < 20; turn++) {
        int calls = script.recording.calls.count;
        int ranges = script.recording.ranges.count;
        add_launch(&script, 0, MICROSECOND);
        add_range(&script, turn % 2 ? "hook" : "prepare", (turn % 2 ? 1 : 3) * MILLISECOND);
        set_thread(script.recording.calls, calls, turn % 2);
        set_thread(script.recording.ranges, ranges, turn % 2);
    }
    const PathRow *row = explanation_of(&script)->account.at;
    assert_string_equal(row->name, "prepare");
    assert_near(row->time, 10 * 3000, 10);
}

TEST(the_backward_pass_has_the_line_that_called_it) {
    Script script = pytorch_script();
    for (int pass = 0; pass < 10; pass++) {
        add_kernel(&script, "forward", MILLISECOND);
        int64_t start = script.now += 10;
        int calls = script.recording.calls.count;
        int ranges = script.recording.ranges.count;
        script.now += 10;
        add_operator(&script, "autograd::engine::evaluate_function: MulBackward0", 3000, 0);
        set_thread(script.recording.calls, calls, 1);
        set_thread(script.recording.ranges, ranges, 1);
        enclose(&script, start, "train.py", "learn");
    }
    const PathRow *row = explanation_of(&script)->account.at;
    assert_near(row->time, 10 * 3000, 10);
    assert_string_equal(row->caller, "learn");
}
