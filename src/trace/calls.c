#include "trace/calls.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"

// A shorter gap is what it costs to get to the next call, in Python above all.
#define CPU_WORK_US 100.0

// By correlation: its span + 1.
typedef struct {
    int *spans;
    size_t count;
} Correlations;

// The first part that a call's name holds decides. Work that a call issues overrides this.
static const struct {
    const char *part;
    Action action;
} actions[] = {
    {"Synchronize", DO_SYNC},    {"StreamQuery", DO_QUERY}, {"EventQuery", DO_QUERY},
    {"GraphLaunch", DO_GRAPH},   {"Async", DO_CALL},        {"Free", DO_FREE},
    {"HostUnregister", DO_FREE}, {"Malloc", DO_MALLOC},     {"Alloc", DO_MALLOC},
    {"HostRegister", DO_MALLOC},
};

static Action action_named(const char *name) {
    for (int i = 0; i < COUNT_OF(actions); i++)
        if (strstr(name, actions[i].part))
            return actions[i].action;
    return DO_CALL;
}

// Besides a first launch, any call that looks at a kernel can load it.
static bool can_load(const char *name) {
    return strstr(name, "Module") || strstr(name, "Library") || strstr(name, "Func") ||
           strstr(name, "cuKernel") || strstr(name, "Occupancy");
}

// An outer call comes before those that it makes.
static int compare_starts(const void *left, const void *right) {
    const Record *a = left;
    const Record *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->end < b->end) - (a->end > b->end);
}

static Correlations *make_correlations(const Recording *recording) {
    Correlations *by_process = NEW(Correlations, recording->processes);
    for (const Record *call = recording->calls.at;
         call < recording->calls.at + recording->calls.count; call++)
        by_process[call->process].count =
            MAX(by_process[call->process].count, call->correlation + (size_t)1);
    for (int i = 0; i < recording->processes; i++)
        by_process[i].spans = NEW(int, by_process[i].count);
    return by_process;
}

typedef struct {
    Timeline *timeline;
    Names threads;
    int *last_call;    // by thread
    Action *action_of; // by name
} Builder;

// Gives the call's span, which for a call within another is the outer one's.
static int add_call(Builder *builder, const Record *record, int64_t zero) {
    Timeline *timeline = builder->timeline;
    int known = builder->threads.count;
    int thread = names_add(&builder->threads, label("%d.%u", record->process, record->owner).text);
    if (thread == known)
        PUSH(builder->last_call, known, NONE);
    Span call = blank_span(ON_HOST, builder->action_of[record->name]);
    call.start = ns_to_us(record->start - zero);
    call.end = ns_to_us(MAX(record->start, record->end) - zero);
    call.thread = thread % MOST_THREADS;
    call.name = (int)record->name;
    call.first_use = call.action == DO_CALL && span_duration(&call) > SLOW_CALL_US &&
                     can_load(timeline->names.at[call.name]);
    int last = builder->last_call[thread];
    if (last != NONE && call.start < timeline->spans[last].end)
        return last;
    if (last != NONE && call.start - timeline->spans[last].end > CPU_WORK_US) {
        Span *gap = &timeline->spans[timeline->count++];
        *gap = blank_span(ON_HOST, DO_CPU);
        gap->start = timeline->spans[last].end;
        gap->end = call.start;
        gap->thread = call.thread;
        gap->inferred = 1;
    }
    timeline->spans[timeline->count] = call;
    return builder->last_call[thread] = timeline->count++;
}

void add_calls(Timeline *timeline, Recording *recording, int64_t zero) {
    Builder builder = {timeline, .action_of = NEW(Action, timeline->names.count)};
    for (int name = 0; name < timeline->names.count; name++)
        builder.action_of[name] = action_named(timeline->names.at[name]);
    Correlations *by_process = make_correlations(recording);
    Records *calls = &recording->calls;
    if (calls->count > 1)
        qsort(calls->at, (size_t)calls->count, sizeof *calls->at, compare_starts);
    for (const Record *call = calls->at; call < calls->at + calls->count; call++)
        by_process[call->process].spans[call->correlation] = 1 + add_call(&builder, call, zero);
    for (Record *work = recording->work.at; work < recording->work.at + recording->work.count;
         work++) {
        const Correlations *known = &by_process[work->process];
        work->correlation = work->correlation < known->count
                                ? (uint32_t)(known->spans[work->correlation] - 1)
                                : NO_CALL;
    }
    for (int i = 0; i < recording->processes; i++)
        free(by_process[i].spans);
    free(by_process);
    free(builder.action_of);
    free(builder.last_call);
    names_free(&builder.threads);
    free(calls->at);
    *calls = (Records){0};
}
