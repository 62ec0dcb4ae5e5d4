// Makes CUPTI record a program's activity as a trace does, with empty callbacks, and throws the
// records away. That shows how much of a trace's cost is CUPTI's own.
#include "recording/cupti/recorder.h"

static void discard(Record record, const char *name) {
    (void)record;
    (void)name;
}

__attribute__((visibility("default"))) int InitializeInjection(void) {
    Error error;
    if (!recorder_start(RECORD_ACTIVITY, discard, &error))
        tell("%s", error.text);
    return 1;
}
