// Advice that would be false, or would change a program's results.
#include <ctype.h>

#include "explain/fixes/fix.h"
#include "script.h"

// Each load waits for the kernel before it, which could have run beside the next.
static const Explanation *of_loads(const char *load, const char *launch, int64_t length) {
    Script script = {{.processes = 1}, .now = SECOND, .grid = 1};
    for (int64_t step = 0, end = 0; step < 6; step++) {
        add_call(&script, load, MAX(end, script.now) + 300 * MICROSECOND);
        end = add_launch(&script, (uint32_t)step, length);
        Recording *recording = &script.recording;
        recording->work.at[step].name =
            (uint32_t)names_add(&recording->names, label("kernel%c", (int)('a' + step)).text);
        recording->calls.at[2 * step + 1].name = (uint32_t)names_add(&recording->names, launch);
        script.now += 30 * MICROSECOND;
    }
    return explanation_of(&script);
}

TEST(eager_loading_is_advised_only_for_what_the_runtime_loads_and_that_holds_work_up) {
    const int64_t length = 5 * MILLISECOND;
    assert_near(saving_of(of_loads("cuLibraryLoadData", "cudaLaunchKernel", length), "eager"),
                5 * 5300, 300);
    assert_null(
        finding_of(of_loads("cuLibraryLoadData", "cudaLaunchKernel", MICROSECOND), "eager"));
    assert_null(finding_of(of_loads("cuModuleLoadData", "cuLaunchKernel", length), "eager"));
    assert_null(finding_of(of_loads("cuLibraryLoadData", "cuLaunchKernel", length), "eager"));
}

// Small kernels beside a kernel of many waves, which they wait for or do not.
static const Finding *priority_advice(int bulk_grid, int priority, bool do_wait) {
    Script script = new_script();
    for (uint32_t stream = 1; stream <= 2; stream++)
        recording_add(&script.recording, (Record){.amount = stream == 2 ? priority : 0,
                                                  .owner = stream,
                                                  .kind = RECORD_STREAM,
                                                  .variety = STREAM_NONBLOCKING});
    for (int step = 0; step < 20; step++) {
        script.grid = bulk_grid;
        int64_t bulk_end = add_launch(&script, 1, 2 * MILLISECOND);
        int64_t ended = do_wait ? bulk_end - 30 * MICROSECOND : 0;
        script.grid = 1;
        for (int i = 0; i < 10; i++)
            ended = add_work(&script, RECORD_KERNEL, 2, ended, 100 * MICROSECOND);
        add_call(&script, "cudaDeviceSynchronize", MAX(ended, bulk_end));
    }
    return finding_of(explanation_of(&script), "priority");
}

TEST(a_priority_is_advised_only_for_kernels_that_waited_and_have_none) {
    assert_near(priority_advice(100000, 0, true)->saves, 20 * 900, 20 * 100);
    assert_null(priority_advice(100000, 0, false));
    assert_null(priority_advice(100000, -1, true));
    assert_null(priority_advice(UNKNOWN_GRID, 0, true));
}

static void check_advice(const char *advice, const char *condition) {
    // Advice that has the first of these needs the second.
    static const char *const needs[][2] = {
        {"blocking=False", "out="},
        {"get(out=host", "must outlast"},
        {"copy_to_host()", "must outlast"},
        {"tensor that has pin_memory=True", "must outlast"},
        {"blocking=False", "synchronize()"},
        {"torch.cuda.stream(s)", "record_stream()"},
        {"second torch.cuda.Stream", "record_stream()"},
        {"wait_stream(", "record_stream()"},
        {"cupy.cuda.Stream(non_blocking=True)", "wait"},
        {"cudaStreamNonBlocking", "wait"},
        {"begin_capture()", "default stream"},
        {"cudaStreamBeginCapture", "legacy default stream"},
        {"priority=-1", "default stream"},
        {"torch.cuda.graph", "zero_grad(set_to_none=False)"},
        {"torch.cuda.graph", "capturable=True"},
        {"begin_capture()", "cuBLAS, cuRAND, cuSOLVER or cuSPARSE"},
        {"torch.cat them", "same operation"}};
    assert_true(strlen(advice) < sizeof((Finding){0}).advice);
    assert_true(!condition || strlen(condition) < sizeof((Finding){0}).condition);
    for (int i = 0; i < COUNT_OF(needs); i++)
        if (strstr(advice, needs[i][0]) && !strstr(advice, needs[i][1]) &&
            !(strcmp(needs[i][1], "wait") == 0 && strstr(advice, "events")))
            FAIL_TEST("\"%s\" needs \"%s\": %s", needs[i][0], needs[i][1], advice);
}

static bool has_recipe(const Form *form) {
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        if (strcmp(recipe->form, form->name) == 0 && !recipe->within)
            return true;
    return false;
}

