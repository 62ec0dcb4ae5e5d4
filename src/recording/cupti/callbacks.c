#include "recording/cupti/callbacks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "recording/cupti/stacks.h"

#define SLOW_CHATTER_NS 20000

Listener callback_listener;

typedef struct {
    bool is_recorded, is_chatter, issues;
    bool is_listened_to;
    bool is_standing; // it is called back even while no call is recorded
} Role;

static Role roles[2][MOST_CALLBACKS]; // by is_driver()
static CUpti_SubscriberHandle subscriber;
static atomic_bool is_on, is_stopped;

static bool has_part(const char *name, const char *const *parts) {
    for (; *parts; parts++)
        if (strstr(name, *parts))
            return true;
    return false;
}

// Frameworks make several of these for each launch. They read a variable of the calling thread's.
static bool is_trivial(const char *name) {
    return has_part(name, (const char *const[]){"GetDevice_", "LastError", "CallConfiguration",
                                                "IsCapturing", "CaptureInfo", "CtxGet",
                                                "KernelGetName", "GetParamInfo", "GetError",
                                                "GetVersion", "cudaGetKernel", NULL});
}

// These are nearly as frequent, and are recorded only when they are slow. Some of a device's
// attributes always are.
static bool is_chatter(const char *name) {
    return !strstr(name, "DeviceGetAttribute") &&
           has_part(name, (const char *const[]){"SetDevice_", "CtxSetCurrent", "GetProcAddress",
                                                "DeviceGet", "PointerGet", "GetDriverEntryPoint",
                                                "StreamGet", "KernelGetAttribute", NULL});
}

static bool wants(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name) {
    Role *role = &roles[is_driver(domain)][id];
    *role = (Role){
        .is_recorded = !is_trivial(name),
        .is_chatter = is_chatter(name),
        .issues = has_part(name, (const char *const[]){"Launch", "Memcpy", "Memset", NULL}),
        .is_listened_to = callback_listener.wants && callback_listener.wants(domain, id, name)};
    role->is_standing = role->is_listened_to;
    if (is_driver(domain)) {
        arguments_expect(id, name);
        buffers_expect(id, name);
        probes_expect(id, name);
        role->is_standing |= allocations_expect(id, name);
    }
    return role->is_standing;
}

// A call of the runtime's makes some of the driver's, which are a part of it.
typedef struct {
    int depth;
    int64_t start;
    Digest digest;
} Outer;

static void end_outer_call(const Outer *outer, const Role *role, const CUpti_CallbackData *data) {
    Digest digest = outer->digest;
    Record call = {.start = outer->start,
                   .end = now_ns(),
                   .correlation = data->correlationId,
                   .owner = (uint32_t)pthread_self(),
                   .structs = digest.structs,
                   .numbers = digest.numbers,
                   .pointers = digest.pointers};
    if (role->is_chatter && call.end - call.start < SLOW_CHATTER_NS)
        return;
    if (role->issues)
        stacks_note_issuer();
    bool is_new = false;
    call.id = stacks_take(&is_new);
    if (probes_finish(call.correlation, scrambled(call.id)) || is_new)
        call.amount = now_ns() - call.end;
    callback_sink(call, data->functionName);
}

static void record_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const CUpti_CallbackData *data) {
    static _Thread_local Outer this_threads;
    Outer *outer = &this_threads;
    if (is_driver(domain)) {
        arguments_take(id, data);
        probes_take(id, data);
        buffers_take(id, data, &outer->digest);
    }
    if (data->callbackSite == CUPTI_API_ENTER) {
        if (outer->depth++ > 0)
            return;
        outer->digest = (Digest){0};
        outer->start = now_ns();
    } else if (outer->depth > 0 && --outer->depth == 0) { // one may have begun unrecorded
        end_outer_call(outer, &roles[is_driver(domain)][id], data);
    }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *details) {
    (void)unused;
    if (!callback_sink || is_stopped)
        return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        arguments_take_resource(id, details);
        return;
    }
    const CUpti_CallbackData *data = details;
    bool is_listened_to = roles[is_driver(domain)][id].is_listened_to;
    if (is_listened_to && data->callbackSite == CUPTI_API_ENTER)
        callback_listener.take(data);
    if (is_driver(domain))
        allocations_take(id, data);
    if (is_on)
        record_call(domain, id, data);
    if (is_listened_to && data->callbackSite == CUPTI_API_EXIT)
        callback_listener.take(data);
}

bool callbacks_start(RecordSink *sink, Error *error) {
    static const CUpti_CallbackId resources[] = {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED,
                                                 CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
                                                 CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED};
    callback_sink = sink;
    buffers_start();
    allocations_start();
    probes_start();
    bool ok = cupti_watch_calls(&subscriber, on_callback, wants, error);
    for (int i = 0; ok && i < COUNT_OF(resources); i++)
        ok = CUPTI(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]));
    return ok;
}

// Calls are recorded only while all of them are called back, so that each one's end follows its
// start.
bool callbacks_switch(bool on, Error *error) {
    bool ok = true;
    is_on = false;
    for (int i = 0; ok && i < 2 * MOST_CALLBACKS; i++) {
        const Role *role = &roles[i % 2][i / 2];
        if (role->is_recorded && !role->is_standing)
            ok = CUPTI(cuptiEnableCallback(
                on, subscriber, i % 2 ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API,
                (CUpti_CallbackId)i / 2));
    }
    is_on = on && ok;
    return ok;
}

void callbacks_stop(void) {
    is_stopped = true;
}
