#include "cupti/callbacks.h"

#include <pthread.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"

#define SLOW_CHATTER_NS 20000

RecordSink *callback_sink;
static bool chatters[2][MOST_CALLBACKS]; // by is_driver()

static bool has_part(const char *name, const char *const *parts) {
    for (; *parts; parts++)
        if (strstr(name, *parts))
            return true;
    return false;
}

// Frameworks make several of these for each launch. They read a variable of the calling thread's.
static bool is_trivial(const char *name) {
    return has_part(name,
                    (const char *const[]){"GetDevice_", "LastError", "CallConfiguration",
                                          "IsCapturing", "CaptureInfo", "CtxGet", "KernelGetName",
                                          "GetParamInfo", "cudaGetKernel", NULL});
}

// Some of a device's attributes are read from the GPU, slowly.
bool is_chatter(const char *name) {
    return is_trivial(name) ||
           (!strstr(name, "DeviceGetAttribute") &&
            has_part(name, (const char *const[]){"SetDevice_", "CtxSetCurrent", "GetProcAddress",
                                                 "DeviceGet", "PointerGet", "GetDriverEntryPoint",
                                                 "StreamGet", NULL}));
}

// The runtime's frequent calls each make one of the driver's, whose callback serves for both.
static bool wants(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name) {
    chatters[is_driver(domain)][id] = is_chatter(name);
    if (!is_driver(domain))
        return !is_trivial(name) &&
               !has_part(name, (const char *const[]){"Launch", "Memcpy", "Memset", "EventRecord",
                                                     "StreamWait", "Query", "Synchronize", NULL});
    bool has_arguments = arguments_want(id, name);
    return buffers_want(id, name) || has_arguments || !is_trivial(name);
}

static void after_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const CUpti_CallbackData *data) {
    int64_t start = (int64_t)*data->correlationData;
    int64_t end = now_ns();
    if (chatters[is_driver(domain)][id]) {
        if (end - start < SLOW_CHATTER_NS)
            return;
        callback_sink(
            (Record){start, end, .correlation = data->correlationId, (uint32_t)pthread_self()},
            data->functionName);
    }
    const void *kernel = is_driver(domain) ? buffers_take(id, data) : NULL;
    stacks_take(data->correlationId, (uintptr_t)kernel * MOST_CALLBACKS + id, end - start);
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *details) {
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        arguments_take_resource(id, details);
        return;
    }
    const CUpti_CallbackData *data = details;
    if (is_driver(domain))
        arguments_take(id, data);
    if (data->callbackSite == CUPTI_API_ENTER)
        *data->correlationData = (uint64_t)now_ns();
    else
        after_call(domain, id, data);
}

bool callbacks_start(RecordSink *sink, Error *error) {
    static const CUpti_CallbackId resources[] = {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED,
                                                 CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
                                                 CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED};
    callback_sink = sink;
    buffers_start();
    stacks_start();
    CUpti_SubscriberHandle subscriber = NULL;
    bool ok = cupti_watch_calls(&subscriber, on_callback, wants, error);
    for (int i = 0; ok && i < COUNT_OF(resources); i++)
        ok = CUPTI(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]));
    return ok;
}
