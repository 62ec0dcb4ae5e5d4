// Programs that were traced on a GPU, against what their fixed forms were measured to win.
// tests/fixtures/recordings/README.md says how they were made.
#include "explaining.h"
#include "recording/import/assume.h"
#include "results/traced.h"

#define FOLDER "tests/fixtures/recordings"
#define PROFILES "tests/fixtures/profiles"
#define TOLERANCE 0.25

static const Explanation *of_window(const char *name, WindowChoice window) {
    Error error;
    Meta meta;
    Recording recording = {0};
    Path folder = path_in(FOLDER, name);
    assert_ok(meta_read(folder.text, &meta, &error) &&
                  stored_recording(folder.text, &meta, &recording, &error),
              error);
    Profile profile = h100();
    profile.device = meta.device;
    return explained_with(&recording, profile, meta.trace_costs,
                          (ExplainOptions){.window = window});
}

static const Explanation *of_program(const char *name) {
    return of_window(name, (WindowChoice){0});
}

static const Explanation *of_profile(const char *name) {
    Error error;
    Imported imported;
    Profile profile = h100();
    assert_ok(import_profile(path_in(PROFILES, name).text, &imported, &error), error);
    TraceCosts costs = assume_the_rest(&imported, &profile, false, &error);
    profile.device = imported.device;
    return explained(&imported.recording, profile, costs);
}

typedef struct {
    char program[64];
    char fix[32]; // those that count as right, between bars
    double faulty, fixed, traced;
} Times;

static const Field times_fields[] = {
    {"program", FIELD_TEXT, MEMBER(Times, program)},
    {"fix", FIELD_TEXT, MEMBER(Times, fix)},
    {"faulty_ms", FIELD_REAL, MEMBER(Times, faulty)},
    {"fixed_ms", FIELD_REAL, MEMBER(Times, fixed)},
    {"traced_ms", FIELD_REAL, MEMBER(Times, traced)},
    {0},
};

// The window holds the warm-up too, so a saving is scaled to the part that the program timed. Gives
// whether it is within the tolerance. None may promise half as much again as it won.
static bool check_saving(const Times *times, const Explanation *explanation) {
    const Finding *first = explanation->findings;
    if (explanation->finding_count == 0 || !strstr(times->fix, first->fix))
        FAIL_TEST("%s is not advised %s", times->program, times->fix);
    double said = first->saves * times->traced / interval_length(explanation->window);
    double won = times->faulty - times->fixed;
    if (said / won - 1 >= 2 * TOLERANCE)
        FAIL_TEST("%s is promised %.1f ms, and won %.1f", times->program, said, won);
    assert_true(0 < first->low && first->low <= first->saves && first->saves <= first->high);
    assert_true(first->high < 1.6 * first->saves && first->count > 0 && *first->calls);
    return fabs(said / won - 1) <= TOLERANCE;
}

// Free the text.
static char *source_line(const char *file, int line) {
    Error error;
    char *text = file_read(file, MIB, NULL, &error);
    char *rest = text;
    while (rest && --line > 0)
        strsep(&rest, "\n");
    char *found = new_text("%s", rest ? trim(strsep(&rest, "\n")) : "");
    free(text);
    return found;
}

// The source marks the end of each statement that is at fault.
static void check_line(const char *program, const Finding *finding) {
    assert_has(finding->file, program);
    Path path = path_in("tests/programs/known", basename(finding->file));
    char *line = source_line(path.text, finding->line);
    assert_string_equal(line, finding->source);
    for (int more = 1; *line && strstr(path.text, ".cu") && !strchr(line, ';'); more++) {
        free(line);
        line = source_line(path.text, finding->line + more);
    }
    assert_has(line, " fault");
    free(line);
}

