#include "experiment/config/build.h"
#include "kernels.h"
#include "plan/layout.h"
#include "support/testing.h"

// The plan's operations, on one line.
static Description planned(const char *settings) {
    Point point = point_with("streams=2; %s", settings);
    Plan plan = plan_build(&point);
    Description text = {""};
    FILE *out = fmemopen(text.text, sizeof text.text, "w");
    plan_print(out, &plan);
    fclose(out);
    plan_free(&plan);
    for (char *end = text.text; (end = strchr(end, '\n'));)
        *end = ';';
    return text;
}

TEST(streams_are_joined_by_events_before_the_copy) {
    assert_string_equal(planned("launch=streams").text,
                        "kernel @0;record e0 @0;kernel @1;record e1 @1;wait e0 @join;wait e1 "
                        "@join;result @join;finish @join;");
}

TEST(each_launch_mode_has_its_shape) {
    assert_has(planned("launch=serial").text, "kernel @0;kernel @0;record e0 @0;wait e0 @join;");
    assert_string_equal(planned("launch=fused; result=mapped").text, "kernel @join;finish @join;");
    assert_has(planned("launch=gated").text, "gate @join;record e0 @join;wait e0 @0;wait e0 @1;");
    assert_has(planned("launch=gated").text, "result @join;release @join;finish @join;");
    assert_has(planned("launch=graph").text, "result @join (captured);graph @join;finish @join;");
    assert_has(planned("launch=threads").text,
               "kernel @1 (thread 1);record e1 @1 (thread 1);gather");
}

TEST(order_and_targets_decide_who_issues_what_and_when) {
    assert_has(planned("steps=h2d kernel").text, "h2d @0;kernel @0;record e0 @0;h2d @1;");
    assert_has(planned("steps=h2d kernel; order=breadth").text, "h2d @0;h2d @1;kernel @0;");
    assert_has(planned("steps=h2d@1 kernel@default").text,
               "kernel @default;record e0 @0;h2d @1;kernel @default;");
}

TEST(repeat_is_the_steps_written_again) {
    for (int breadth = 0; breadth <= 1; breadth++) {
        const char *order = breadth ? "breadth" : "depth";
        assert_string_equal(planned(label("steps=h2d kernel; repeat=2; order=%s", order).text).text,
                            planned(breadth ? "steps=h2d kernel h2d kernel; order=breadth"
                                            : "steps=h2d kernel h2d kernel")
                                .text);
    }
}

TEST(a_wait_is_issued_after_its_signal_and_waits_for_each_of_that_name) {
    assert_has(
        planned("steps=wait(a)@0 kernel@0 kernel@1 signal(A)@1; repeat=2").text,
        "kernel @1;record e0 @1;kernel @1;record e1 @1;wait e0 @0;kernel @0;wait e1 @0;kernel @0;");
    assert_has(planned("steps=signal(a) wait(a)@0").text,
               "record e0 @0;record e1 @1;wait e0 @0;wait e1 @0;");
}

TEST(any_wait_follows_its_record_and_another_thread_waits_for_that) {
    for (int i = 0; i < 2000; i++) {
        Point point = random_point(random_below);
        Error error;
        if (!plan_is_possible(&point, &error))
            continue;
        Plan plan = plan_build(&point);
        int *recorded = list_of_none(plan.event_count);
        for (int at = 0; at < plan.op_count; at++) {
            const Op *op = &plan.ops[at];
            if (op->action == DO_RECORD)
                recorded[op->slot] = at;
            if (op->action != DO_WAIT)
                continue;
            assert_int_not_equal(recorded[op->slot], NONE);
            if (op->worker != NONE && plan.ops[recorded[op->slot]].thread != op->thread)
                assert_int_equal(op->woken_by, recorded[op->slot]);
        }
        free(recorded);
        plan_free(&plan);
    }
}

TEST(each_thread_has_one_default_stream) {
    assert_has(planned("stream_kind=per-thread").text,
               "kernel @0;kernel @0;record e0 @0;wait e0 @join;");
    assert_has(planned("stream_kind=per-thread; launch=threads").text, "kernel @1 (thread 1)");
}