TEST(each_form_has_a_recipe_and_each_recipe_a_form) {
    Names forms = {0};
    for (const Fix *const *fix = fixes; *fix; fix++)
        for (int i = 0; i < MOST_FORMS && (*fix)->forms[i].name; i++) {
            assert_true(has_recipe(&(*fix)->forms[i]));
            names_add(&forms, (*fix)->forms[i].name);
        }
    int count = forms.count;
    for (const Recipe *recipe = recipes; recipe->name; recipe++) {
        assert_in_range(names_add(&forms, recipe->form), 0, count - 1);
        assert_true(strlen(recipe->name) < sizeof((Finding){0}).recipe);
    }
    names_free(&forms);
}

TEST(all_advice_names_what_keeps_the_results_right_and_is_not_cut) {
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        check_advice(recipe->advice, recipe->condition);
}

TEST(a_download_that_the_host_may_read_is_pinned_and_goes_on_blocking) {
    Script script = new_script();
    recording_add(&script.recording,
                  (Record){.amount = 1, .kind = RECORD_PROCESS, .variety = PYTORCH});
    for (int step = 0; step < 20; step++) {
        add_kernel(&script, "step", MILLISECOND);
        int64_t end = add_work(&script, RECORD_DOWNLOAD, 0, 0, 4 * MILLISECOND);
        script.recording.work.at[script.recording.work.count - 1].variety = HOST_PAGEABLE;
        script.now = script.recording.calls.at[script.recording.calls.count - 1].end = end;
    }
    const Finding *finding = finding_of(explanation_of(&script), "pin");
    assert_non_null(finding);
    assert_true(finding->is_sure);
    assert_has(finding->advice, "Download with copy_() into one tensor that has pin_memory=True");
    assert_null(strstr(finding->advice, "non_blocking"));
}

TEST(a_frameworks_own_advice_names_no_call_of_the_runtime) {
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        for (const char *at = recipe->advice;
             !strstr(recipe->frameworks, "cuda") && (at = strstr(at, "cuda")); at++)
            assert_false(isupper((unsigned char)at[strlen("cuda")]));
}

TEST(only_what_cudas_rules_make_harmless_is_sure_and_the_rest_says_what_to_check) {
    char sure[256] = "";
    for (const Fix *const *fix = fixes; *fix; fix++)
        for (const Form *form = (*fix)->forms; form < (*fix)->forms + MOST_FORMS && form->name;
             form++) {
            assert_int_equal(form->trust == TRUST_SURE, !form->condition);
            if (form->trust == TRUST_SURE)
                APPEND(sure, "%s ", form->name);
            else
                assert_true(*form->check);
        }
    assert_string_equal(sure, "eager warm-up connections share prefetch pin fetch priority ");
}

// Each copy takes 2 ms, of which pinning wins 1.7. Pinning its buffer costs 6.5 ms.
static const Explanation *of_uploads(int passes, Record fact) {
    Script script = new_script();
    recording_add(&script.recording, fact);
    for (int pass = 0; pass < passes; pass++) {
        int64_t end = add_work(&script, RECORD_UPLOAD, 0, 0, 2 * MILLISECOND);
        script.recording.work.at[script.recording.work.count - 1].variety = HOST_PAGEABLE;
        script.now = script.recording.calls.at[script.recording.calls.count - 1].end = end;
        add_kernel(&script, "step", MILLISECOND);
    }
    return explanation_of(&script);
}

TEST(a_fix_that_a_whole_run_does_not_repay_is_no_finding) {
    const Record whole = {.kind = RECORD_PROCESS};
    const Explanation *explanation = of_uploads(3, whole);
    assert_null(finding_of(explanation, "pin"));
    assert_has(explanation->remarks.at->text, "this run is too short to repay");
    const Finding *pin = finding_of(of_uploads(10, whole), "pin");
    assert_near(pin->saves, 10 * 1690, 200);
    assert_near(pin->once, 6453, 1);
    const Record parts[] = {{.kind = RECORD_CUT_SHORT}, {.kind = RECORD_PROFILER, .variety = 1}};
    for (int i = 0; i < COUNT_OF(parts); i++)
        assert_near(saving_of(of_uploads(3, parts[i]), "pin"), 3 * 1690, 100);
}

// Five passes that each overlap eight kernels. From the launch `first` on, one in `every` is slow.
static const Explanation *of_slow_launches(int first, int every, int64_t stall) {
    Script script = new_script();
    Recording *recording = &script.recording;
    for (int launch = 0; launch < 5 * 8; launch++) {
        int64_t end = add_launch(&script, 1 + (uint32_t)launch % 8, MILLISECOND);
        if (launch >= first && (launch - first) % every == 0) {
            recording->calls.at[recording->calls.count - 1].end = script.now += stall;
            recording->work.at[launch].start += stall;
            end = recording->work.at[launch].end += stall;
        }
        if (launch % 8 == 7)
            add_call(&script, "cudaDeviceSynchronize", end + MICROSECOND);
    }
    return explanation_of(&script);
}

