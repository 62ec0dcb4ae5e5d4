// CUPTI, loaded when it is needed. A traced program may have loaded its own copy already, as
// PyTorch does, and that can be older than the headers that streamlab was built with.
#pragma once

#include <cupti.h>

#include "base/library.h"
#include "recording/record.h"

// Every release from CUDA 12.0 on has these.
// clang-format off
#define CUPTI_FUNCTIONS(X) \
    X(cuptiActivityDisable) X(cuptiActivityEnable) X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) \
    X(cuptiActivityGetNumDroppedRecords) X(cuptiActivityRegisterCallbacks) \
    X(cuptiActivityRegisterTimestampCallback) X(cuptiEnableCallback) X(cuptiGetCallbackName) \
    X(cuptiGetResultString) X(cuptiGetStreamIdEx) X(cuptiSubscribe) X(cuptiGetDeviceId) \
    X(cuptiGetGraphNodeId) X(cuptiActivityConfigureUnifiedMemoryCounter)
// clang-format on

typedef struct {
    CUPTI_FUNCTIONS(AS_MEMBER)
} Cupti;

extern Cupti cupti;

bool cupti_load(Error *error);
// A function of the one that was loaded, or NULL.
void *cupti_optional(const char *name);

#define CUPTI(call) cupti_ok(cupti.call, #call, error)
bool cupti_ok(CUptiResult result, const char *call, Error *error);

// translate.c: false for an activity of no use. A kernel and the start of a range have a name.
bool translate(const CUpti_Activity *activity, Record *record, const char **name);

enum { MOST_CALLBACKS = 2048 }; // in either API

static inline bool is_driver(CUpti_CallbackDomain domain) {
    return domain == CUPTI_CB_DOMAIN_DRIVER_API;
}

// Subscribes to those calls, of the runtime's and the driver's, for which `wants` says so.
typedef bool CallChooser(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name);
bool cupti_watch_calls(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                       CallChooser *wants, Error *error);
