// A recording names threads, streams and events by ids that belong to a process. A plan numbers
// them from 0, in the order of first use.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "plan/thresholds.h"
#include "recording/communication.h"
#include "recording/trace/builder.h"

enum { SIDE_STREAM = 0xFF }; // the top byte in the key of a graph's branch, and 0 in any other's

static void take_fact(Builder *builder, int index) {
    Trace *trace = &builder->trace;
    const Record *fact = &builder->recording->facts.at[index];
    if (fact->kind == RECORD_STREAM)
        lookup_add(&builder->stream_facts, owner_of(fact), index);
    if (fact->kind == RECORD_PAGE_FAULTS)
        PUSH(trace->page_faults, trace->page_fault_count,
             ((Interval){time_of(builder, fact->start), time_of(builder, fact->end)}));
    if (fact->kind == RECORD_CONNECTIONS && fact->amount > 0) {
        trace->plan.startup.connections = MIN(fact->amount, MOST_CONNECTIONS);
        trace->sets_connections = true;
    }
    trace->lacks.stacks |= fact->kind == RECORD_FEW_STACKS;
    trace->lacks.end |= fact->kind == RECORD_CUT_SHORT;
    if (fact->kind == RECORD_EAGER_LOADING)
        trace->plan.startup.loading = LOADING_EAGER;
    if (fact->kind == RECORD_SITE) {
        Site site = site_of_record(fact, &builder->recording->names);
        site.caller = site.caller <= trace->site_count ? site.caller : 0;
        PUSH(trace->sites, trace->site_count, site);
    }
    if (fact->kind == RECORD_PROCESS && fact->amount > 0)
        trace->pids[fact->process] = (int)MIN(fact->amount, INT32_MAX);
    if (fact->kind == RECORD_PROCESS && fact->variety < FRAMEWORK_COUNT &&
        trace->framework == PLAIN_CUDA)
        trace->framework = (Framework)fact->variety;
    if (fact->kind == RECORD_PROFILER && fact->owner <= BY_NSIGHT) {
        trace->recorder = (Recorder)fact->owner;
        trace->lacks.start = fact->variety;
    }
}

static bool mentions(const Names *names, const char *part) {
    for (int i = 0; i < names->count; i++)
        if (strstr(names->at[i], part))
            return true;
    return false;
}

void tables_open(Builder *builder) {
    const Recording *recording = builder->recording;
    builder->trace = (Trace){.plan = {.names = &recording->names,
                                      .startup.connections = DEFAULT_CONNECTIONS,
                                      .join_stream = NONE,
                                      .watched = NONE,
                                      .workers_a_launch = 1},
                             .profiled = {NAN, INFINITY}};
    builder->calls = NEW(CallFacts, recording->names.count);
    for (int name = 0; name < recording->names.count; name++)
        builder->calls[name] = call_facts(recording->names.at[name]);
    Trace *trace = &builder->trace;
    trace->pids = NEW(int, recording->processes);
    for (int process = 0; process < recording->processes; process++)
        trace->pids[process] = process;
    builder->first_gpus = NEW(uint8_t, recording->processes);
    for (int i = recording->work.count - 1; i >= 0; i--)
        if (record_is_timed_work(&recording->work.at[i]))
            builder->first_gpus[recording->work.at[i].process] = recording->work.at[i].device;
    for (int i = 0; i < recording->facts.count; i++)
        take_fact(builder, i);
    trace->page_fault_count =
        intervals_merge(trace->page_faults, trace->page_fault_count, ONE_BURST_US);
    if (trace->framework == PLAIN_CUDA)
        trace->framework = framework_by_names(recording->names.at, recording->names.count);
    builder->events_are_timed = mentions(&recording->names, "cudaEventCreate") &&
                                !mentions(&recording->names, "EventCreateWithFlags");
}

void tables_close(Builder *builder) {
    Ids *tables[] = {&builder->threads, &builder->contexts, &builder->streams,
                     &builder->events,  &builder->tasks,    &builder->launched};
    for (int i = 0; i < COUNT_OF(tables); i++)
        ids_free(tables[i]);
    lookup_free(&builder->stream_facts);
    free(builder->calls);
    free(builder->stems);
    free(builder->first_gpus);
    free(builder->thread_states);
    free(builder->event_states);
    free(builder->last_in_stream);
}

double time_of(const Builder *builder, int64_t ns) {
    return ns_to_us(ns - builder->recording->zero);
}

int site_in(const Builder *builder, const Record *record) {
    return record->id <= (uint32_t)builder->trace.site_count ? (int)record->id - 1 : NONE;
}

int thread_for(Builder *builder, const Record *call) {
    Plan *plan = &builder->trace.plan;
    int thread = ids_add(&builder->threads, owner_of(call));
    if (thread == plan->thread_count) {
        int stream = default_stream_for(builder, call->process, builder->first_gpus[call->process]);
        PUSH(builder->thread_states, plan->thread_count,
             ((ThreadState){.last = NONE, .stream = stream}));
    }
    return thread;
}

static int stream_with_key(Builder *builder, uint64_t key, Stream stream) {
    Plan *plan = &builder->trace.plan;
    int index = ids_add(&builder->streams, key);
    if (index < plan->stream_count)
        return index;
    stream.context =
        ids_add(&builder->contexts, key_of_pair((uint32_t)stream.process, (uint32_t)stream.device));
    stream.number = stream.kind == STREAM_DEFAULT ? NONE : builder->numbered_streams++;
    int known = plan->stream_count;
    PUSH(builder->last_in_stream, known, NONE);
    return plan_add_stream(plan, stream);
}