// Gives the number of programs that are right.
static int check_programs(const char *folder,
                          const Explanation *(*explain_program)(const char *name),
                          bool have_lines) {
    Error error;
    Times times[64];
    int count = 0;
    int right = 0;
    assert_ok(fields_load(path_in(folder, "times.csv"), times_fields, times, sizeof *times,
                          COUNT_OF(times), &count, &error),
              error);
    for (int i = 0; i < count; i++) {
        const Explanation *explanation = explain_program(times[i].program);
        if (!(explanation->gpus->replay_error <= 5))
            FAIL_TEST("%s replays %.1f%% off", times[i].program, explanation->gpus->replay_error);
        bool is_healthy = strcmp(times[i].fix, "none") == 0;
        if (is_healthy)
            assert_true(explanation->finding_count == 0 && explanation->gpus->limit == LIMIT_NONE);
        right += is_healthy || check_saving(&times[i], explanation);
        if (!is_healthy && have_lines)
            check_line(times[i].program, explanation->findings);
    }
    return right;
}

TEST(each_traced_program_is_told_its_line_and_promised_what_its_fix_won) {
    assert_in_range(check_programs(FOLDER, of_program, true), 27, 30);
}

TEST(each_nsight_profile_is_promised_what_its_fix_won) {
    assert_int_equal(check_programs(PROFILES, of_profile, false), 19);
}

// Its fixed form took 3.1 ms a step, and it took 9.5.
TEST(a_pytorch_profile_gives_the_operator_the_function_and_pytorchs_own_advice) {
    const Explanation *explanation = of_profile("training-stacks.json.gz");
    const Finding *pin = explanation->findings;
    assert_string_equal(pin->fix, "pin");
    assert_near(explanation->gpus->pass_count, 6, 0);
    assert_near(pin->saves / 6, 6400, 1000);
    assert_string_equal(pin->range, "aten::to");
    assert_string_equal(pin->caller, "load_batch");
    assert_true(pin->line == 34 && pin->is_opening);
    assert_has(pin->advice, "pin_memory=True");
    assert_true(pin->is_sure);
    const Finding *loader = finding_of(explanation, "overlap-host");
    assert_has(loader->advice, "num_workers");
    assert_near(loader->saves / 6, 2200 - TAKING_A_BATCH_US, 150);
    assert_null(finding_of(of_profile("training-fixed.json.gz"), "pin"));
}

TEST(cupy_gets_its_own_advice) {
    assert_has(of_program("signal_smoother")->findings->advice, "cupyx.empty_pinned");
    assert_has(of_program("read-back-cupy")->findings->advice, ".get()");
}

TEST(only_work_that_shares_no_buffer_is_advised_streams) {
    const Explanation *explanation = of_program("pitfalls-jobs");
    assert_near(saving_of(explanation, "streams"), 5 * 7000, 500);
    assert_has(explanation->findings->evidence, "separate buffers");
    assert_string_equal(explanation->findings->range, "round");
    assert_string_equal(explanation->findings->caller, "run_jobs");
    assert_near(explanation->gpus->pass_count, 5, 0);
    assert_int_equal(of_program("pitfalls-chain")->finding_count, 0);
    assert_null(finding_of(of_program("slab_diffusion"), "streams"));
}

TEST(loading_and_shared_queues_are_both_found_and_so_is_their_sum) {
    const Explanation *explanation = of_program("pitfalls-two-causes");
    assert_near(saving_of(explanation, "eager"), 10e3, 700);
    assert_has(finding_of(explanation, "eager")->source, "run_stage<2>");
    assert_near(saving_of(explanation, "connections"), 10e3, 700);
    assert_near(explanation->gpus->all_fixes, 20e3, 700);
    assert_near(explanation->gpus->replay_error, 0, 1);
}

TEST(a_program_that_has_been_fixed_gets_no_finding) {
    static const char *const names[] = {"tone_mapper",      "ensemble_forecast", "pressure_solver",
                                        "tracer_advection", "tile_blur",         "replica_annealer",
                                        "risk_report",      "audio_mixer",       "photo_classifier",
                                        "key_stretcher",    "tile_archiver",     "weight_streamer",
                                        "request_scorer"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const Explanation *explanation = of_program(label("%s-fixed", names[i]).text);
        if (explanation->finding_count > 0 || !(explanation->gpus->replay_error <= 5))
            FAIL_TEST("%s: %s", names[i], explanation->findings->evidence);
    }
}

