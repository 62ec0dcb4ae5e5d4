// Starting a thread, with the failure as an Error.
#pragma once

#include <pthread.h>
#include <string.h>

#include "base/error.h"

static inline bool thread_start(pthread_t *thread, void *(*run)(void *), void *context,
                                Error *error) {
    int refused = pthread_create(thread, NULL, run, context);
    return !refused || FAIL(error, "cannot start a thread: %s", strerror(refused));
}
