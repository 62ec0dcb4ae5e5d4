// The critical path, and what-if questions.
#include "random_program.h"

enum { PROGRAMS = 60 };

// Of the whole recording. `question` may be NULL.
static const Explanation *asked(Script script, const char *question) {
    static WhatIfs list;
    Error error;
    list.count = 0;
    assert_ok(!question || what_if_parse(question, &list, &error), error);
    return explained_with(&script.recording, h100(), unknown_trace_costs(),
                          (ExplainOptions){.window.kind = WINDOW_WHOLE, .what_ifs = &list});
}

static double saving_for(Script script, const char *question) {
    return asked(script, question)->what_ifs.at->saves;
}

static double length_of(Script script) {
    recording_free(&script.recording);
    return (double)(script.now - SECOND) / MICROSECOND;
}

// NULL if it is not on the path.
static const PathRow *row_called(const Explanation *explanation, Cause cause, const char *name) {
    const Account *account = &explanation->account;
    for (const PathRow *row = account->at; row < account->at + account->count; row++)
        if (row->cause == cause && strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

static const PathRow *row_on_path(const Explanation *explanation, Cause cause, const char *name) {
    const PathRow *row = row_called(explanation, cause, name);
    if (!row)
        FAIL_TEST("%s is not on the path", name);
    return row;
}

TEST(the_path_adds_up_and_no_place_is_worth_more_than_its_time) {
    for (int i = 0; i < PROGRAMS; i++) {
        RandomProgram program = random_program();
        const Explanation *explanation = asked(record_program(&program), NULL);
        const Account *account = &explanation->account;
        double sum = 0;
        for (const PathRow *row = account->at; row < account->at + account->count; row++) {
            sum += row->time;
            assert_true(row->time >= 0);
            assert_false(row->cause != CAUSE_WAIT && row->at_most > row->time + 1);
        }
        assert_near(sum, explanation->gpus->untraced, 0.01);
        assert_near(sum, explanation->gpus->wall, 0.002 * sum);
    }
}

static int step_with_a_length(const RandomProgram *program) {
    int step = random_below(program->count);
    while (program->steps[step].kind > STEP_OWN_WORK)
        step--;
    return step;
}

TEST(a_what_if_is_the_changed_program_and_what_is_off_the_path_saves_nothing) {
    int hidden = 0;
    for (int i = 0; i < 2 * PROGRAMS; i++) {
        RandomProgram program = random_program();
        int step = step_with_a_length(&program);
        Cause cause = program.steps[step].kind == STEP_LAUNCH ? CAUSE_KERNEL : CAUSE_HOST;
        double factor = random_below(12) / 4.0;
        double before = length_of(record_program(&program));
        Label name = step_label(step);
        const Explanation *explanation =
            asked(record_program(&program),
                  label("%s:%s=%g", cause_names[cause], name.text, factor).text);
        double saves = explanation->what_ifs.at->saves;
        if (factor < 1 && !row_called(explanation, cause, name.text)) {
            assert_near(saves, 0, 0.01);
            hidden++;
        }
        program.steps[step].length *= factor;
        assert_near(saves, before - length_of(record_program(&program)), 0.005 * before);
    }
    assert_true(hidden >= 5);
}

// A kernel of 1000 us, a download of 400 us with its wait, and then 600 us of the host's own.
static Script downloading(StepKind download) {
    return record_program(&(RandomProgram){
        {{STEP_LAUNCH, .length = 1000}, {download, .length = 400}, {STEP_OWN_WORK, .length = 600}},
        3});
}

TEST(each_cause_has_its_own_time_count_and_worth) {
    const Explanation *explanation = asked(downloading(STEP_DOWNLOAD), NULL);
    const PathRow *kernel = row_on_path(explanation, CAUSE_KERNEL, "partA");
    assert_near(kernel->time, 8 * 1000, 1);
    assert_near(kernel->sms_used, 100.0 / 132, 0.01);
    assert_near(explanation->gpus->sms_used, 100.0 / 132, 0.01);
    assert_near(row_on_path(explanation, CAUSE_COPY, "pinned download")->at_most, 8 * 400, 1);
    assert_near(row_on_path(explanation, CAUSE_HOST, "partC")->time, 8 * 600, 1);
    const PathRow *wait = row_on_path(explanation, CAUSE_WAIT, "cudaStreamSynchronize");
    assert_int_equal(wait->count, 8);
    assert_near(wait->time, 8 * 2, 0.1);
    assert_near(wait->at_most, 8 * 600, 100);
    assert_near(saving_for(downloading(STEP_DOWNLOAD), "copy:*download=0.25"), 8 * 300, 1);
    assert_near(saving_for(downloading(STEP_DOWNLOAD), "call:cudaLaunchKernel=0"), 8 * 4, 1);
}

TEST(a_copy_that_waits_and_the_sync_behind_it_are_one_wait) {
    const Explanation *explanation = asked(downloading(STEP_PAGEABLE_DOWNLOAD), NULL);
    assert_null(row_called(explanation, CAUSE_WAIT, "cudaStreamSynchronize"));
    const PathRow *wait = row_on_path(explanation, CAUSE_WAIT, "cudaMemcpyAsync");
    assert_int_equal(wait->count, 8);
    assert_near(wait->at_most, 8 * 600, 100);
    assert_near(saving_for(downloading(STEP_PAGEABLE_DOWNLOAD), "wait:cudaStreamSynchronize=0"),
                8 * 600, 100);
}

static void name_last_kernel(Script *script, const char *name) {
    last_work(script)->name = (uint32_t)names_add(&script->recording.names, name);
}

TEST(time_spent_waiting_for_room_or_an_engine_belongs_to_what_held_it) {
    Script script = new_script();
    script.grid = 132 * 64;
    int64_t end = add_launch(&script, 0, 3 * MILLISECOND);
    name_last_kernel(&script, "first");
    end = add_work(&script, RECORD_KERNEL, 1, end, MILLISECOND);
    add_sync(&script, 1, end);
    end = add_work(&script, RECORD_UPLOAD, 0, 0, 2 * MILLISECOND);
    end = add_work(&script, RECORD_UPLOAD, 1, end, 500 * MICROSECOND);
    Record range = range_named(&script.recording, "second", false);
    range.start = script.now - 4 * MICROSECOND;
    range.end = script.now;
    recording_add(&script.recording, range);
    add_sync(&script, 1, end);
    const Explanation *explanation = asked(script, NULL);
    assert_near(row_on_path(explanation, CAUSE_KERNEL, "first")->time, 3000, 10);
    assert_near(row_on_path(explanation, CAUSE_KERNEL, "k")->time, 1000, 10);
    assert_near(row_on_path(explanation, CAUSE_COPY, "pinned upload")->time, 2000, 10);
}

TEST(a_stall_in_a_few_passes_is_shown_as_such) {
    Script script = new_script();
    for (int pass = 0; pass < 30; pass++) {
        add_range(&script, "load", (pass % 10 == 5 ? 20000 : 10) * MICROSECOND);
        add_kernel(&script, "step", MILLISECOND);
    }
    const Explanation *explanation = explanation_of(&script);
    assert_int_equal(row_on_path(explanation, CAUSE_HOST, "load")->stalled_passes, 3);
    assert_near(row_on_path(explanation, CAUSE_HOST, "load")->stalled_percent, 99.5, 0.1);
    assert_int_equal(row_on_path(explanation, CAUSE_KERNEL, "step")->stalled_passes, NONE);
}

TEST(a_question_is_read_as_typed_or_refused_with_the_reason) {
    static WhatIfs list;
    Error error;
    assert_ok(what_if_parse("Wait: train.py:41 = 0", &list, &error) &&
                  what_if_parse("kernel:f<N=2>=1e-1", &list, &error),
              error);
    assert_string_equal(list.at[0].pattern, "train.py:41");
    assert_string_equal(list.at[1].pattern, "f<N=2>");
    assert_near(list.at[1].factor, 0.1, 0);
    const char *const cases[][2] = {
        {"gemm=0.5", "is not CAUSE:PATTERN=FACTOR"}, {"kernel:=1", "is not CAUSE"},
        {"kernels:a=1", "did you mean 'kernel'"},    {"kernel:a=half", "'half' is not a number"},
        {"kernel:a=-1", "from 0 to 1000"},           {"kernel:a=nan", "not a number"},
        {"wait:a=0.5", "only the factor 0"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_false(what_if_parse(cases[i][0], &list, &error));
        assert_has(error.text, cases[i][1]);
    }
}

TEST(one_hiccup_is_one_stalled_pass) {
    Script script = new_script();
    for (int pass = 0; pass < 100; pass++) {
        add_range(&script, "load", (pass == 40 ? 34 : 1) * MILLISECOND);
        add_kernel(&script, "step", MILLISECOND);
    }
    const PathRow *load = row_on_path(explanation_of(&script), CAUSE_HOST, "load");
    assert_int_equal(load->stalled_passes, 1);
    assert_near(load->stalled_percent, 100.0 * 34 / 133, 0.3);
}

TEST(a_sync_that_waits_for_other_work_is_a_wait_of_its_own) {
    RandomProgram program = {{{STEP_LAUNCH, 1, 3000},
                              {STEP_PAGEABLE_DOWNLOAD, 0, 8},
                              {.kind = STEP_DEVICE_SYNC},
                              {STEP_OWN_WORK, .length = 2000}},
                             4};
    Script script = record_program(&program);
    Records *calls = &script.recording.calls;
    int count = 0;
    for (int i = 0; i < calls->count;
         i++) // so that the device's sync comes straight after the copy
        if (strcmp(script.recording.names.at[calls->at[i].name], "cudaStreamSynchronize") != 0)
            calls->at[count++] = calls->at[i];
    calls->count = count;
    assert_near(row_on_path(asked(script, NULL), CAUSE_WAIT, "cudaDeviceSynchronize")->at_most,
                8 * 2000, 100);
}

// A kernel that fills the GPU for 2 ms, beside a collective of 3 ms.
static Script reducing(void) {
    Script script = new_script();
    for (int pass = 0; pass < 10; pass++) {
        script.grid = 132 * 64;
        add_launch(&script, 0, 2 * MILLISECOND);
        name_last_kernel(&script, "void blas::gemm<float, 4>(float*)");
        script.grid = 16;
        int64_t end = add_launch(&script, 1, 3 * MILLISECOND);
        name_last_kernel(&script, "ncclDevKernel_AllReduce");
        add_call(&script, "cudaDeviceSynchronize", end);
    }
    return script;
}

TEST(a_collective_keeps_its_length_beside_a_kernel_that_fills_the_gpu) {
    assert_near(
        row_on_path(asked(reducing(), NULL), CAUSE_COMMUNICATION, "ncclDevKernel_AllReduce")->time,
        30000, 10);
    assert_near(saving_for(reducing(), "kernel:gemm=0"), 0, 10);
    assert_near(saving_for(reducing(), "kernel:blas::gemm=2"), -10000, 100);
    assert_near(saving_for(reducing(), "communication:*=0"), 10000, 100);
}

// Each kernel starts 10 us after the one before, and the tenth 500 us after it.
static Script delayed(void) {
    Script script = new_script();
    int64_t end = 0;
    for (int i = 0; i < 21; i++)
        end = add_work(&script, RECORD_KERNEL, 0, end + (i == 10 ? 510 : 10) * MICROSECOND,
                       MILLISECOND);
    add_sync(&script, 0, end);
    return script;
}

TEST(the_devices_delays_are_latency_and_a_long_one_is_named_by_its_work) {
    const Explanation *explanation = asked(delayed(), NULL);
    assert_near(row_on_path(explanation, CAUSE_LATENCY, "between pieces of work")->time, 200, 1);
    assert_near(row_on_path(explanation, CAUSE_LATENCY, "before k")->time, 500, 1);
    assert_near(saving_for(delayed(), "latency:between*=0.5"), 100, 1);
    assert_near(saving_for(delayed(), "latency:before k=0"), 500, 1);
}