// Their kernels spin for a set time, so each saving can be worked out from pitfalls.cu.
TEST(each_pitfall_has_its_limit_and_the_saving_that_its_source_implies) {
    static const struct {
        const char *name;
        Limit limit;
        const char *fix;
        double saves_ms;
    } pitfalls[] = {
        {"serial", LIMIT_SERIAL, "streams", 5 * 7},
        {"host-block", LIMIT_HOST_BLOCK, "pin", 5 * 7},
        {"default-stream", LIMIT_DEFAULT_STREAM, "nonblocking", 5 * 7},
        {"queues", LIMIT_QUEUES, "reorder", 5 * 1},
        {"timing-events", LIMIT_QUEUES, "reorder", 5 * 1},
        {"copy-engine", LIMIT_COPY_ENGINE, "fetch", 5 * 1},
        // In one pass the host stalled between the copies, and nothing moves past the host's work.
        {"copy-engine", LIMIT_COPY_ENGINE, "reorder", 4 * 1},
        {"polling", LIMIT_HOST_BLOCK, "async", 35 * 0.25},
        {"lazy-load", LIMIT_LAZY_LOAD, "eager", 5},
        {"none", LIMIT_NONE, "", 0},
        {"sm-resources", LIMIT_NONE, "", 0},
        {"grid-limit", LIMIT_NONE, "", 0},
        {"contention", LIMIT_NONE, "", 0},
        {"threads", LIMIT_NONE, "", 0},
        {"joined", LIMIT_NONE, "", 0},
        {"wait-value", LIMIT_NONE, "", 0},
    };
    for (int i = 0; i < COUNT_OF(pitfalls); i++) {
        const Explanation *explanation = of_program(label("pitfalls-%s", pitfalls[i].name).text);
        assert_string_equal(limit_names[explanation->gpus->limit], limit_names[pitfalls[i].limit]);
        assert_int_equal(explanation->finding_count > 0, *pitfalls[i].fix != 0);
        assert_near(saving_of(explanation, pitfalls[i].fix) / 1e3, pitfalls[i].saves_ms,
                    0.1 * pitfalls[i].saves_ms);
    }
}

// Half of each pass's kernels find no room, and wait for a second round.
TEST(a_full_gpu_and_contention_are_told_though_no_fix_removes_them) {
    assert_near(remark_of(of_program("pitfalls-sm-resources"), REMARK_HINT)->time, 5 * 1000, 100);
    assert_near(remark_of(of_program("pitfalls-grid-limit"), REMARK_HINT)->time, 5 * 5000, 500);
    assert_has(remark_of(of_program("pitfalls-contention"), REMARK_SLOWED)->text, "itself");
    assert_int_equal(of_program("pitfalls-none")->remarks.count, 0);
}

static const PathRow *longest_row(const Explanation *explanation, Cause cause) {
    const PathRow *row = explanation->account.at;
    while (row->cause != cause)
        assert_true(++row < explanation->account.at + explanation->account.count);
    return row;
}

TEST(a_launch_that_waits_to_load_its_kernel_is_worth_that_wait) {
    assert_near(longest_row(of_program("pitfalls-lazy-load"), CAUSE_CALL)->at_most, 5000, 100);
}

TEST(what_starts_cuda_or_a_library_is_not_saved_by_setting_up_once) {
    static const char *const programs[] = {"tile_blur", "tensor_chain", "message_relay"};
    for (int i = 0; i < COUNT_OF(programs); i++) {
        double in_loop = saving_of(of_program(programs[i]), "reuse");
        const Explanation *whole = of_window(programs[i], (WindowChoice){.kind = WINDOW_WHOLE});
        assert_near(saving_of(whole, "reuse"), in_loop, 0.1 * in_loop);
    }
}

