#include "experiment/config/kinds.h"

#include "base/alloc.h"
#include "experiment/config/calls.h"
#include "experiment/config/launch.h"

#define KEY(name) KEY_BIT(KEY_##name)
#define COMMON (KEY(KIND) | STARTUP_KEYS | SAMPLING_KEYS)

#define COPIES (KEY(BYTES) | KEY(HOST_MEMORY))
#define STREAMS (KEY(STREAMS) | KEY(STREAM_KIND) | KEY(ORDER))
#define LAUNCHES \
    (KEY(STEPS) | KEY(REPEAT) | KEY(LAUNCH) | KEY(THREADS) | KEY(WATCH) | STREAM_CONTROL_KEYS)

// The user's work is described in one way, whatever the kind.
#define OWN_CODE \
    (KEY(FUNCTION) | KEY(ARGUMENTS) | KEY(INCLUDE) | KEY(DEFINE) | KEY(LIBRARIES) | OWN_SHAPE_KEYS)
#define OWN_WORK (KEY(FILE) | OWN_CODE | SHAPE_KEYS)
#define OWN_KERNEL \
    (COMMON | OWN_WORK | COPIES | STREAMS | LAUNCHES | KEY(BUFFER) | KEY(START) | KEY(CPU_TIME))
#define OTHER_KERNEL                                                                  \
    (KEY(OTHER_FILE) | KEY(OTHER_FUNCTION) | KEY(OTHER_ARGUMENTS) | KEY(OTHER_GRID) | \
     KEY(OTHER_BLOCK) | KEY(OTHER_SHARED) | KEY(OTHER_CLUSTER) | KEY(OTHER_COOPERATIVE))

const Kind kinds[] = {
    [KIND_FANOUT] = {"fanout",
                     COMMON | SHAPE_KEYS | COPIES | STREAMS | LAUNCHES | KEY(KERNEL) | KEY(LENGTH) |
                         KEY(RESULT) | KEY(START) | KEY(DEPENDENT_LAUNCH) | KEY(LEAD),
                     .planned = true, .judged = true, .tries_cures = true, .times_events = true,
                     .shown = KEY(STREAMS) | KEY(LENGTH)},
    [KIND_LATENCY] = {"latency", COMMON | OWN_WORK | KEY(ARGUMENT_BYTES),
                      "min_rounds=6; precision=10%", .fresh_process = true,
                      .shown = KEY(LOADING) | KEY(ARGUMENT_BYTES)},
    [KIND_BLOCKING] = {"blocking", COMMON | COPIES | KEY(CALL) | KEY(LENGTH) | KEY(STREAM_KIND),
                       .defaults = "length=2ms; min_rounds=6; precision=20%",
                       .shown = KEY(CALL) | COPIES | KEY(LENGTH)},
    [KIND_CPU_OVERLAP] = {"cpu-overlap",
                          COMMON | OWN_WORK | COPIES | KEY(STEPS) | KEY(KERNEL) | KEY(LENGTH) |
                              KEY(CPU_TIME) | KEY(STREAM_KIND),
                          "streams=1; steps=kernel cpu, kernel sync cpu", .planned = true,
                          .judged = true, .shown = KEY(STEPS) | KEY(LENGTH) | KEY(CPU_TIME)},
    [KIND_PIPELINE] = {"pipeline",
                       COMMON | OWN_WORK | COPIES | STREAMS | KEY(CHUNKS) | KEY(LENGTH) |
                           KEY(ITEMS),
                       "steps=h2d kernel d2h; streams=4; bytes=256MiB; length=4ms; items=16777216; "
                       "grid=count/block; block=256; min_rounds=6; precision=5%",
                       .planned = true, .chunked = true,
                       .shown = KEY(BYTES) | KEY(STREAMS) | KEY(CHUNKS)},
    [KIND_LOOP] = {"loop", .keys = COMMON | KEY(CONTROL) | KEY(ITEMS) | KEY(EVERY) | KEY(PASSES),
                   .shown = KEY(CONTROL) | KEY(EVERY) | KEY(PASSES)},
    [KIND_OWN_KERNEL] = {"own-kernel", OWN_KERNEL, .planned = true, .judged = true,
                         .tries_cures = true, .needs_own_work = true, .shown = KEY(STREAMS)},
    [KIND_SIDE_BY_SIDE] = {"side-by-side", OWN_KERNEL | OTHER_KERNEL,
                           "streams=2; steps=kernel@0 other@1", .planned = true, .judged = true,
                           .tries_cures = true, .needs_own_work = true},
    {0},
};
ONE_ROW_EACH(kinds, KIND_COUNT);

KeySet keys_taken(KindId id, bool has_file) {
    const Kind *kind = &kinds[id];
    if (kind->needs_own_work || !(kind->keys & KEY(FILE)))
        return kind->keys;
    if (has_file)
        return kind->keys & ~(KEY(KERNEL) | KEY(LENGTH) | KEY(ARGUMENT_BYTES) |
                              (kind->chunked ? KEY(BYTES) : 0));
    return kind->keys & ~(OWN_CODE | KEY(ITEMS) | (kind->keys & KEY(KERNEL) ? 0 : SHAPE_KEYS));
}

KeySet idle_keys(const Point *point) {
    KeySet idle = ~keys_taken((KindId)point->kind, *point->own.file);
    bool times_a_call = !(idle & KEY(CALL));
    if (times_a_call && !call_takes_bytes((Call)point->call))
        idle |= KEY(BYTES);
    if (times_a_call && !call_takes_host_memory((Call)point->call))
        idle |= KEY(HOST_MEMORY);
    if (point->control != CONTROL_BATCHED && point->control != CONTROL_UNROLLED)
        idle |= KEY(EVERY);
    if (!launch_of(point)->threads)
        idle |= KEY(THREADS);
    if (launch_of(point)->one_stream || launch_of(point)->fused)
        idle |= STREAM_CONTROL_KEYS;
    if (!point->dependent_launch)
        idle |= KEY(LEAD);
    return idle;
}
