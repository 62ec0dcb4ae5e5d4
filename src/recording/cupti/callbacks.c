#include "recording/cupti/callbacks.h"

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

// These are nearly as frequent, and are recorded only when they are slow. Some of a device's
// attributes always are.
static bool is_chatter(const char *name) {
    return !strstr(name, "DeviceGetAttribute") &&
           has_part(name, (const char *const[]){"SetDevice_", "CtxSetCurrent", "GetProcAddress",
                                                "DeviceGet", "PointerGet", "GetDriverEntryPoint",
                                                "StreamGet", NULL});
}

static bool wants(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name) {
    chatters[is_driver(domain)][id] = is_chatter(name);
    if (is_driver(domain)) {
        arguments_expect(id, name);
        buffers_expect(id, name);
    }
    return !is_trivial(name);
}

// A call of the runtime's makes some of the driver's, which are a part of it.
static _Thread_local struct {
    int depth;
    int64_t start;
    uint64_t kernel;
} outer;

static void after_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const CUpti_CallbackData *data) {
    outer.kernel += is_driver(domain) ? buffers_take(id, data) : 0;
    if (outer.depth == 0 || --outer.depth > 0) // the first began before there were callbacks
        return;
    Record call = {outer.start, now_ns(), .correlation = data->correlationId,
                   .owner = (uint32_t)pthread_self()};
    if (chatters[is_driver(domain)][id] && call.end - call.start < SLOW_CHATTER_NS)
        return;
    callback_sink(call, data->functionName);
    stacks_take(call.correlation, outer.kernel * MOST_CALLBACKS + id, call.end - call.start);
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *details) {
    (void)unused;
    if (!callback_sink)
        return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        arguments_take_resource(id, details);
        return;
    }
    const CUpti_CallbackData *data = details;
    if (is_driver(domain))
        arguments_take(id, data);
    if (data->callbackSite != CUPTI_API_ENTER) {
        after_call(domain, id, data);
    } else if (outer.depth++ == 0) {
        outer.start = now_ns();
        outer.kernel = 0;
    }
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

void callbacks_stop(void) {
    callback_sink = NULL;
}
