// What CUPTI's activity records leave out, read from its callbacks: what a call waits for, the time
// in host functions, and a graph's dependencies. Events come this way too, because in CUDA 12.8
// and 12.9 their activity records put a time stamp in the stream, which makes streams wait for each
// other.
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "recording/cupti/callbacks.h"

RecordSink *callback_sink;

typedef struct {
    const CUpti_CallbackData *data;
    bool per_thread; // stream 0 is the thread's own default stream
} Call;

typedef void Handler(const Call *call);

static uint32_t event_id(CUevent event) {
    enum { ALIGNMENT_BITS = 3 };
    return (uint32_t)((uintptr_t)event >> ALIGNMENT_BITS);
}

// False for a stream that is not valid, with which the call fails. Only a default stream need be of
// the current context. Any other may be on another GPU, which the records' reader puts right.
static bool describe(const Call *call, RecordKind kind, CUstream stream, Record *record) {
    bool is_default = !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
    uint32_t device = 0;
    *record = (Record){.correlation = call->data->correlationId, .kind = (uint8_t)kind};
    bool known = cupti.cuptiGetStreamIdEx(is_default ? call->data->context : NULL, stream,
                                          call->per_thread, &record->owner) == CUPTI_SUCCESS &&
                 cupti.cuptiGetDeviceId(call->data->context, &device) == CUPTI_SUCCESS;
    record->device = (uint8_t)device;
    return known;
}

static void put(const Call *call, RecordKind kind, CUstream stream, CUevent event) {
    Record record;
    if (!describe(call, kind, stream, &record))
        return;
    record.id = event_id(event);
    callback_sink(record, NULL);
}

static void on_new_event(const Call *call) {
    const cuEventCreate_params *arguments = call->data->functionParams;
    if (has_succeeded(call->data))
        callback_sink((Record){.correlation = call->data->correlationId,
                               .id = event_id(*arguments->phEvent),
                               .kind = RECORD_NEW_EVENT,
                               .variety = !(arguments->Flags & CU_EVENT_DISABLE_TIMING)},
                      NULL);
}

static void on_record(const Call *call) {
    const cuEventRecord_params *arguments = call->data->functionParams;
    put(call, RECORD_EVENT, arguments->hStream, arguments->hEvent);
}

static void on_wait(const Call *call) {
    const cuStreamWaitEvent_params *arguments = call->data->functionParams;
    put(call, RECORD_WAIT, arguments->hStream, arguments->hEvent);
}

static void on_wait_value(const Call *call) {
    put(call, RECORD_WAIT_VALUE, *(const CUstream *)call->data->functionParams, NULL);
}

static void on_stream_target(const Call *call) {
    put(call, RECORD_STREAM_TARGET, *(const CUstream *)call->data->functionParams, NULL);
}

static void on_event_target(const Call *call) {
    put(call, RECORD_EVENT_TARGET, NULL, *(const CUevent *)call->data->functionParams);
}

static void on_device_target(const Call *call) {
    put(call, RECORD_DEVICE_TARGET, NULL, NULL);
}

// CUPTI does not time a host function, so one of these is queued in its place. They are never
// freed, because a graph that has captured one can run it again at any time.
typedef struct {
    Record record;
    CUhostFn function;
    CUstreamCallback callback;
    void *data;
} Timed;

static void run_timed(CUstream stream, CUresult status, void *context) {
    const Timed *timed = context;
    Record record = timed->record;
    record.start = now_ns();
    if (timed->callback)
        timed->callback(stream, status, timed->data);
    else
        timed->function(timed->data);
    record.end = now_ns();
    callback_sink(record, NULL);
}

static void run_timed_function(void *context) {
    run_timed(NULL, CUDA_SUCCESS, context);
}

static void *new_timed(const Call *call, CUstream stream, Timed timed) {
    bool valid = (timed.function || timed.callback) &&
                 describe(call, RECORD_HOST_FUNCTION, stream, &timed.record);
    void *copy = valid ? malloc(sizeof timed) : NULL;
    return copy ? memcpy(copy, &timed, sizeof timed) : NULL;
}

