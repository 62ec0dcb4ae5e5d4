// The CUDA calls that the `call` key can name.
#pragma once

#include <stdbool.h>

typedef enum {
    CALL_LAUNCH,
    CALL_UPLOAD,
    CALL_DOWNLOAD,
    CALL_UPLOAD_ASYNC,
    CALL_DOWNLOAD_ASYNC,
    CALL_FROM_SYMBOL,
    CALL_FROM_SYMBOL_ASYNC,
    CALL_MEMSET,
    CALL_MEMSET_ASYNC,
    CALL_MALLOC,
    CALL_FREE,
    CALL_MALLOC_ASYNC,
    CALL_FREE_ASYNC,
    CALL_MALLOC_HOST,
    CALL_FREE_HOST,
    CALL_EVENT_RECORD,
    CALL_EVENT_QUERY,
    CALL_EVENT_SYNC,
    CALL_STREAM_WAIT,
    CALL_STREAM_QUERY,
    CALL_STREAM_SYNC,
} Call;

extern const char *const call_names[];

static inline bool call_takes_host_memory(Call call) {
    return call >= CALL_UPLOAD && call <= CALL_FROM_SYMBOL_ASYNC;
}

static inline bool call_takes_bytes(Call call) {
    return (call >= CALL_UPLOAD && call <= CALL_DOWNLOAD_ASYNC) ||
           (call >= CALL_MEMSET && call <= CALL_FREE_HOST);
}
