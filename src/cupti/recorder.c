#include "cupti/recorder.h"

#include <pthread.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/library.h"
#include "base/units.h"
#include "cupti/translate.h"

#define BUFFER_BYTES ((size_t)MIB)

// clang-format off
#define CAN_CHOOSE_CALLS (CUDA_VERSION >= 12060)
#if CAN_CHOOSE_CALLS
#define CHOOSING_FUNCTIONS(X) X(cuptiActivityEnableDriverApi) X(cuptiActivityEnableRuntimeApi)
#else
#define CHOOSING_FUNCTIONS(X)
#endif
#define FUNCTIONS(X) \
    X(cuptiActivityEnable) CHOOSING_FUNCTIONS(X) \
    X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) X(cuptiActivityGetNumDroppedRecords) \
    X(cuptiActivityRegisterCallbacks) X(cuptiActivityRegisterTimestampCallback) \
    X(cuptiGetCallbackName) X(cuptiGetResultString) X(cuptiGetStreamIdEx)
// clang-format on

static struct { FUNCTIONS(AS_MEMBER) } cupti;

static RecordSink *sink;
static pthread_mutex_t sink_lock = PTHREAD_MUTEX_INITIALIZER;

#define CUPTI(call) cupti_ok(cupti.call, #call, error)

static bool cupti_ok(CUptiResult result, const char *call, Error *error) {
    const char *reason = "unknown error";
    if (result == CUPTI_SUCCESS)
        return true;
    cupti.cuptiGetResultString(result, &reason);
    return FAIL(error, "%.*s failed: %s", (int)strcspn(call, "("), call, reason);
}

static const char *call_name(CUpti_CallbackDomain domain, uint32_t number) {
    const char *name = NULL;
    return cupti.cuptiGetCallbackName(domain, number, &name) == CUPTI_SUCCESS && name ? name
                                                                                      : "unknown";
}

// With no buffer, CUPTI drops records and counts them.
static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
    (void)size;
    pthread_mutex_lock(&sink_lock);
    for (CUpti_Activity *activity = NULL;
         cupti.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS;) {
        Record record;
        const char *name = NULL;
        if (!translate(activity, &record, &name))
            continue;
        if (record.kind == RECORD_CALL)
            name = call_name(activity->kind == CUPTI_ACTIVITY_KIND_DRIVER
                                 ? CUPTI_CB_DOMAIN_DRIVER_API
                                 : CUPTI_CB_DOMAIN_RUNTIME_API,
                             record.name);
        sink(record, record.kind == RECORD_KERNEL && !name ? "unknown" : name);
    }
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped > 0)
        sink((Record){.amount = (int64_t)dropped, .kind = RECORD_DROPPED}, NULL);
    pthread_mutex_unlock(&sink_lock);
    free(buffer);
}

static uint64_t CUPTIAPI host_time(void) {
    return (uint64_t)now_ns();
}

#if CAN_CHOOSE_CALLS
// Frameworks make several of these for each launch. They only read the host's own state.
static bool is_chatter(const char *name) {
    static const char *const parts[] = {
        "GetDevice_",     "SetDevice_",   "LastError",  "CallConfiguration",
        "IsCapturing",    "CaptureInfo",  "CtxGet",     "CtxSetCurrent",
        "GetProcAddress", "DeviceGet",    "PointerGet", "GetDriverEntryPoint",
        "StreamGet",      "KernelGetName"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

static bool silence_chatter(Error *error) {
    bool ok = true;
    for (uint32_t call = 1; ok && call < CUPTI_RUNTIME_TRACE_CBID_SIZE; call++)
        if (is_chatter(call_name(CUPTI_CB_DOMAIN_RUNTIME_API, call)))
            ok = CUPTI(cuptiActivityEnableRuntimeApi(call, 0));
    for (uint32_t call = 1; ok && call < CUPTI_DRIVER_TRACE_CBID_SIZE; call++)
        if (is_chatter(call_name(CUPTI_CB_DOMAIN_DRIVER_API, call)))
            ok = CUPTI(cuptiActivityEnableDriverApi(call, 0));
    return ok;
}

#else
#define silence_chatter(error) true
#endif

static bool enable(CUpti_ActivityKind kind, Error *error) {
    return CUPTI(cuptiActivityEnable(kind)) || FAIL_IN(error, "activity kind %d", kind);
}

// CUPTI 12.4 calls this kind invalid, and sends its records with those of synchronization.
static bool enable_events(Error *error) {
    CUptiResult result = cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CUDA_EVENT);
    return result == CUPTI_ERROR_INVALID_KIND || cupti_ok(result, "cuptiActivityEnable", error);
}

static bool record_the_rest(Error *error) {
    return enable(CUPTI_ACTIVITY_KIND_MEMCPY, error) && enable(CUPTI_ACTIVITY_KIND_MEMSET, error) &&
           enable(CUPTI_ACTIVITY_KIND_STREAM, error) && enable_events(error) &&
           enable(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, error) &&
           enable(CUPTI_ACTIVITY_KIND_RUNTIME, error) &&
           enable(CUPTI_ACTIVITY_KIND_DRIVER, error) && silence_chatter(error);
}

bool recorder_is_available(Error *error) {
    return library_load(TOOLKIT_LIBRARY("cupti"), (const char *const[]){FUNCTIONS(AS_NAME) NULL},
                        &cupti, error) ||
           FAIL_IN(error, "cannot load CUPTI");
}

bool recorder_start(Coverage coverage, RecordSink *new_sink, Error *error) {
    sink = new_sink;
    // The plain KERNEL kind would make kernels run one at a time.
    return recorder_is_available(error) &&
           CUPTI(cuptiActivityRegisterTimestampCallback(host_time)) &&
           CUPTI(cuptiActivityRegisterCallbacks(give_buffer, take_buffer)) &&
           enable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, error) &&
           (coverage != RECORD_EVERYTHING || record_the_rest(error));
}

bool recorder_flush(bool everything, Error *error) {
    return CUPTI(cuptiActivityFlushAll(everything ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0));
}

bool recorder_stream(void *stream, uint32_t *owner, Error *error) {
    return CUPTI(cuptiGetStreamIdEx(NULL, stream, 0, owner));
}
