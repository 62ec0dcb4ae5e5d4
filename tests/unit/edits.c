// A fix's edit must keep the orderings that the program's results depend on.
#include "explain/fixes/trials.h"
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

static Step step_for(const Form *form) {
    Step step = {.form = form};
    for (const Recipe *recipe = recipes; recipe->name && form->is_at_the_call; recipe++)
        if (strcmp(recipe->form, form->name) == 0 && !recipe->within)
            step.selection.recipe = recipe;
    return step;
}

// The edited plan's times, by the operations of the recorded one. Of several that come from one,
// the first start and the last end count. Free the list.
static OpTimes *times_after(const Baseline *baseline, const Edit *edit) {
    OpTimes *edited = simulate_plan(&edit->plan, &baseline->machine);
    assert_non_null(edited);
    OpTimes *times = NEW(OpTimes, baseline->trace.plan.op_count);
    for (int i = 0; i < edit->plan.op_count; i++) {
        int origin = edit->plan.ops[i].origin;
        OpTimes before = times[origin];
        times[origin] = edited[i];
        if (before.end > 0) {
            times[origin].start = fmin(before.start, edited[i].start);
            times[origin].end = fmax(before.end, edited[i].end);
        }
    }
    free(edited);
    return times;
}

// Adds the name of each fix that applies.
static void check_fixes(const Baseline *baseline, Names *names, int *made) {
    for (const Fix *const *fix = fixes; *fix; fix++)
        for (int i = 0; i < MOST_FORMS && (*fix)->forms[i].name; i++) {
            const Form *form = &(*fix)->forms[i];
            Step step = step_for(form);
            Edit edit = edit_with(baseline, &step);
            if (edit.count > 0) {
                OpTimes *times = times_after(baseline, &edit);
                Change change = {
                    .plan = &baseline->trace.plan, .after = times, .title = form->title};
                check_downloads(change);
                if (form->trust != TRUST_GUESS) // whose condition is that the work is independent
                    check_dependencies(change);
                made[names_add(names, (*fix)->name)]++;
                free(times);
            }
            edit_close(&edit);
        }
}

static const Account no_rows;

TEST(an_edit_keeps_each_dependency_and_the_wait_for_each_download) {
    Names names = {0};
    int made[MOST_STEPS_TRIED] = {0};
    Profile profile = h100();
    TraceCosts costs = unknown_trace_costs();
    for (int i = 0; i < PROGRAMS; i++) {
        RandomProgram program = random_program();
        Script script = record_program(&program);
        Trace trace = trace_of(&script.recording, NULL);
        Passes passes = find_passes(&trace, everything(&trace));
        Baseline baseline = baseline_of(trace, everything(&trace), passes, &profile, &costs);
        baseline.account = &no_rows;
        Places places = places_of(&baseline.trace, baseline.longest_dispatch, NAN);
        baseline.places = &places;
        check_fixes(&baseline, &names, made);
        places_free(&places);
        baseline_free(&baseline);
        trace_free(&baseline.trace);
        recording_free(&script.recording);
    }
    const char *const common[] = {"async", "pin", "graph", "overlap-host"};
    for (int i = 0; i < COUNT_OF(common); i++)
        assert_in_range(made[names_add(&names, common[i])], 10, MOST_FORMS * PROGRAMS);
    names_free(&names);
}

// Made-up programs for the fixes that move work to other streams. Each piece of work needs the
// `needs` pieces before it.
typedef struct {
    RecordKind kind;
    uint32_t stream;
    int length;
    int64_t buffers;
    int needs;
} MadeUpWork;

static Script record_in_turns(const MadeUpWork *turns, int count) {
    Script script = new_script();
    for (uint32_t stream = 0; stream < 2; stream++)
        recording_add(&script.recording,
                      (Record){.owner = stream,
                               .kind = RECORD_STREAM,
                               .variety = stream ? STREAM_BLOCKING : STREAM_DEFAULT});
    int64_t end = 0;
    for (int i = 0; i < 8 * count; i++) {
        const MadeUpWork *turn = &turns[i % count];
        end = add_work(&script, turn->kind, turn->stream, end, turn->length * MICROSECOND);
        recording_add(&script.recording, (Record){.amount = turn->buffers,
                                                  .correlation = script.correlation,
                                                  .kind = RECORD_BUFFERS});
    }
    add_call(&script, "cudaDeviceSynchronize", end);
    return script;
}

