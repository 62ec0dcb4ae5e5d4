// The keys that single out one stream: "priority = high@1", "sms = 8@1" and "watch = 1". A point
// holds each as one number, which is 0 when it names no stream.
#pragma once

#include "base/text.h"
#include "experiment/config/point.h"

// How such a key is read and written.
typedef struct {
    bool (*parse)(const char *text, int64_t *value, Error *error);
    Label (*text)(int64_t value);
    const char *examples;
} Spelling;

extern const Spelling priority_spelling, sms_spelling, watch_spelling;

static inline int64_t control_for(int stream, int64_t amount) {
    return amount * (MOST_STREAMS + 1) + stream + 1;
}

// NONE when it names none.
static inline int control_stream(int64_t control) {
    return (int)(control % (MOST_STREAMS + 1)) - 1;
}

// The number of SMs, for `sms`.
static inline int control_amount(int64_t control) {
    return (int)(control / (MOST_STREAMS + 1));
}