static void before_host_function(const Call *call) {
    cuLaunchHostFunc_params *arguments = (void *)call->data->functionParams;
    void *timed = new_timed(call, arguments->hStream,
                            (Timed){.function = arguments->fn, .data = arguments->userData});
    if (timed)
        *arguments = (cuLaunchHostFunc_params){arguments->hStream, run_timed_function, timed};
}

static void before_callback(const Call *call) {
    cuStreamAddCallback_params *arguments = (void *)call->data->functionParams;
    void *timed = new_timed(call, arguments->hStream,
                            (Timed){.callback = arguments->callback, .data = arguments->userData});
    if (timed)
        *arguments =
            (cuStreamAddCallback_params){arguments->hStream, run_timed, timed, arguments->flags};
}

// Each also stands for the calls that add a suffix to its name, whose first arguments are the same.
static const struct {
    const char *name;
    Handler *before, *after;
} watched[] = {
    {"cuEventCreate", .after = on_new_event},
    {"cuEventRecord", .after = on_record},
    {"cuEventRecordWithFlags", .after = on_record},
    {"cuStreamWaitEvent", .after = on_wait},
    {"cuStreamWaitValue32", .after = on_wait_value},
    {"cuStreamWaitValue64", .after = on_wait_value},
    {"cuStreamBatchMemOp", .after = on_wait_value},
    {"cuStreamSynchronize", .before = on_stream_target},
    {"cuStreamQuery", .before = on_stream_target},
    {"cuEventSynchronize", .before = on_event_target},
    {"cuEventQuery", .before = on_event_target},
    {"cuCtxSynchronize", .before = on_device_target},
    {"cuLaunchHostFunc", .before = before_host_function},
    {"cuStreamAddCallback", .before = before_callback},
};

// By callback: its handlers, and whether it is the form for per-thread default streams.
static struct {
    Handler *before, *after;
    bool per_thread;
} forms[MOST_CALLBACKS];

void arguments_take(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    Handler *handle = data->callbackSite == CUPTI_API_ENTER ? forms[id].before : forms[id].after;
    if (handle)
        handle(&(Call){data, forms[id].per_thread});
}

static void put_nodes(RecordKind kind, CUgraphNode node, CUgraphNode other) {
    uint64_t ids[2] = {0};
    if (cupti.cuptiGetGraphNodeId(node, &ids[0]) == CUPTI_SUCCESS &&
        cupti.cuptiGetGraphNodeId(other, &ids[1]) == CUPTI_SUCCESS)
        callback_sink(
            (Record){.owner = node_id(ids[1]), .id = node_id(ids[0]), .kind = (uint8_t)kind}, NULL);
}

// CUPTI takes this only between the driver's start and the first context. Where managed memory
// cannot be watched, as under WSL, the rest is recorded without it. Watching the pages move too
// would slow such a program twice as much.
static void watch_managed_memory(void) {
    CUpti_ActivityUnifiedMemoryCounterConfig faults = {
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
        CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT, .enable = 1};
    if (cupti.cuptiActivityConfigureUnifiedMemoryCounter(&faults, 1) == CUPTI_SUCCESS)
        cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

void arguments_take_resource(CUpti_CallbackId id, const CUpti_ResourceData *data) {
    if (id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) {
        watch_managed_memory();
        return;
    }
    const CUpti_GraphData *graph = data->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
        put_nodes(RECORD_CLONE, graph->node, graph->originalNode);
    else
        put_nodes(RECORD_DEPENDENCY, graph->node, graph->dependency);
}

void arguments_expect(CUpti_CallbackId id, const char *name) {
    for (int row = 0; row < COUNT_OF(watched); row++)
        if (is_form_of(name, watched[row].name)) {
            forms[id].before = watched[row].before;
            forms[id].after = watched[row].after;
            forms[id].per_thread = strstr(name, "_ptsz") != NULL;
        }
}