// Of several forms with that name, the most trusted.
static const Form *form_named(const char *name) {
    const Form *found = NULL;
    for (const Fix *const *fix = fixes; *fix; fix++)
        for (const Form *form = (*fix)->forms; form < (*fix)->forms + MOST_FORMS && form->name;
             form++)
            if (strcmp(form->name, name) == 0 && (!found || form->trust < found->trust))
                found = form;
    return found;
}

static void check_needs(const char *name, const MadeUpWork *turns, int count) {
    const Form *form = form_named(name);
    Step step = step_for(form);
    Profile profile = h100();
    TraceCosts costs = unknown_trace_costs();
    Script script = record_in_turns(turns, count);
    Trace trace = trace_of(&script.recording, NULL);
    Baseline baseline = baseline_of(trace, everything(&trace), (Passes){0}, &profile, &costs);
    Places places = places_of(&baseline.trace, baseline.longest_dispatch, NAN);
    baseline.places = &places;
    Edit edit = edit_with(&baseline, &step);
    assert_true(edit.count > 0);
    OpTimes *times = simulate_plan(&edit.plan, &baseline.machine);
    for (int i = 0; i < 8 * count; i++)
        for (int back = 1; back <= turns[i % count].needs; back++)
            check_order((Change){.after = times, .title = form->title}, i - back, i);
    free(times);
    edit_close(&edit);
    places_free(&places);
    baseline_free(&baseline);
    trace_free(&baseline.trace);
    recording_free(&script.recording);
}

TEST(work_that_moves_to_another_stream_still_waits_for_what_it_needs) {
    const MadeUpWork chunks[] = {{RECORD_UPLOAD, 1, 400, 0, 0},
                                 {RECORD_KERNEL, 1, 900, 0, 1},
                                 {RECORD_DOWNLOAD, 1, 400, 0, 2}};
    check_needs("upload-stream", chunks, COUNT_OF(chunks));
    check_needs("download-stream", chunks, COUNT_OF(chunks));
    const MadeUpWork joined[] = {{RECORD_KERNEL, 1, 900, 1, 0},
                                 {RECORD_KERNEL, 1, 100, 2, 0},
                                 {RECORD_KERNEL, 1, 300, 3, 2},
                                 {RECORD_KERNEL, 1, 300, 4, 0}};
    check_needs("streams", joined, COUNT_OF(joined));
    const MadeUpWork in_default[] = {{RECORD_KERNEL, 1, 900, 0, 0}, {RECORD_KERNEL, 0, 100, 0, 1}};
    check_needs("nonblocking", in_default, COUNT_OF(in_default));
    const MadeUpWork called_back[] = {{RECORD_KERNEL, 1, 900, 0, 0},
                                      {RECORD_HOST_FUNCTION, 1, 100, 0, 1}};
    check_needs("host-function", called_back, COUNT_OF(called_back));
}

// Each of three stages takes 3 ms in one piece. In 16 chunks, a pass takes little more than one.
TEST(a_split_pass_ends_before_the_next_begins_and_keeps_all_its_work) {
    Script script = new_script();
    script.grid = 100000;
    static const RecordKind stages[] = {RECORD_UPLOAD, RECORD_KERNEL, RECORD_DOWNLOAD};
    int64_t end = 0;
    for (int i = 0; i < 8 * 4; i++)
        end = add_work(&script, i % 4 < 3 ? stages[i % 4] : RECORD_MEMSET, 0, end,
                       i % 4 < 3 ? 3 * MILLISECOND : MICROSECOND);
    add_call(&script, "cudaDeviceSynchronize", end);
    Profile profile = h100();
    TraceCosts costs = unknown_trace_costs();
    Trace trace = trace_of(&script.recording, NULL);
    Baseline baseline = baseline_of(trace, everything(&trace), (Passes){0}, &profile, &costs);
    Places places = places_of(&baseline.trace, baseline.longest_dispatch, NAN);
    baseline.places = &places;
    Step step = step_for(form_named("split"));
    Edit edit = edit_with(&baseline, &step);
    assert_int_equal(edit.plan.op_count, trace.plan.op_count + 8 * 3 * 15);
    OpTimes *times = times_after(&baseline, &edit);
    for (int memset = 3; memset < 8 * 4; memset += 4) {
        check_order((Change){.after = times, .title = "split"}, memset - 1, memset);
        check_order((Change){.after = times, .title = "split"}, memset,
                    memset < 31 ? memset + 1 : NONE);
        assert_in_range(times[memset - 1].end - times[memset - 3].start, 3000, 4500);
    }
    free(times);
    edit_close(&edit);
    places_free(&places);
    baseline_free(&baseline);
    trace_free(&baseline.trace);
    recording_free(&script.recording);
}
