#include "cupti/library.h"

#include <string.h>

Cupti cupti;

bool cupti_load(Error *error) {
    return library_load(CUPTI_LIBRARY, (const char *const[]){CUPTI_FUNCTIONS(AS_NAME) NULL}, &cupti,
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

const char *cupti_call_name(CUpti_CallbackDomain domain, uint32_t number) {
    const char *name = NULL;
    return cupti.cuptiGetCallbackName(domain, number, &name) == CUPTI_SUCCESS && name ? name
                                                                                      : "unknown";
}
