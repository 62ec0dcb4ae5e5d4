// What recorded runs cannot show.
#include "experiment/config/build.h"
#include "experiment/figures/own_figures.h"
#include "experiment/readings/infer.h"
#include "report/prose.h"
#include "support/devices.h"
#include "support/testing.h"

TEST(a_call_waits_only_if_it_grows_with_the_kernel) {
    assert_int_equal(behaviour_of((Behind){5, 2000}, (Behind){9, 8000}), BEHAVIOUR_AT_ONCE);
    assert_int_equal(behaviour_of((Behind){2010, 2000}, (Behind){8010, 8000}), BEHAVIOUR_WAITS);
    assert_int_equal(behaviour_of((Behind){28e3, 2000}, (Behind){28e3, 112e3}), BEHAVIOUR_SLOW);
    // Its own work hides the short kernel, and then it waits.
    assert_int_equal(behaviour_of((Behind){28e3, 2000}, (Behind){112e3, 112e3}), BEHAVIOUR_WAITS);
}

// A driver that sends a launch only at the next call that `flushes`, or at the first join call.
static Row row_under_holding_driver(const char *steps, Action flushes) {
    Point point = point_with("kind=cpu-overlap; steps=%s", steps);
    Plan plan = plan_build(&point);
    OpTimes times[16] = {0};
    double now = 0;
    double sent = NAN;
    for (int i = 0; i < plan.op_count; i++) {
        Action action = plan.ops[i].action;
        sent = isnan(sent) && (action == flushes || action == DO_RECORD) ? now : sent;
        times[i].called = now;
        times[i].returned = now =
            action == DO_FINISH ? fmax(now, sent + 1005) + 10 : now + (action == DO_CPU ? 1000 : 3);
    }
    times[0].start = sent + 5;
    times[0].end = sent + 1005;
    AloneTimes alone_times = {
        .of[0] = {.time = 1000, .footprint = {32, 0, 32}, .blocks_per_sm = 32}};
    Timeline timeline = layout_timeline(&plan, &alone_times, times);
    timeline_infer(&timeline, &test_device);
    Outcome outcome = {.figures = no_figures(), .timeline = &timeline};
    outcome.figures.wall.median = now;
    Row row = row_from(1, &point, &outcome, &(Executor){.device = test_device});
    timeline_free(&timeline);
    plan_free(&plan);
    return row;
}

static void assert_conclusion(Action flushes, const char *part) {
    Row rows[] = {row_under_holding_driver("kernel cpu", flushes),
                  row_under_holding_driver("kernel event cpu", flushes),
                  row_under_holding_driver("kernel query cpu", flushes)};
    Sweep sweep = {0};
    assert_true(sweep_next(&sweep, &(Results){.rows = rows, .row_count = COUNT_OF(rows)}));
    Document document = {0};
    tell_conclusion(&document, &sweep);
    char conclusion[4096] = "";
    for (int i = 0; i < document.count; i++)
        APPEND(conclusion, "%s\n", document.blocks[i].text);
    assert_has(conclusion, "kernel cpu: the launch is held back. The kernel starts 1.01 ms after");
    assert_has(conclusion, "unconfirmed on Windows");
    assert_has(conclusion, part);
    document_free(&document);
    sweep_free(&sweep);
}

TEST(a_driver_that_holds_launches_is_found_with_the_call_that_cures_it) {
    assert_conclusion(DO_EVENT, "after the launch in: kernel event cpu.");
    assert_conclusion(DO_QUERY, "after the launch in: kernel query cpu.");
    assert_conclusion(DO_SYNC, "Nothing here cured it.");
}
