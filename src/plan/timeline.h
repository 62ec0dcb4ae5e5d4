// A timeline: host calls and device work on one clock, in microseconds. Timing starts at 0.
#pragma once

#include <math.h>

#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "plan/action.h"
#include "plan/device.h"
#include "plan/thresholds.h"
#include "plan/work.h"

typedef enum { ON_HOST, ON_DEVICE } SpanPlace;

// An int that does not apply is NONE, and a double is NAN.
typedef struct {
    double start, end;
    double alone;       // how long this work takes with the device to itself
    double ideal;       // the part of that which the hardware needs, for a copy or a memset
    double block_time;  // how long its blocks ran, on average
    double block_alone; // the same, with the device to itself
    double lead;        // the part of a kernel that may run beside the one before it
    int64_t bytes;
    SpanPlace place;
    Action action;
    int thread;
    int stream; // NONE for the legacy default stream
    StreamKind stream_kind;
    int worker;
    // Links to other spans. Device work always links to earlier spans.
    int call;   // the host call that issued it
    int after;  // the work before it in its stream
    int awaits; // a wait's event; for a host call, the work that it is known to wait for
    int name;   // in the timeline's names, for a traced program's calls and kernels
    KernelId kernel;
    int grid;
    Footprint footprint;
    int blocks_per_sm;
    int sms; // of a kernel's partition; NONE for the whole device
    HostMemory host_memory;
    int inferred;  // 1 when its times were worked out, not observed
    int first_use; // 1 for the first launch of a kernel that was not loaded
} Span;

// Host calls come first, each thread's in order; then device work in the order of issue.
typedef struct {
    Span *spans;
    int count;
    Names names;
} Timeline;

Span blank_span(SpanPlace place, Action action);
void timeline_free(Timeline *timeline);

static inline double span_duration(const Span *span) {
    return span->end - span->start;
}

// What the hardware needs for this work. Work can be quicker than alone, as a pageable upload is
// when it is staged while earlier work runs.
static inline double span_least_time(const Span *span) {
    return fmin(span_duration(span), fmin(span->alone, span->ideal));
}

static inline bool span_is_kernel(const Span *span) {
    return span->place == ON_DEVICE && span->action == DO_KERNEL;
}

// The call of a host function of the user's that is known to wait for the GPU.
static inline bool span_is_waiting_code(const Span *span) {
    return span->place == ON_HOST && span->action == DO_KERNEL && span->awaits != NONE;
}

// A host function counts, since its stream waits for it.
static inline bool span_is_work(const Span *span) {
    return span->place == ON_DEVICE && action_occupies_stream(span->action);
}

static inline int span_sms(const Span *kernel, const Device *device) {
    return kernel->sms > 0 ? kernel->sms : device->sms;
}

// Adds a call's or a kernel's name. Every span's row repeats it, so a long one is cut, and ends in
// a hash of the whole, which keeps it apart from others.
int span_name_add(Names *names, const char *name);
// The call's name, or the work's.
const char *span_name(const Timeline *timeline, const Span *span);
// The host's part in device work ends when its call returns, unless the work began sooner.
double issue_time(const Timeline *timeline, const Span *work);
bool span_is_pageable_copy(const Span *span);

// Whether device work takes time, unlike a record or a wait.
bool span_is_drawn(const Span *span);

// For a wait between two streams that is no part of the final join: the work that it waits for.
// Otherwise NONE.
int awaited_work(const Timeline *timeline, int wait, int join_stream);

// The host's spans, which is also where the device's begin.
int timeline_call_count(const Timeline *timeline);
// When the last host call returned.
double timeline_wall(const Timeline *timeline);

// One more than the highest number used.
int timeline_stream_count(const Timeline *timeline);
int timeline_thread_count(const Timeline *timeline);

// A traced program has none, and then this is a number that no stream has.
int timeline_join_stream(const Timeline *timeline);
// "stream 3", "default" or "join".
Label stream_label(int stream, int join_stream);

// With `predicted_for`, which may be NULL, every row names that device.
bool timeline_write(const Timeline *timeline, const char *predicted_for, Path path, Error *error);
bool timeline_read(Timeline *timeline, Path path, Error *error);
