#include "cupti/arguments.h"

#include "base/alloc.h"
#include "cupti/library.h"

typedef struct {
    const CUpti_CallbackData *data;
    bool per_thread; // stream 0 is the thread's own default stream
} Call;

static RecordSink *sink;

static void put(const Call *call, RecordKind kind, CUstream stream, CUevent event) {
    enum { ALIGNMENT_BITS = 3 };
    Record record = {.correlation = call->data->correlationId,
                     .id = (uint32_t)((uintptr_t)event >> ALIGNMENT_BITS),
                     .kind = (uint8_t)kind};
    if (cupti.cuptiGetStreamIdEx(call->data->context, stream, call->per_thread, &record.owner) ==
        CUPTI_SUCCESS)
        sink(record, NULL);
}

static void on_record(const Call *call) {
    const cuEventRecord_params *arguments = call->data->functionParams;
    put(call, RECORD_EVENT, arguments->hStream, arguments->hEvent);
}

static void on_wait(const Call *call) {
    const cuStreamWaitEvent_params *arguments = call->data->functionParams;
    put(call, RECORD_WAIT, arguments->hStream, arguments->hEvent);
}

#define BOTH_FORMS(name, handler)                            \
    {CUPTI_DRIVER_TRACE_CBID_##name, false, handler}, {      \
        CUPTI_DRIVER_TRACE_CBID_##name##_ptsz, true, handler \
    }

// Calls that share a handler start with the same arguments.
static const struct {
    CUpti_CallbackId id;
    bool per_thread;
    void (*handle)(const Call *call);
} watched[] = {
    BOTH_FORMS(cuEventRecord, on_record),
    BOTH_FORMS(cuEventRecordWithFlags, on_record),
    BOTH_FORMS(cuStreamWaitEvent, on_wait),
};

static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *details) {
    (void)unused;
    (void)domain;
    const CUpti_CallbackData *data = details;
    if (data->callbackSite != CUPTI_API_EXIT ||
        *(CUresult *)data->functionReturnValue != CUDA_SUCCESS)
        return;
    for (int i = 0; i < COUNT_OF(watched); i++)
        if (watched[i].id == id)
            watched[i].handle(&(Call){data, watched[i].per_thread});
}

bool arguments_watch(RecordSink *new_sink, Error *error) {
    sink = new_sink;
    CUpti_SubscriberHandle subscriber = NULL;
    bool ok = CUPTI(cuptiSubscribe(&subscriber, on_call, NULL));
    for (int i = 0; ok && i < COUNT_OF(watched); i++)
        ok = CUPTI(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, watched[i].id));
    return ok;
}
