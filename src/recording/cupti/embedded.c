// The library that a traced program loads is built into streamlab, so that it is one file to copy.
#include "base/embed.h"
#include "recording/cupti/recorder.h"

EMBED(injection_bytes, INJECTION_LIBRARY);

const char *injection_library(size_t *size) {
    *size = (size_t)(injection_bytes_end - injection_bytes);
    return injection_bytes;
}
