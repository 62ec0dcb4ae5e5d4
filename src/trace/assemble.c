#include "trace/assemble.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "trace/calls.h"

typedef struct {
    int number;
    StreamKind kind;
    int last; // its latest span
} Stream;

typedef struct {
    Timeline *timeline;
    const Device *device;
    int64_t zero;
    int main_process; // a timeline has one legacy default stream, and it is this process's
    Names stream_keys, event_keys;
    Stream *streams;
    int numbered;
    Barrier barrier;
    int *recorded_by; // by event
    bool *launched;   // by name
} Builder;

static const Action actions[] = {
    [RECORD_KERNEL] = DO_KERNEL,   [RECORD_UPLOAD] = DO_H2D,    [RECORD_DOWNLOAD] = DO_D2H,
    [RECORD_DEVICE_COPY] = DO_D2D, [RECORD_MEMSET] = DO_MEMSET, [RECORD_EVENT] = DO_EVENT,
    [RECORD_WAIT] = DO_WAIT,
};

// CUDA's own streams, such as a graph's, have no record and heed no default stream.
static Stream *stream_of(Builder *builder, const Record *record) {
    int known = builder->stream_keys.count;
    int index =
        names_add(&builder->stream_keys, label("%d.%u", record->process, record->owner).text);
    if (index == known)
        PUSH(builder->streams, known, ((Stream){NONE, STREAM_NONBLOCKING, NONE}));
    return &builder->streams[index];
}

static int *recorder_of(Builder *builder, const Record *record) {
    int known = builder->event_keys.count;
    int index = names_add(&builder->event_keys, label("%d.%u", record->process, record->id).text);
    if (index == known)
        PUSH(builder->recorded_by, known, NONE);
    return &builder->recorded_by[index];
}

static void describe_kernel(Builder *builder, const Record *record, Span *span) {
    Span *call = &builder->timeline->spans[span->call];
    span->kernel = KERNEL_OWN;
    span->name = (int)record->name;
    span->grid = (int)MIN(record->amount, INT32_MAX);
    span->footprint = (Footprint){record->block, (int)record->shared, record->registers};
    span->blocks_per_sm = MAX(1, blocks_that_fit(builder->device, span->footprint));
    call->first_use |= !builder->launched[span->name] && call->action != DO_GRAPH &&
                       fmin(call->end, span->start) - call->start > SLOW_CALL_US;
    builder->launched[span->name] = true;
}

static void describe_work(Builder *builder, const Record *record, Span *span) {
    span->start = ns_to_us(record->start - builder->zero);
    span->end = ns_to_us(record->end - builder->zero);
    if (span->action == DO_KERNEL)
        describe_kernel(builder, record, span);
    else
        span->bytes = record->amount;
    if (action_is_copy(span->action))
        span->host_memory = record->variety ? HOST_PAGEABLE : HOST_PINNED;
}

// An event and a wait take no time, and pass on the end of what they follow.
static void describe_link(Builder *builder, const Record *record, Span *span) {
    const Span *spans = builder->timeline->spans;
    int *recorder = recorder_of(builder, record);
    if (span->action == DO_EVENT)
        *recorder = builder->timeline->count;
    else
        span->awaits = *recorder;
    double earliest = span->after == NONE ? spans[span->call].start : 0;
    int holder = barrier_holder(&builder->barrier, span);
    span->end = fmax(earliest, earlier_work_end(builder->timeline, span, holder));
    span->start = span->end;
    span->inferred = 1;
}

static void add_work(Builder *builder, const Record *record) {
    Timeline *timeline = builder->timeline;
    Stream *stream = stream_of(builder, record);
    if (stream->number == NONE && stream->kind != STREAM_DEFAULT)
        stream->number = builder->numbered++ % MOST_STREAMS;
    Span span = blank_span(ON_DEVICE, actions[record->kind]);
    span.call = (int)record->correlation;
    span.stream = stream->number;
    span.stream_kind = stream->kind;
    span.after = stream->last;
    (span_is_work(&span) ? describe_work : describe_link)(builder, record, &span);
    Span *call = &timeline->spans[span.call];
    if (call->action == DO_CALL) {
        call->action = span.action;
        call->stream = span.stream;
        call->stream_kind = span.stream_kind;
        call->bytes = span.bytes;
        call->host_memory = span.host_memory;
    }
    stream->last = timeline->count;
    timeline->spans[timeline->count++] = span;
    barrier_note(&builder->barrier, timeline, stream->last);
}

static int compare_issue(const void *left, const void *right) {
    const Record *a = left;
    const Record *b = right;
    return a->correlation != b->correlation
               ? (a->correlation > b->correlation) - (a->correlation < b->correlation)
               : (a->start > b->start) - (a->start < b->start);
}

// Leaves the device's work in the order of issue, and gives the process that has most of it.
static int select_work(Recording *recording, int device_number) {
    Records *work = &recording->work;
    int *counts = NEW(int, recording->processes);
    int busiest = 0;
    int kept = 0;
    for (const Record *record = work->at; record < work->at + work->count; record++) {
        bool is_here = record_is_timed_work(record) && record->device == device_number;
        counts[record->process] += is_here;
        busiest = counts[record->process] > counts[busiest] ? record->process : busiest;
        if (record->correlation != NO_CALL && (is_here || record->kind >= RECORD_EVENT))
            work->at[kept++] = *record;
    }
    work->count = kept;
    if (kept > 1)
        qsort(work->at, (size_t)kept, sizeof *work->at, compare_issue);
    free(counts);
    return busiest;
}

Timeline assemble_timeline(Recording *recording, int device_number, const Device *device,
                           int64_t zero) {
    Timeline timeline = {NEW(Span, 2 * recording->calls.count + recording->work.count),
                         .names = recording->names};
    recording->names = (Names){0};
    for (int i = 0; i < recording->calls.count; i++) // a container can have a clock of its own
        zero = MIN(zero, recording->calls.at[i].start);
    add_calls(&timeline, recording, zero);
    Builder builder = {&timeline,
                       device,
                       zero,
                       select_work(recording, device_number),
                       .barrier = NO_BARRIER,
                       .launched = NEW(bool, timeline.names.count)};
    for (const Record *stream = recording->streams.at;
         stream < recording->streams.at + recording->streams.count; stream++)
        if (stream->process == builder.main_process && stream->variety <= STREAM_DEFAULT)
            stream_of(&builder, stream)->kind = (StreamKind)stream->variety;
    for (int i = 0; i < recording->work.count; i++)
        add_work(&builder, &recording->work.at[i]);
    names_free(&builder.stream_keys);
    names_free(&builder.event_keys);
    free(builder.streams);
    free(builder.recorded_by);
    free(builder.launched);
    free(recording->work.at);
    recording->work = (Records){0};
    return timeline;
}