TEST(a_fix_that_only_hides_one_stall_is_no_finding) {
    for (int launch = 0; launch < 5 * 8; launch++) {
        int64_t stall = (100 + random_below(3000)) * MICROSECOND;
        const Explanation *explanation = of_slow_launches(launch, INT_MAX, stall);
        if (explanation->finding_count > 0)
            FAIL_TEST("launch %d, %ld ns: %s", launch, (long)stall, explanation->findings->title);
    }
    assert_near(saving_of(of_slow_launches(11, 8, 450 * MICROSECOND), "async"), 4 * 450, 200);
}

TEST(a_range_never_saves_more_than_the_kernels_leave) {
    Script script = new_script();
    for (int pass = 0; pass < 50; pass++, script.now += 5 * MILLISECOND)
        add_kernel(&script, "step", 5 * MILLISECOND);
    const Explanation *explanation = explanation_of(&script);
    const Finding *overlap = finding_of(explanation, "overlap-host");
    assert_near(overlap->saves, 49 * 5000, 5100);
    assert_true(overlap->high <= explanation->gpus->untraced - 50 * 5000 + 1);
}

// Two kernels in each of 16 streams, which share fewer queues.
static const Finding *queues_advice(int connections) {
    Script script = new_script();
    if (connections > 0)
        recording_add(&script.recording,
                      (Record){.amount = connections, .kind = RECORD_CONNECTIONS});
    int64_t queue_free[8] = {0};
    for (uint32_t stream = 0; stream < 16; stream++) {
        int64_t *ready = &queue_free[stream % 8];
        *ready = add_work(&script, RECORD_KERNEL, stream, *ready, 10 * MILLISECOND);
        add_work(&script, RECORD_KERNEL, stream, *ready, 10 * MILLISECOND);
    }
    return finding_of(explanation_of(&script), "connections");
}

TEST(a_number_of_connections_that_the_user_set_is_a_question) {
    assert_true(queues_advice(0)->is_sure);
    const Finding *asked = queues_advice(8);
    assert_false(asked->is_sure);
    assert_has(asked->check, "Megatron");
    assert_near(asked->saves, 10e3, 200);
}

static const char *advice_for_kernels_called(const char *name) {
    Script script = new_script();
    for (int pass = 0; pass < 50; pass++)
        add_kernel(&script, name, 20 * MICROSECOND);
    return finding_of(explanation_of(&script), "async")->advice;
}

TEST(only_cupys_own_kernels_make_a_program_cupys) {
    assert_has(advice_for_kernels_called("cupy_add__float32"), "wait_event()");
    assert_has(advice_for_kernels_called("occupy_sms"), "cudaStreamWaitEvent");
}

TEST(a_graph_in_cupy_stops_at_the_libraries_that_it_refuses_to_capture) {
    static const char *const kernels[][2] = {{"ampere_sgemm_32x32_sliced1x4_nn", "cuBLAS"},
                                             {"gen_sequenced<curandStateXORWOW>", "cuRAND"},
                                             {"getrf_pivot<float>", "cuSOLVER"}};
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        Script script = new_script();
        for (int launch = 0; launch < 400; launch++, script.now += 10 * MICROSECOND) {
            add_launch(&script, 0, MICROSECOND);
            script.recording.work.at[launch].name = (uint32_t)names_add(
                &script.recording.names,
                launch % 8 ? label("cupy_%c", 'a' + launch % 8).text : kernels[i][0]);
        }
        const Finding *graph = finding_of(explanation_of(&script), "graph");
        assert_has(graph->evidence, kernels[i][1]);
        assert_in_range(graph->count, 7 * 48, 7 * 50);
    }
}

static double saving_by_keeping(int uploads_a_pass, uint32_t apart) {
    Script script = new_script();
    for (int pass = 0; pass < 30; pass++) {
        for (int i = 0; i < uploads_a_pass; i++) {
            int64_t end = add_work(&script, RECORD_UPLOAD, 0, 0, MILLISECOND);
            recording_add(&script.recording, (Record){.amount = SEEN_SAME_BYTES,
                                                      .correlation = script.correlation,
                                                      .id = apart,
                                                      .kind = RECORD_SEEN});
            add_call(&script, "cudaStreamSynchronize", end);
        }
        add_kernel(&script, "step", MILLISECOND);
    }
    return saving_of(explanation_of(&script), "keep") / 30;
}

TEST(batches_that_take_turns_are_not_the_same_bytes) {
    assert_near(saving_by_keeping(1, 1), 1000, 50);
    assert_near(saving_by_keeping(2, 2), 2000, 100);
    assert_near(saving_by_keeping(1, 2), 0, 0);
}
