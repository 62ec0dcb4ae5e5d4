#include "experiment/config/build.h"
#include "experiment/figures/own_figures.h"
#include "experiment/predict/predictor.h"
#include "results/row.h"
#include "support/testing.h"

typedef struct {
    Point point;
    Timeline timeline;
    Outcome outcome;
    Executor executor;
} Lawful;

// False where the model cannot play the point.
static bool predict(Lawful *lawful, Point point) {
    Profile profile = h100();
    Error why_not;
    *lawful = (Lawful){.point = point, .executor.device = profile.device};
    if (!plan_is_possible(&point, &why_not) ||
        !simulate(&point, &profile, &lawful->timeline, &why_not))
        return false;
    lawful->outcome = (Outcome){.figures = no_figures(), .timeline = &lawful->timeline};
    lawful->outcome.figures.wall.median = timeline_wall(&lawful->timeline);
    return true;
}

static Row row_of(const Lawful *lawful) {
    return row_from(1, &lawful->point, &lawful->outcome, &lawful->executor);
}

TEST(whatever_the_model_plays_obeys_the_laws) {
    int played = 0;
    for (int i = 0; i < 300; i++) {
        Lawful lawful;
        if (!predict(&lawful, random_point(random_below)))
            continue;
        Row row = row_of(&lawful);
        assert_ok(row.broken_law == LAW_NONE, row.note);
        timeline_free(&lawful.timeline);
        played++;
    }
    assert_true(played > 150);
}

TEST(a_reference_must_have_run_its_own_plan) {
    Lawful pipeline;
    Lawful kernel;
    Point asked;
    assert_true(predict(&pipeline, point_with("kind=pipeline; chunks=1; streams=1")));
    assert_true(reference_point(&pipeline.point, REFERENCE_KERNEL, &asked));
    assert_true(predict(&kernel, asked));
    pipeline.outcome.references[REFERENCE_KERNEL] = &kernel.timeline;
    assert_int_equal(row_of(&pipeline).broken_law, LAW_NONE);
    pipeline.outcome.references[REFERENCE_KERNEL] = &pipeline.timeline;
    Row row = row_of(&pipeline);
    assert_int_equal(row.broken_law, LAW_PLAN);
    assert_has(row.note.text, "the kernel on all the data did other work");
    timeline_free(&pipeline.timeline);
    timeline_free(&kernel.timeline);
}

TEST(no_wall_time_is_under_a_kernel_alone_unless_the_clock_rose) {
    Lawful lawful;
    assert_true(predict(&lawful, point_with("streams=2; length=1ms")));
    lawful.outcome.figures.kernel = 1100;
    assert_int_equal(row_of(&lawful).broken_law, LAW_NONE);
    lawful.outcome.figures.kernel = 1500;
    assert_int_equal(row_of(&lawful).broken_law, LAW_LEAST_TIME);
    lawful.outcome.figures.clock_change = 50;
    assert_int_equal(row_of(&lawful).broken_law, LAW_NONE);
    lawful.outcome.figures.wall.high = 900;
    assert_int_equal(row_of(&lawful).broken_law, LAW_ORDER);
    timeline_free(&lawful.timeline);
}

TEST(a_verdict_must_fit_its_timeline) {
    Lawful lawful;
    assert_true(predict(&lawful, point_with("streams=2; length=1ms")));
    Row row = row_of(&lawful);
    row.verdict.parts[PART_JOIN] += 1;
    laws_check(&row, &lawful.outcome);
    assert_int_equal(row.broken_law, LAW_PARTS);
    row = row_of(&lawful);
    row.verdict.ideal = 2000;
    laws_check(&row, &lawful.outcome);
    assert_has(row.note.text, "is under its ideal time, 2.00 ms");
    timeline_free(&lawful.timeline);
}

TEST(a_loop_takes_as_long_as_its_work) {
    Lawful lawful = {.point = point_with("kind=loop; passes=100")};
    lawful.outcome = (Outcome){.figures = no_figures(), .timeline = &lawful.timeline};
    lawful.outcome.figures.wall.median = 500;
    lawful.outcome.figures.own.of[LOOP_PASS_WORK] = 4;
    assert_int_equal(row_of(&lawful).broken_law, LAW_NONE);
    lawful.outcome.figures.own.of[LOOP_PASS_WORK] = 8;
    assert_int_equal(row_of(&lawful).broken_law, LAW_LEAST_TIME);
}

TEST(figures_that_contradict_each_other_break_a_law) {
    Lawful one;
    assert_true(predict(&one, point_with("streams=1; length=10us")));
    Figures *figures = &one.outcome.figures;
    figures->serial = figures->submit = figures->wall.median;
    assert_int_equal(row_of(&one).broken_law, LAW_NONE);
    figures->serial *= 0.8;
    Row row = row_of(&one);
    assert_int_equal(row.broken_law, LAW_AGREEMENT);
    assert_has(row.note.text, "has a speed-up of 0.80");
    figures->serial = figures->wall.median;
    figures->submit *= 1.01;
    assert_int_equal(row_of(&one).broken_law, LAW_AGREEMENT);
    timeline_free(&one.timeline);
}