static uint64_t key_of_stream(Stream stream, uint32_t id) {
    return key_of_pair((uint32_t)(stream.process << 8 | stream.device),
                       stream.kind == STREAM_DEFAULT ? UINT32_MAX : id);
}

int default_stream_for(Builder *builder, int process, int device) {
    Stream stream = {STREAM_DEFAULT, .device = device, .process = process};
    return stream_with_key(builder, key_of_stream(stream, 0), stream);
}

// A stream that was not seen to be made is taken to be non-blocking, which promises the least.
static Stream stream_of_record(const Builder *builder, const Record *work) {
    Stream stream = {STREAM_NONBLOCKING, .device = work->device, .process = work->process};
    int index = lookup_find(&builder->stream_facts, owner_of(work));
    if (index == NONE)
        return stream;
    const Record *fact = &builder->recording->facts.at[index];
    stream.kind = fact->variety <= STREAM_DEFAULT ? (StreamKind)fact->variety : stream.kind;
    stream.priority = (int)fact->amount;
    return stream;
}

int stream_for(Builder *builder, const Record *work) {
    Stream stream = stream_of_record(builder, work);
    return stream_with_key(builder, key_of_stream(stream, work->owner), stream);
}

int find_stream(const Builder *builder, const Record *work) {
    return ids_find(&builder->streams, key_of_stream(stream_of_record(builder, work), work->owner));
}

int side_stream_for(Builder *builder, int stream, int branch) {
    Stream side = builder->trace.plan.streams[stream];
    side.kind = STREAM_NONBLOCKING;
    return stream_with_key(
        builder, key_of_pair((uint32_t)SIDE_STREAM << 24 | (uint32_t)branch, (uint32_t)stream),
        side);
}

EventState *event_for(Builder *builder, const Record *record) {
    int known = builder->events.count;
    int event = ids_add(&builder->events, key_of_pair(record->process, record->id));
    if (event == known)
        PUSH(builder->event_states, known, ((EventState){NONE, builder->events_are_timed}));
    return &builder->event_states[event];
}

static void describe_collective(const Call *call, Task *task) {
    for (const Record *fact = call->work; fact < call->work + call->work_count; fact++)
        if (fact->kind == RECORD_COLLECTIVE) {
            task->group = fact->id;
            task->peer = (int16_t)fact->shared;
            task->work.bytes = MAX(0, MIN(fact->amount, INT64_MAX / MOST_RECORDS));
        }
}

static int task_for(Builder *builder, Action action, const Call *call, const Record *work) {
    Task task = {action, .call = (int)call->record->name, .name = NONE};
    int64_t amount = work ? MAX(0, work->amount) : 0;
    if (work && action == DO_KERNEL) {
        task.registers = work->registers;
        task.name = (int)work->name;
        task.work = (Work){KERNEL_OWN, .grid = MIN(amount, INT32_MAX), .block = MAX(1, work->block),
                           .shared = MIN(work->shared, INT32_MAX / 2)};
        if (call->work)
            describe_collective(call, &task);
    } else if (work && action_is_work(action)) {
        task.work.bytes = MIN(amount, INT64_MAX / MOST_RECORDS);
        task.work.host_memory = action_is_copy(action) && work->variety == HOST_PAGEABLE;
    }
    int index = ids_add(&builder->tasks, key_of_bytes(&task, sizeof task));
    if (index < builder->trace.plan.task_count)
        return index;
    task.communicates =
        task.name != NONE && names_communication(builder->recording->names.at[task.name]);
    return plan_add_task(&builder->trace.plan, task);
}

static bool is_first_launch(Builder *builder, const Op *op, const Record *kernel) {
    int known = builder->launched.count;
    int context = stream_of(&builder->trace.plan, op)->context;
    return ids_add(&builder->launched, key_of_pair((uint32_t)context, kernel->name)) == known;
}

int add_op(Builder *builder, const Call *call, Op op, const Record *work) {
    Plan *plan = &builder->trace.plan;
    op.thread = call->thread;
    op.task = task_for(builder, op.action, call, work);
    // A graph's kernels were loaded when it was instantiated. In a recording that began in mid-run,
    // most were loaded before it.
    bool may_load = !builder->trace.lacks.start || call->returned - call->called > LOADING_CALL_US;
    op.loads |= work && op.action == DO_KERNEL && is_first_launch(builder, &op, work) && !op.node &&
                may_load && plan->startup.loading == LOADING_LAZY;
    OpTimes times = {call->called, call->returned, NAN, NAN, NAN};
    if (work && work->start > 0) {
        times.start = time_of(builder, work->start);
        times.end = time_of(builder, MAX(work->start, work->end));
    }
    int index = plan->op_count;
    PUSH(plan->ops, plan->op_count, op);
    ThreadState *thread = &builder->thread_states[call->thread];
    Origin origin = {.site = call->origin.site,
                     .stack = NONE,
                     .digest = digest_of_call(call->record),
                     .scope = call->origin.scope,
                     .operators = (uint16_t)MIN(thread->operators, UINT16_MAX),
                     .frames = (uint16_t)MIN(thread->frames, UINT16_MAX),
                     .stacking = (float)thread->stacking};
    bool names_stream = op_is_queued(&op) || op.action == DO_SYNC || op.action == DO_DEVICE_SYNC;
    *thread = (ThreadState){.last = index,
                            .stream = names_stream ? op.stream : thread->stream,
                            .capturing = thread->capturing};
    if (op_is_queued(&op) && !op_is_in_graph(&op))
        builder->last_in_stream[op.stream] = index;
    int origin_count = index;
    int time_count = index;
    PUSH(builder->trace.origins, origin_count, origin);
    PUSH(builder->trace.times, time_count, times);
    return index;
}
