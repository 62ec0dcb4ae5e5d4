// A fix's edit must keep the orderings that the program's results depend on.
#include "explain/baseline.h"
#include "random_program.h"

enum { PROGRAMS = 150 };

typedef struct {
    const Plan *plan; // as it was recorded
    const OpTimes *after;
    const char *title;
} Change;

// The first work in a stream from this operation on, or NONE.
static int next_work(const Plan *plan, int from, int stream) {
    for (int i = from; i < plan->op_count; i++)
        if (action_is_work(plan->ops[i].action) &&
            (stream == NONE || plan->ops[i].stream == stream))
            return i;
    return NONE;
}

static void check_order(Change change, int earlier, int later) {
    if (earlier != NONE && later != NONE &&
        change.after[later].start < change.after[earlier].end - 0.01)
        FAIL_TEST("'%s' lets operation %d start before %d has ended", change.title, later, earlier);
}

// Whatever ran before an event, or before the host waited for its stream, may be what the next work
// needs.
static void check_dependencies(Change change) {
    const Plan *plan = change.plan;
    int *last = list_of_none(plan->stream_count);
    int issued = NONE; // since the host last waited
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (op->action == DO_WAIT)
            check_order(change, last[op[-1].stream], next_work(plan, i, op->stream));
        if (issued != NONE && (op->action == DO_DEVICE_SYNC ||
                               (op->action == DO_SYNC && op->stream == plan->ops[issued].stream)))
            check_order(change, issued, next_work(plan, i, NONE));
        if (action_only_waits(op->action))
            issued = NONE;
        if (action_is_work(op->action))
            issued = last[op->stream] = i;
    }
    free(last);
}

// The host has each download before it goes on from the wait that followed it.
static void check_downloads(Change change) {
    for (int i = 0; i + 1 < change.plan->op_count; i++)
        if (change.plan->ops[i].action == DO_D2H &&
            change.after[i + 1].returned < change.after[i].end - 0.01)
            FAIL_TEST("'%s' drops the wait for download %d", change.title, i);
}

static void check_fixes(const Baseline *baseline, int *made) {
    for (FixId fix = 0; fix < FIX_COUNT; fix++)
        for (const Form *form = fixes[fix].forms;
             form < fixes[fix].forms + MOST_FORMS && form->edit; form++) {
            Edit edit = edit_with(baseline, form);
            if (edit.count > 0) {
                OpTimes *times = simulate_plan(&edit.plan, &baseline->machine);
                assert_non_null(times);
                Change change = {
                    .plan = &baseline->trace.plan, .after = times, .title = form->title};
                check_downloads(change);
                if (!edit.is_a_guess) // whose condition is that the work is independent
                    check_dependencies(change);
                made[fix]++;
                free(times);
            }
            edit_close(&edit);
        }
}

TEST(an_edit_keeps_each_dependency_and_the_wait_for_each_download) {
    int made[FIX_COUNT] = {0};
    Profile profile = h100();
    TraceCosts costs = unknown_trace_costs();
    for (int i = 0; i < PROGRAMS; i++) {
        RandomProgram program = random_program();
        Script script = record_program(&program);
        Trace trace = trace_of(&script.recording, NULL);
        Baseline baseline = baseline_of(trace, everything(&trace), (Passes){0}, &profile, &costs);
        check_fixes(&baseline, made);
        trace_free(&baseline.trace);
        recording_free(&script.recording);
    }
    assert_true(made[FIX_ASYNC] >= 20 && made[FIX_PIN] >= 20 && made[FIX_GRAPH] >= 10 &&
                made[FIX_OVERLAP_HOST] >= 20);
}
