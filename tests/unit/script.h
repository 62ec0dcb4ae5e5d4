// Builds a recording by hand, call by call.
#pragma once

#include <sys/param.h>

#include "explaining.h"
#include "support/devices.h"

typedef struct {
    Recording recording;
    int64_t now;
    uint32_t correlation;
    int grid;
} Script;

static inline Record *last_call(Script *script) {
    return &script->recording.calls.at[script->recording.calls.count - 1];
}

static inline Record *last_work(Script *script) {
    return &script->recording.work.at[script->recording.work.count - 1];
}

static inline Script new_script(void) {
    Script script = {{.processes = 1}, .now = SECOND, .grid = 1};
    recording_add(&script.recording, (Record){.kind = RECORD_EAGER_LOADING});
    return script;
}

static inline uint32_t add_call(Script *script, const char *name, int64_t until) {
    Recording *recording = &script->recording;
    recording_add(recording, (Record){script->now, until, .correlation = ++script->correlation,
                                      .name = (uint32_t)names_add(&recording->names, name)});
    script->now = until;
    return script->correlation;
}

// It starts once it is issued, and no sooner than `ready`. Gives its end.
static inline int64_t add_work(Script *script, RecordKind kind, uint32_t stream, int64_t ready,
                               int64_t length) {
    const char *call = kind == RECORD_KERNEL  ? "cudaLaunchKernel"
                       : kind == RECORD_EVENT ? "cudaEventRecord"
                                              : "cudaMemcpyAsync";
    uint32_t correlation = add_call(script, call, script->now + 4 * MICROSECOND);
    int64_t start = kind == RECORD_EVENT ? 0 : MAX(ready, script->now);
    recording_add(&script->recording,
                  (Record){start, start + length, kind == RECORD_KERNEL ? script->grid : 16 * MIB,
                           correlation, stream, (uint32_t)names_add(&script->recording.names, "k"),
                           .block = 128, .kind = (uint8_t)kind});
    return start + length;
}

static inline int64_t add_launch(Script *script, uint32_t stream, int64_t length) {
    return add_work(script, RECORD_KERNEL, stream, 0, length);
}

// With a wait for it, which takes 5 us more than the kernel.
static inline void add_kernel(Script *script, const char *name, int64_t length) {
    int64_t end = add_launch(script, 0, length);
    Recording *recording = &script->recording;
    recording->work.at[recording->work.count - 1].name =
        (uint32_t)names_add(&recording->names, name);
    add_call(script, "cudaDeviceSynchronize", end + MICROSECOND);
}

static inline const Explanation *explanation_of(Script *script) {
    Profile profile = h100();
    profile.device = test_device;
    return explained(&script->recording, profile, unknown_trace_costs());
}
