// Advice that would be false, or would change a program's results.
#include <ctype.h>

#include "script.h"

static const Explanation *of_loads(const char *load, const char *launch) {
    Script script = {{.processes = 1}, .now = SECOND, .grid = 1};
    for (int step = 0; step < 20; step++) {
        add_call(&script, load, script.now + 900 * MICROSECOND);
        add_kernel(&script, label("kernel%d", step).text, 100 * MICROSECOND);
        Records *calls = &script.recording.calls;
        calls->at[calls->count - 2].name = (uint32_t)names_add(&script.recording.names, launch);
    }
    return explanation_of(&script);
}

TEST(eager_loading_is_advised_only_for_what_the_runtime_loads) {
    assert_near(saving_of(of_loads("cuLibraryLoadData", "cudaLaunchKernel"), FIX_EAGER), 19 * 900,
                50);
    assert_null(finding_of(of_loads("cuModuleLoadData", "cuLaunchKernel"), FIX_EAGER));
    assert_null(finding_of(of_loads("cuLibraryLoadData", "cuLaunchKernel"), FIX_EAGER));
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
    return finding_of(explanation_of(&script), FIX_PRIORITY);
}

TEST(a_priority_is_advised_only_for_kernels_that_waited_and_have_none) {
    assert_near(priority_advice(100000, 0, true)->saves, 20 * 900, 20 * 100);
    assert_null(priority_advice(100000, 0, false));
    assert_null(priority_advice(100000, -1, true));
    assert_null(priority_advice(UNKNOWN_GRID, 0, true));
}

static void check_advice(const char *advice, const char *condition) {
    // Advice that has the first of these needs the second.
    static const char *const needs[][2] = {{"blocking=False", "out="},
                                           {"blocking=False", "synchronize()"},
                                           {"torch.cuda.stream(s)", "record_stream()"},
                                           {"second torch.cuda.Stream", "record_stream()"},
                                           {"wait_stream(", "record_stream()"},
                                           {"cupy.cuda.Stream(non_blocking=True)", "wait"},
                                           {"cudaStreamNonBlocking", "wait"},
                                           {"begin_capture()", "default stream"},
                                           {"cudaStreamBeginCapture", "legacy default stream"},
                                           {"priority=-1", "default stream"}};
    assert_true(strlen(advice) < sizeof((Finding){0}).advice);
    assert_true(!condition || strlen(condition) < sizeof((Finding){0}).condition);
    for (int i = 0; i < COUNT_OF(needs); i++)
        if (strstr(advice, needs[i][0]) && !strstr(advice, needs[i][1]) &&
            !(strcmp(needs[i][1], "wait") == 0 && strstr(advice, "events")))
            FAIL_TEST("\"%s\" needs \"%s\": %s", needs[i][0], needs[i][1], advice);
}

TEST(all_advice_names_what_keeps_the_results_right_and_is_not_cut) {
    for (FixId id = 0; id < FIX_COUNT; id++)
        for (const Form *form = fixes[id].forms; form < fixes[id].forms + MOST_FORMS && form->edit;
             form++) {
            check_advice(form->advice, form->condition);
            for (Framework framework = 0; framework < FRAMEWORK_COUNT; framework++)
                if (form->advice_in[framework])
                    check_advice(form->advice_in[framework], NULL);
        }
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
    const Finding *finding = finding_of(explanation_of(&script), FIX_PIN);
    assert_non_null(finding);
    assert_true(finding->is_sure);
    assert_has(finding->advice, "Download with copy_() into one tensor that has pin_memory=True");
    assert_null(strstr(finding->advice, "non_blocking"));
}

TEST(a_frameworks_own_advice_names_no_call_of_the_runtime) {
    for (const Fix *fix = fixes; fix->name; fix++)
        for (const Form *form = fix->forms; form < fix->forms + MOST_FORMS; form++)
            for (Framework framework = 0; framework < FRAMEWORK_COUNT; framework++)
                for (const char *at = form->advice_in[framework]; at && (at = strstr(at, "cuda"));
                     at++)
                    assert_false(isupper((unsigned char)at[strlen("cuda")]));
}
