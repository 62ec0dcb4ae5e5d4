// A random program, recorded as it would run. It keeps its own clocks, and so is a check on the
// model.
#pragma once

#include "script.h"

enum { PROGRAM_STREAMS = 3, MOST_PROGRAM_STEPS = 12, PROGRAM_PASSES = 8 };

typedef enum {
    STEP_LAUNCH,
    STEP_OWN_WORK,
    STEP_SYNC,
    STEP_DEVICE_SYNC,
    STEP_EVENT,    // the next stream waits for this one
    STEP_DOWNLOAD, // with a wait for it
    STEP_PAGEABLE_DOWNLOAD,
    STEP_KINDS
} StepKind;

// Step i's kernel or range is called "part" and a letter.
typedef struct {
    StepKind kind;
    int stream;
    double length;
} ProgramStep;

typedef struct {
    ProgramStep steps[MOST_PROGRAM_STEPS];
    int count;
} RandomProgram;

static inline Label step_label(int step) {
    return label("part%c", 'A' + step);
}

static inline RandomProgram random_program(void) {
    RandomProgram program = {.count = 4 + random_below(MOST_PROGRAM_STEPS - 3)};
    for (int i = 0; i < program.count; i++)
        program.steps[i] = (ProgramStep){.kind = i == 0 || random_below(3) == 0
                                                     ? STEP_LAUNCH
                                                     : (StepKind)random_below(STEP_KINDS),
                                         .stream = random_below(PROGRAM_STREAMS),
                                         .length = 300 + random_below(1500)};
    return program;
}

static inline void add_range(Script *script, const char *name, int64_t length) {
    Record range = range_named(&script->recording, name, false);
    range.start = script->now;
    range.end = script->now += length;
    recording_add(&script->recording, range);
}

static inline void add_target(Script *script, RecordKind kind, uint32_t stream, uint32_t event) {
    recording_add(&script->recording, (Record){.correlation = script->correlation,
                                               .owner = stream,
                                               .id = event,
                                               .kind = (uint8_t)kind});
}

static inline void add_sync(Script *script, uint32_t stream, int64_t ended) {
    add_call(script, "cudaStreamSynchronize", MAX(script->now, ended) + 2 * MICROSECOND);
    add_target(script, RECORD_STREAM_TARGET, stream, 0);
}

// `ends` has the end of each stream's work.
static inline void play_step(Script *script, ProgramStep step, int index, int64_t *ends) {
    int64_t length = llround(step.length * MICROSECOND);
    uint32_t stream = (uint32_t)step.stream;
    uint32_t next = (stream + 1) % PROGRAM_STREAMS;
    if (step.kind == STEP_LAUNCH) {
        ends[stream] = add_work(script, RECORD_KERNEL, stream, ends[stream], length);
        last_work(script)->name =
            (uint32_t)names_add(&script->recording.names, step_label(index).text);
    } else if (step.kind == STEP_OWN_WORK) {
        add_range(script, step_label(index).text, length);
    } else if (step.kind == STEP_SYNC) {
        add_sync(script, stream, ends[stream]);
    } else if (step.kind == STEP_DEVICE_SYNC) {
        add_call(script, "cudaDeviceSynchronize",
                 MAX(MAX(script->now, ends[0]), MAX(ends[1], ends[2])) + 2 * MICROSECOND);
    } else if (step.kind == STEP_EVENT) {
        add_call(script, "cudaEventRecord", script->now + MICROSECOND);
        add_target(script, RECORD_EVENT, stream, 1);
        add_call(script, "cudaStreamWaitEvent", script->now + MICROSECOND);
        add_target(script, RECORD_WAIT, next, 1);
        ends[next] = MAX(ends[next], ends[stream]);
    } else {
        ends[stream] = add_work(script, RECORD_DOWNLOAD, stream, ends[stream], length);
        if (step.kind == STEP_PAGEABLE_DOWNLOAD) {
            last_work(script)->variety = HOST_PAGEABLE;
            script->now = script->recording.calls.at[script->recording.calls.count - 1].end =
                ends[stream];
        }
        add_sync(script, stream, ends[stream]);
    }
}

// It ends with a wait for everything.
static inline Script record_program(const RandomProgram *program) {
    Script script = new_script();
    int64_t ends[PROGRAM_STREAMS] = {0};
    for (int pass = 0; pass < PROGRAM_PASSES; pass++)
        for (int i = 0; i < program->count; i++)
            play_step(&script, program->steps[i], i, ends);
    play_step(&script, (ProgramStep){.kind = STEP_DEVICE_SYNC}, NONE, ends);
    return script;
}
