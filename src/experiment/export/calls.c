// The CUDA calls of one step, as an export writes them. `w` is an expression for the worker.
#include "base/clock.h"
#include "experiment/config/kinds.h"
#include "experiment/config/turns.h"
#include "experiment/export/events.h"
#include "experiment/export/launches.h"
#include "experiment/export/own.h"

Label stream_of_worker(const Subject *subject, const char *w) {
    int streams = subject->plan.join_stream;
    if (subject->point->stream_kind == STREAM_DEFAULT)
        return label("cudaStreamLegacy");
    if (streams == 0)
        return label("join");
    if (subject->point->stream_kind == STREAM_PER_THREAD)
        return label("cudaStreamPerThread");
    if (streams == subject->workers)
        return label("streams[%s]", w);
    return streams == 1 ? label("streams[0]") : label("streams[%s %% STREAMS]", w);
}

static void put_copy(Code *code, const Subject *subject, const Step *step, const char *w,
                     const char *stream) {
    const char *host = host_memory_names[step->work.host_memory];
    bool up = step->action == DO_H2D;
    put(code, "CHECK(cudaMemcpyAsync(%s + offset[%s], %s + offset[%s], %s,",
        up ? "on_device" : host, w, up ? host : "on_device", w,
        kinds[subject->point->kind].chunked ? "CHUNK_BYTES"
                                            : label("%ld", (long)step->work.bytes).text);
    put(code, "%22scudaMemcpy%s, %s));", "", up ? "HostToDevice" : "DeviceToHost", stream);
}

// In a capture, a plain record would only mark a dependency.
static void put_timed_record(Code *code, const Subject *subject, const char *event,
                             const char *stream) {
    if (subject->plan.captured_count > 0)
        put(code, "CHECK(cudaEventRecordWithFlags(%s, %s, cudaEventRecordExternal));", event,
            stream);
    else
        put(code, "CHECK(cudaEventRecord(%s, %s));", event, stream);
}

static void put_pauses(Code *code, const Subject *subject, const Step *wait) {
    bool in_turns = subject->nesting == IN_TURNS;
    FOR_EACH_STEP(signal, subject) {
        if (!step_answers(signal, wait))
            continue;
        put(code, "%s (%s < %s)", in_turns ? "if" : "while", signal_count_of(subject, signal).text,
            signal->target < 0 ? "WORKERS" : "1");
        put(code, "    %s", in_turns ? "return false;" : "std::this_thread::yield();");
    }
}

static void put_waits(Code *code, const Subject *subject, const Step *wait, const char *stream) {
    if (subject->counts_signals)
        put_pauses(code, subject, wait);
    FOR_EACH_STEP(signal, subject) {
        if (!step_answers(signal, wait))
            continue;
        if (signal->target < 0)
            put(code, "for (int from = 0; from < WORKERS; from++)");
        put(code, "%sCHECK(cudaStreamWaitEvent(%s, %s));", signal->target < 0 ? "    " : "", stream,
            event_of(subject, signal, "from").text);
    }
}

static void put_allocation(Code *code, const Step *step, const char *w, const char *stream) {
    const ActionFacts *facts = &actions[step->action];
    Label last = facts->pooled ? label(", %s", stream) : (Label){""};
    if (facts->allocates > 0)
        put(code, "CHECK(%s(new_allocation(%s), %ld%s));", facts->call, w, (long)step->work.bytes,
            last.text);
    else
        put(code, "CHECK(%s(take_allocation(%s)%s));", facts->call, w, last.text);
}

static void put_call(Code *code, const Subject *subject, const Step *step, const char *w,
                     const char *stream) {
    switch (step->action) {
    case DO_KERNEL:
        if (kernel_is_own(step->work.kernel))
            put_own_launch(code, subject, step, w, stream);
        else
            put_launch(code, subject, step, w, stream);
        break;
    case DO_H2D:
    case DO_D2H:
        if (step->work.buffer > 0)
            put_own_copy(code, subject, step, w, stream);
        else
            put_copy(code, subject, step, w, stream);
        break;
    case DO_MEMSET:
        put(code, "CHECK(cudaMemsetAsync(on_device + offset[%s], 1, %ld, %s));", w,
            (long)step->work.bytes, stream);
        break;
    case DO_EVENT:
        put_timed_record(code, subject, event_of(subject, step, w).text, stream);
        break;
    case DO_QUERY:
        put(code, "query(%s);", stream);
        break;
    case DO_SYNC:
        put(code, "CHECK(cudaStreamSynchronize(%s));", stream);
        break;
    case DO_CPU:
        put(code, "keep_busy(%.11g);", ns_to_us(step->work.length));
        break;
    case DO_HOST_FUNCTION:
        put(code, "CHECK(cudaLaunchHostFunc(%s, [](void *) { keep_busy(%.11g); }, nullptr));",
            stream, ns_to_us(step->work.length));
        break;
    case DO_RECORD:
        put(code, "CHECK(cudaEventRecord(%s, %s));", event_of(subject, step, w).text, stream);
        if (subject->counts_signals)
            put(code, "%s++;", signal_count_of(subject, step).text);
        break;
    case DO_WAIT:
        put_waits(code, subject, step, stream);
        break;
    default:
        put_allocation(code, step, w, stream);
    }
}
_Static_assert(STEP_ACTION_COUNT == 15, "put_call() needs a case for each step");

// Opens a test that holds for the watched worker in one pass, while the latency is being taken.
static void put_watch_test(Code *code, const Subject *subject, const Step *step, const char *pass) {
    bool others_too = step->target < 0 && subject->workers > 1;
    put(code, "if (watching%s%s)",
        others_too ? label(" && w == %d", subject->plan.watched).text : "",
        subject->point->repeat > 1 ? label(" && pass == %s", pass).text : "");
}

static bool starts_watched_work(const Subject *subject, const Step *step) {
    for (const Step *earlier = subject->steps.at; earlier < step; earlier++)
        if (is_watched_work(subject, earlier))
            return false;
    return is_watched_work(subject, step);
}

void put_step(Code *code, const Subject *subject, const Step *step, const char *w) {
    Label stream = is_on_legacy_stream(subject, step) ? label("cudaStreamLegacy")
                                                      : stream_of_worker(subject, w);
    if (starts_watched_work(subject, step)) {
        put_watch_test(code, subject, step, "0");
        put(code, "    asked_us = now_us();");
    }
    put_call(code, subject, step, w, stream.text);
    int end = watched_end_at(subject, step);
    if (end == NONE)
        return;
    put_watch_test(code, subject, step, "REPEAT - 1");
    code->depth++;
    put_timed_record(code, subject, label("watched_ends[%d]", end).text, stream.text);
    code->depth--;
}
