// Programs that were traced on an H100, against what their fixed forms were measured to win.
// tests/fixtures/recordings/README.md says how they were made.
#include "explaining.h"
#include "results/traced.h"

#define FOLDER "tests/fixtures/recordings"
#define TOLERANCE 0.25

static const Explanation *of_program(const char *name) {
    Error error;
    Meta meta;
    Recording recording = {0};
    Path folder = path_in(FOLDER, name);
    assert_ok(meta_read(folder.text, &meta, &error) &&
                  stored_recording(folder.text, &meta, &recording, &error),
              error);
    Profile profile = h100();
    profile.device = meta.device;
    return explained(&recording, profile, meta.trace_costs);
}

typedef struct {
    char program[32];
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

static bool names_a_known_fix(const char *names) {
    for (FixId fix = 0; fix < FIX_COUNT; fix++)
        if (strstr(names, fixes[fix].name))
            return true;
    return false;
}

// The window holds the warm-up too, so a saving is scaled to the part that the program timed.
static void check_saving(const Times *times, const Explanation *explanation) {
    const Finding *first = explanation->findings;
    if (explanation->finding_count == 0 || !strstr(times->fix, fixes[first->fix].name))
        FAIL_TEST("%s is not advised %s", times->program, times->fix);
    double said = first->saves * times->traced / interval_length(explanation->window);
    double won = times->faulty - times->fixed;
    if (fabs(said / won - 1) > TOLERANCE)
        FAIL_TEST("%s is promised %.1f ms, and won %.1f", times->program, said, won);
    assert_true(0 < first->low && first->low <= first->saves && first->saves <= first->high);
    assert_true(first->high < 1.6 * first->saves && first->count > 0 && *first->calls);
}

TEST(each_program_replays_and_is_promised_what_its_fix_won) {
    Error error;
    Times times[64];
    int count = 0;
    int checked = 0;
    assert_ok(fields_load(path_in(FOLDER, "times.csv"), times_fields, times, sizeof *times,
                          COUNT_OF(times), &count, &error),
              error);
    for (int i = 0; i < count; i++) {
        const Explanation *explanation = of_program(times[i].program);
        if (!(explanation->replay_error <= 5))
            FAIL_TEST("%s replays %.1f%% off", times[i].program, explanation->replay_error);
        if (strcmp(times[i].fix, "none") == 0)
            assert_true(explanation->finding_count == 0 &&
                        explanation->verdict.limit == LIMIT_NONE);
        if (!names_a_known_fix(times[i].fix))
            continue;
        check_saving(&times[i], explanation);
        checked++;
    }
    assert_int_equal(checked, 23);
}

TEST(a_program_that_has_been_fixed_gets_no_finding) {
    static const char *const names[] = {"tone_mapper",      "ensemble_forecast", "pressure_solver",
                                        "tracer_advection", "tile_blur",         "replica_annealer",
                                        "risk_report",      "audio_mixer",       "photo_classifier",
                                        "key_stretcher",    "tile_archiver",     "weight_streamer",
                                        "request_scorer"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const Explanation *explanation = of_program(label("%s-fixed", names[i]).text);
        if (explanation->finding_count > 0 || !(explanation->replay_error <= 5))
            FAIL_TEST("%s: %s", names[i], explanation->verdict.evidence);
    }
}

// Their kernels spin for a set time, so each saving can be worked out from pitfalls.cu.
TEST(each_pitfall_has_its_limit_and_the_saving_that_its_source_implies) {
    static const struct {
        const char *name;
        Limit limit;
        int fix;
        double saves_ms;
    } pitfalls[] = {
        {"serial", LIMIT_SERIAL, FIX_STREAMS, 5 * 7},
        {"host-block", LIMIT_HOST_BLOCK, FIX_PIN, 5 * 7},
        {"default-stream", LIMIT_DEFAULT_STREAM, FIX_NONBLOCKING, 5 * 7},
        {"queues", LIMIT_QUEUES, FIX_REORDER, 5 * 1},
        {"timing-events", LIMIT_QUEUES, FIX_REORDER, 5 * 1},
        {"copy-engine", LIMIT_COPY_ENGINE, FIX_REORDER, 5 * 1},
        {"polling", LIMIT_HOST_BLOCK, FIX_ASYNC, 35 * 0.25},
        {"host-work", LIMIT_HOST_WORK, NONE, 0},
        {"sm-resources", LIMIT_SM_RESOURCES, NONE, 0},
        {"grid-limit", LIMIT_GRID_LIMIT, NONE, 0},
        {"contention", LIMIT_CONTENTION, NONE, 0},
        {"none", LIMIT_NONE, NONE, 0},
        {"threads", LIMIT_NONE, NONE, 0},
        {"joined", LIMIT_NONE, NONE, 0},
        {"wait-value", LIMIT_NONE, NONE, 0},
    };
    for (int i = 0; i < COUNT_OF(pitfalls); i++) {
        const Explanation *explanation = of_program(label("pitfalls-%s", pitfalls[i].name).text);
        assert_string_equal(limit_names[explanation->verdict.limit],
                            limit_names[pitfalls[i].limit]);
        assert_int_equal(explanation->finding_count > 0, pitfalls[i].fix != NONE);
        assert_near(saving_of(explanation, (FixId)pitfalls[i].fix) / 1e3, pitfalls[i].saves_ms,
                    0.1 * pitfalls[i].saves_ms);
    }
}

TEST(two_fixes_for_one_fault_save_no_more_together) {
    const Explanation *explanation = of_program("replica_annealer");
    assert_int_equal(explanation->finding_count, 2);
    assert_near(explanation->all_fixes, explanation->findings[0].saves,
                0.02 * explanation->all_fixes);
}

TEST(time_is_put_down_to_the_calls_that_took_it) {
    assert_has(finding_of(of_program("pitfalls-mapping"), FIX_REUSE)->calls, "cuMemSetAccess");
    assert_has(finding_of(of_program("activation_stack"), FIX_REUSE)->calls,
               "cudaDeviceGetAttribute");
    assert_string_equal(finding_of(of_program("tile_archiver"), FIX_OVERLAP_HOST)->calls,
                        "cudaLaunchHostFunc");
    assert_null(finding_of(of_program("tile_archiver"), FIX_EAGER));
    assert_null(finding_of(of_program("pressure_solver"), FIX_GRAPH));
}

// 20 downloads of 64 MiB take 27 ms at the link's 50 GB/s, and the kernels 2 ms.
TEST(pageable_downloads_are_a_finding_though_the_gpu_looks_busy) {
    const Explanation *explanation = of_program("pitfalls-downloads");
    assert_true(explanation->activity.busy > 0.95 * interval_length(explanation->window));
    assert_near(explanation->untraced - saving_of(explanation, FIX_PIN), 29e3, 3e3);
}

TEST(the_tracers_cost_is_taken_out) {
    const Explanation *explanation = of_program("cloth_simulator");
    assert_near(explanation->untraced / interval_length(explanation->window), 101.6 / 148.4, 0.05);
}

TEST(managed_memory_faults_are_seen_and_give_no_finding) {
    const Explanation *explanation = of_program("ocean_coupler");
    assert_true(explanation->page_faults > 0.1 * interval_length(explanation->window));
    assert_int_equal(explanation->finding_count, 0);
}