TEST(what_cannot_work_is_refused_with_its_reason) {
    const char *const cases[][2] = {
        {"launch=graph; steps=kernel sync", "sync step needs the host"},
        {"launch=graph; steps=d2h; host_memory=pageable", "pageable d2h step"},
        {"launch=graph; stream_kind=default", "cannot be captured"},
        {"launch=gated; steps=malloc kernel free", "behind a gate"},
        {"launch=gated; start=cold", "cold start cannot be gated"},
        {"launch=gated; launch_blocking=1", "while launches block"},
        {"launch=fused; steps=h2d kernel", "only kernels can be fused"},
        {"steps=signal(a) wait(b)", "wait(b) has no signal"},
        {"steps=wait(a) signal(a)", "circle of waits: the signal for wait(a) "},
        {"steps=wait(a)@0 signal(b)@0 wait(b)@1 signal(a)@1", "wait(a)@0 and wait(b)@1"},
        {"steps=kernel malloc_async; launch=graph", "each malloc_async needs a free_async"},
        {"repeat=200000", "400000 operations, over the limit of 262144"},
        {"priority=high@2", "priority=high@2 needs 3 streams"},
        {"sms=8@1; stream_kind=per-thread", "needs streams that are created"},
        {"sms=8@1; steps=kernel@default", "neither partition"},
        {"watch=1; steps=kernel@0 cpu", "no step gives that stream any work"},
        {"steps=kernel@2", "needs 3 streams or more"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Point point = point_with("streams=2; %s", cases[i][0]);
        Error error;
        assert_false(plan_is_possible(&point, &error));
        assert_has(error.text, cases[i][1]);
    }
}

// Follows the links back from the host's last call.
static int work_awaited(const Timeline *timeline, const Plan *plan) {
    bool *awaited = NEW(bool, timeline->count + 1);
    bool *by_span = awaited + 1; // so that NONE can be marked
    by_span[timeline->spans[plan->op_count - plan->captured_count - 1].awaits] = true;
    int count = 0;
    for (int i = timeline->count - 1; i >= 0; i--)
        if (by_span[i]) {
            by_span[timeline->spans[i].after] = by_span[timeline->spans[i].awaits] = true;
            count += span_is_work(&timeline->spans[i]);
        }
    free(awaited);
    return count;
}

TEST(any_plan_does_all_its_work_and_waits_for_all_of_it) {
    static const AloneTimes alone_times;
    for (int i = 0; i < 1000; i++) {
        Point point = random_point(random_below);
        Error error;
        if (!plan_is_possible(&point, &error))
            continue;
        Plan plan = plan_build(&point);
        int64_t asked = 0;
        Steps steps = point_steps(&point);
        for (const Step *step = steps.at; step < steps.at + steps.count; step++)
            asked += (action_is_work(step->action) || step->action == DO_HOST_FUNCTION) *
                     point.repeat * (step->target < 0 ? point.streams : 1);
        Timeline timeline = untimed_timeline(&point, &alone_times);
        assert_int_equal(work_awaited(&timeline, &plan) * plan.workers_a_launch, asked);
        timeline_free(&timeline);
        plan_free(&plan);
    }
}

TEST(a_pipelines_chunks_take_turns_on_its_streams) {
    assert_string_equal(
        planned("kind=pipeline; chunks=3").text,
        "h2d @0;kernel @0;d2h @0;h2d @1;kernel @1;d2h @1;record e0 @1;h2d @0;kernel @0;d2h "
        "@0;record e1 @0;wait e1 @join;wait e0 @join;result @join;finish @join;");
}

TEST(the_chunks_of_any_pipeline_cover_its_data) {
    for (int i = 0; i < 200; i++) {
        Point point = point_with("kind=pipeline; bytes=%dB; chunks=%d", 1 + random_below(1 << 30),
                                 1 + random_below(MOST_STREAMS));
        Work kernel = point_steps(&point).at[1].work;
        assert_in_range(kernel.bytes * point.chunks - point.work.bytes, 0,
                        DATA_ENTRY_BYTES * point.chunks);
        assert_int_equal(kernel.bytes % DATA_ENTRY_BYTES, 0);
        assert_true(kernel.grid >= 1);
    }
}
