// Goes through a recording's calls in the order in which they were made, and gives each its
// operations.
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "recording/trace/builder.h"

// The work is sorted by correlation. Gives where the call's would begin.
static int first_work(Records work, const Record *call) {
    int first = 0;
    for (int end = work.count; first < end;) {
        int middle = (first + end) / 2;
        if (correlation_of(&work.at[middle]) < correlation_of(call))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

// By call: whether it issues work. Only ranges need this. Free the list.
static bool *find_issuing_calls(const Recording *recording) {
    Records work = recording->work;
    bool *issues = NEW(bool, recording->calls.count);
    for (int i = 0; i < recording->calls.count && recording->ranges.count > 0; i++) {
        const Record *call = &recording->calls.at[i];
        for (int at = first_work(work, call);
             !issues[i] && at < work.count && correlation_of(&work.at[at]) == correlation_of(call);
             at++)
            issues[i] = record_is_work(&work.at[at]);
    }
    return issues;
}

// `taken` keeps two calls from sharing work.
static void find_work(Call *call, Records work, bool *taken) {
    int first = first_work(work, call->record);
    for (int i = first;
         i < work.count && !taken[i] && correlation_of(&work.at[i]) == correlation_of(call->record);
         i++) {
        call->work = &work.at[first];
        call->work_count++;
        taken[i] = true;
    }
}

static void add_queued(Builder *builder, const Call *call, const Record *work, bool is_last) {
    Op op = blank_op((Action)action_of_record(work), stream_for(builder, work));
    if (op.action == DO_RECORD) {
        EventState *event = event_for(builder, work);
        op.slot = event->slot = builder->trace.plan.event_count++;
        op.action = event->timed ? DO_EVENT : DO_RECORD;
    } else if (op.action == DO_WAIT) {
        op.slot = event_for(builder, work)->slot;
        op.target_unknown =
            op.slot == NONE && (builder->trace.lacks.events || builder->trace.lacks.start);
        builder->trace.lacks.waits |= op.target_unknown;
    }
    uint32_t apart = 0;
    for (const Record *fact = call->work;
         fact < call->work + call->work_count && action_is_work(op.action); fact++) {
        op.buffers |= fact->kind == RECORD_BUFFERS ? (uint64_t)fact->amount : 0;
        op.seen |= fact->kind == RECORD_SEEN ? fact->amount & SEEN_ANYTHING : 0;
        apart = MAX(apart, fact->kind == RECORD_SEEN ? fact->id : 0);
    }
    op.seen |= op.buffers & HOST_BUFFER_BIT ? SEEN_HOST_MEMORY : 0;
    op.buffers &= ~HOST_BUFFER_BIT;
    op.unseen = call->record->owner == (uint32_t)UNKNOWN_THREAD;
    op.synchronous = action_is_copy(op.action) && builder->calls[call->record->name].synchronous;
    // Where one call issues several things, the last stands for the call.
    Call part = *call;
    part.returned = is_last ? call->returned : call->called;
    op.never_waits = !is_last || op.unseen;
    int index = add_op(builder, &part, op, work);
    builder->trace.origins[index].same_bytes_apart = (uint16_t)MIN(apart, UINT16_MAX);
}

// A query that follows the same query is a wait, by polling.
static bool goes_on_polling(Builder *builder, const Call *call, Op query) {
    int last = builder->thread_states[call->thread].last;
    Plan *plan = &builder->trace.plan;
    Op *before = last == NONE ? NULL : &plan->ops[last];
    if (!before || plan->tasks[before->task].call != (int)call->record->name ||
        before->stream != query.stream || before->slot != query.slot ||
        call->called - builder->trace.times[last].returned > LONGEST_POLL_US)
        return false;
    before->action = query.slot == NONE ? DO_SYNC : DO_EVENT_SYNC;
    builder->trace.times[last].returned = call->returned;
    return true;
}

static Mark mark_of(const Builder *builder, const Call *call) {
    return builder->calls[call->record->name].mark;
}

// Gives whether the call's records name its stream or event.
static bool take_targets(Builder *builder, const Call *call, Op *op) {
    bool has_target = false;
    for (const Record *work = call->work; work < call->work + call->work_count; work++) {
        has_target |= work->kind == RECORD_STREAM_TARGET || work->kind == RECORD_EVENT_TARGET;
        if (work->kind == RECORD_STREAM_TARGET)
            op->stream = stream_for(builder, work);
        else if (work->kind == RECORD_DEVICE_TARGET)
            op->stream = default_stream_for(builder, work->process, work->device);
        else if (work->kind == RECORD_EVENT_TARGET)
            op->slot = event_for(builder, work)->slot;
        else if (work->kind == RECORD_NEW_EVENT)
            *event_for(builder, work) = (EventState){NONE, work->variety};
    }
    return has_target;
}

// A call with no record of anything that it put in a stream. If it has a stream that was not
// recorded, that is taken for the one last used, and evidence.c checks the guess.
static void add_host_call(Builder *builder, const Call *call, Action action) {
    int last_used = builder->thread_states[call->thread].stream;
    const Stream *last = &builder->trace.plan.streams[last_used];
    Op op = blank_op(action, default_stream_for(builder, last->process, last->device));
    Mark mark = action == DO_BUILD_GRAPH ? MARKS_NOTHING : mark_of(builder, call);
    bool has_target = call->work && take_targets(builder, call, &op);
    op.target_unknown = !has_target && (action == DO_SYNC || mark == ASKS_A_STREAM);
    op.stream = op.target_unknown || mark == QUEUES_HOST_FUNCTION ? last_used : op.stream;
    if (action == DO_QUERY && (has_target || op.target_unknown) &&
        goes_on_polling(builder, call, op))
        return;
    op.lost = (mark == LAUNCHES_KERNEL || mark == LAUNCHES_GRAPH) && builder->captures == 0;
    op.target_unknown |= mark == WAITS_IN_STREAM;
    builder->trace.lacks.waits |= mark == WAITS_IN_STREAM;
    op.loads = action == DO_LOAD && call->returned - call->called >
                                        (mark == LOADS_A_MODULE ? SLOW_CALL_US : LOADING_CALL_US);
    if (mark == QUEUES_HOST_FUNCTION)
        op.action = DO_HOST_FUNCTION;
    else if (action == DO_LOAD && !op.loads)
        op.action = DO_CALL;
    add_op(builder, call, op, NULL);
}

static void take_mark(Builder *builder, const Call *call) {
    Mark mark = mark_of(builder, call);
    Interval *profiled = &builder->trace.profiled;
    if (mark == ENDS_CAPTURE && builder->captures == 0)
        builder->captured_until = builder->trace.plan.op_count;
    if (mark == BEGINS_CAPTURE || mark == ENDS_CAPTURE) {
        builder->thread_states[call->thread].capturing = mark == BEGINS_CAPTURE;
        builder->captures = MAX(0, builder->captures + (mark == BEGINS_CAPTURE ? 1 : -1));
    }
    if (mark == STARTS_PROFILING && isnan(profiled->from))
        profiled->from = call->returned;
    if (mark == STOPS_PROFILING && !isnan(profiled->from))
        profiled->to = fmin(profiled->to, call->called);
}

static void add_call(Builder *builder, Call call) {
    ThreadState *thread = &builder->thread_states[call.thread];
    thread->operators += call.origin.operators;
    thread->frames += call.origin.frames;
    int last_queued = NONE;
    bool has_run = false;
    bool has_nodes = false;
    for (int i = 0; i < call.work_count; i++) {
        last_queued = action_of_record(&call.work[i]) == NONE ? last_queued : i;
        has_run |= record_is_timed_work(&call.work[i]);
        has_nodes |= record_is_timed_work(&call.work[i]) &&
                     (call.work[i].id != 0 || mark_of(builder, &call) == LAUNCHES_GRAPH);
    }
    // A call within another matters only for its work.
    double free_at = thread->last == NONE ? -INFINITY : builder->trace.times[thread->last].returned;
    if (call.called < free_at && last_queued == NONE)
        return;
    call.called = fmax(call.called, free_at);
    call.returned = fmax(call.returned, call.called);
    builder->trace.lacks.events |= last_queued == NONE && mark_of(builder, &call) == RECORDS_EVENT;
    if (has_nodes)
        add_graph_launch(builder, &call);
    else if (thread->capturing && !has_run)
        add_host_call(builder, &call, DO_BUILD_GRAPH);
    else if (last_queued == NONE)
        add_host_call(builder, &call, builder->calls[call.record->name].action);
    else
        for (int i = 0; i <= last_queued; i++)
            if (action_of_record(&call.work[i]) != NONE)
                add_queued(builder, &call, &call.work[i], i == last_queued);
    take_mark(builder, &call);
    thread->stacking += ns_to_us(MAX(0, call.record->amount));
}

// This uses up the ranges, which can be most of a profile. Free the list.
static Origin *take_ranges(Builder *builder, const char *wanted) {
    bool *issues = find_issuing_calls(builder->recording);
    Origin *origins = origins_of_calls(builder, issues);
    free(issues);
    keep_ranges(builder, wanted);
    free(builder->recording->ranges.at);
    builder->recording->ranges = (Records){0};
    return origins;
}

static void add_calls(Builder *builder, const char *wanted) {
    const Recording *recording = builder->recording;
    Origin *origins = take_ranges(builder, wanted);
    bool *taken = NEW(bool, recording->work.count);
    bool only_issues = true;
    for (int i = 0; i < recording->calls.count; i++) {
        const Record *record = &recording->calls.at[i];
        Call call = {.record = record,
                     .thread = thread_for(builder, record),
                     .called = time_of(builder, record->start),
                     .returned = time_of(builder, record->end),
                     .origin = origins[i]};
        find_work(&call, recording->work, taken);
        only_issues &= call.work_count > 0;
        add_call(builder, call);
    }
    for (int i = 0; i < builder->captured_until && builder->trace.lacks.start; i++)
        builder->trace.plan.ops[i].lost = false;
    builder->trace.lacks.all_waits =
        only_issues && builder->trace.lacks.start && builder->trace.recorder != BY_STREAMLAB;
    free(taken);
    free(origins);
}

Trace trace_of(Recording *recording, const char *wanted) {
    Ranks ranks = lay_out_ranks(recording);
    add_missing_calls(recording);
    mark_loaders(recording);
    recording_sort(recording);
    add_lock_waits(recording);
    Builder builder = {.recording = recording};
    Trace *trace = &builder.trace;
    tables_open(&builder);
    if (trace->recorder != BY_STREAMLAB)
        disown_generated_functions(trace);
    graphs_open(&builder);
    add_calls(&builder, wanted);
    graphs_close(&builder.graphs);
    Samples samples = samples_of(&builder);
    tables_close(&builder);
    recording_drop_records(recording);

    drop_polling_threads(trace);
    excuse_launches_at_the_edges(trace);
    find_waits_of_xla(trace);
    infer_waits(trace);
    weigh_evidence(trace);
    find_helpers(trace, &samples);
    link_threads(trace, &samples);
    if (trace->recorder == BY_STREAMLAB) {
        if (trace->lacks.stacks)
            guess_missing_stacks(trace);
        hang_helpers(trace, &samples);
        find_lines(trace, &recording->names);
        spread_what_was_seen(trace);
        add_sampled_slices(trace, &samples, &recording->names);
    }
    samples_close(&samples);
    trace->ranks = ranks;
    if (ranks.count > 0)
        join_ranks(trace, recording);
    return *trace;
}
