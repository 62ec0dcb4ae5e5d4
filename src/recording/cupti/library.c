#include "recording/cupti/library.h"

#include <stdlib.h>
#include <string.h>

#include "recording/cupti/recorder.h"

Cupti cupti;

// The program's own, if it has loaded one. It may yet do so, and must not be handed ours for it, so
// the tracer offers a copy under another name.
static const char *cupti_file(void) {
    static const char *file;
    const char *copy = getenv(CUPTI_VARIABLE);
    if (!file)
        file = copy && *copy && !library_optional(CUPTI_LIBRARY, "cuptiSubscribe") ? strdup(copy)
                                                                                   : CUPTI_LIBRARY;
    return file ? file : CUPTI_LIBRARY;
}

void *cupti_optional(const char *name) {
    return library_optional(cupti_file(), name);
}

bool cupti_load(Error *error) {
    return library_load(cupti_file(), (const char *const[]){CUPTI_FUNCTIONS(AS_NAME) NULL}, &cupti,
                        error) ||
           FAIL_IN(error, "cannot load CUPTI");
}

bool cupti_ok(CUptiResult result, const char *call, Error *error) {
    const char *reason = "unknown error";
    if (result == CUPTI_SUCCESS)
        return true;
    cupti.cuptiGetResultString(result, &reason);
    return FAIL(error, "%.*s failed: %s", (int)strcspn(call, "("), call, reason);
}

// "unknown" for a number that this release does not have.
static const char *cupti_call_name(CUpti_CallbackDomain domain, uint32_t number) {
    const char *name = NULL;
    return cupti.cuptiGetCallbackName(domain, number, &name) == CUPTI_SUCCESS && name ? name
                                                                                      : "unknown";
}

bool cupti_watch_calls(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                       CallChooser *wants, Error *error) {
    bool ok = CUPTI(cuptiSubscribe(subscriber, callback, NULL));
    for (int i = 0; ok && i < 2 * MOST_CALLBACKS; i++) {
        CUpti_CallbackDomain domain =
            i % 2 ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API;
        CUpti_CallbackId id = (CUpti_CallbackId)i / 2;
        const char *name = cupti_call_name(domain, id);
        if (id > 0 && strncmp(name, "cu", 2) == 0 && wants(domain, id, name))
            ok = CUPTI(cuptiEnableCallback(1, *subscriber, domain, id));
    }
    return ok;
}