// Its four processes launch the same kernel in every pass.
TEST(the_work_of_other_processes_is_no_stall) {
    const PathRow *row = longest_row(of_program("pendulum_sweep"), CAUSE_KERNEL);
    assert_int_equal(row->stalled_passes, NONE);
}

typedef struct {
    char recipe[48];
    double before, after;
} RecipeTimes;

TEST(each_recorded_recipe_is_promised_what_its_change_won) {
    static const Field fields[] = {{"recipe", FIELD_TEXT, MEMBER(RecipeTimes, recipe)},
                                   {"before_ms", FIELD_REAL, MEMBER(RecipeTimes, before)},
                                   {"after_ms", FIELD_REAL, MEMBER(RecipeTimes, after)},
                                   {0}};
    Error error;
    RecipeTimes times[32];
    int count = 0;
    assert_ok(fields_load(path_in(FOLDER, "recipes.csv"), fields, times, sizeof *times,
                          COUNT_OF(times), &count, &error),
              error);
    assert_true(count >= 15);
    for (const RecipeTimes *own = times; own < times + count; own++) {
        const Explanation *explanation = of_program(label("recipe-%.40s", own->recipe).text);
        double said = saving_by_recipe(explanation, own->recipe) / explanation->gpus->untraced;
        double won = 1 - own->after / own->before;
        if (fabs(won - said) > TOLERANCE * said)
            FAIL_TEST("%s is promised %.2f, and won %.2f", own->recipe, said, won);
    }
}

// On an H100, pin_memory=True won 13% and 15% in two runs, as the loader's thread fell behind.
TEST(a_loader_may_be_slow_to_pin) {
    const Explanation *explanation = of_program("slow-to-pin");
    const Finding *pin = finding_by_recipe(explanation, "pin-loader");
    assert_near(pin->low / explanation->gpus->untraced, 0.14, 0.02);
}

TEST(two_fixes_for_one_fault_save_no_more_together) {
    const Explanation *explanation = of_program("replica_annealer");
    assert_int_equal(explanation->finding_count, 2);
    assert_near(explanation->gpus->all_fixes, saving_of(explanation, "reorder"),
                0.02 * explanation->gpus->all_fixes);
}

TEST(time_is_put_down_to_the_calls_that_took_it) {
    assert_has(finding_of(of_program("pitfalls-mapping"), "reuse")->calls, "cuMemSetAccess");
    assert_has(finding_of(of_program("activation_stack"), "reuse")->calls,
               "cudaDeviceGetAttribute");
    assert_string_equal(finding_of(of_program("tile_archiver"), "overlap-host")->calls,
                        "cudaLaunchHostFunc");
    assert_null(finding_of(of_program("tile_archiver"), "eager"));
    assert_null(finding_of(of_program("pressure_solver"), "graph"));
}

// 20 downloads of 64 MiB take 27 ms at the link's 50 GB/s, and the kernels 2 ms.
TEST(pageable_downloads_are_a_finding_though_the_gpu_looks_busy) {
    const Explanation *explanation = of_program("pitfalls-downloads");
    assert_true(explanation->gpus->busy > 0.95 * interval_length(explanation->window));
    assert_near(explanation->gpus->untraced - saving_of(explanation, "pin"), 29e3, 3e3);
}

TEST(the_tracers_cost_is_taken_out) {
    const Explanation *explanation = of_program("text_generator");
    assert_near(explanation->gpus->untraced / interval_length(explanation->window), 190.1 / 228.0,
                0.1);
}

TEST(managed_memory_is_advised_only_to_be_prefetched) {
    const Explanation *explanation = of_program("ocean_coupler");
    assert_true(explanation->gpus->page_faults > 0.1 * interval_length(explanation->window));
    assert_int_equal(explanation->finding_count, 1);
    // The fix won 77 ms. The host's own page faults are not seen, so only the kernels' are counted.
    assert_near(explanation->findings->saves, 0.85 * 42.2e3, 500);
}
