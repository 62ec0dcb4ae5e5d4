#include "config/kinds.h"

#include <stdio.h>

#include "config/calls.h"

#define KEY(name) KEY_BIT(KEY_##name)
#define COMMON (KEY(KIND) | STARTUP_KEYS | SAMPLING_KEYS)
#define SHAPE (KEY(GRID) | KEY(BLOCK) | KEY(SHARED))
#define COPIES (KEY(BYTES) | KEY(HOST_MEMORY))
#define STREAMS (KEY(STREAMS) | KEY(STREAM_KIND) | KEY(ORDER))
#define LAUNCHES (KEY(STEPS) | KEY(LAUNCH) | KEY(THREADS))

const Kind kinds[KIND_COUNT] = {
    [KIND_FANOUT] = {COMMON | SHAPE | COPIES | STREAMS | LAUNCHES | KEY(KERNEL) | KEY(LENGTH) |
                         KEY(RESULT) | KEY(START),
                     .planned = true, .judged = true},
    [KIND_LATENCY] = {COMMON | KEY(ARGUMENT_BYTES), .defaults = "min_rounds=6; precision=10%"},
    [KIND_BLOCKING] = {COMMON | COPIES | KEY(CALL) | KEY(LENGTH) | KEY(STREAM_KIND),
                       .defaults = "length=2ms; min_rounds=6; precision=20%"},
    [KIND_CPU_OVERLAP] = {COMMON | SHAPE | COPIES | KEY(STEPS) | KEY(KERNEL) | KEY(LENGTH) |
                              KEY(CPU_TIME) | KEY(STREAM_KIND),
                          "streams=1; steps=kernel cpu, kernel sync cpu", .planned = true,
                          .judged = true},
    [KIND_PIPELINE] =
        {COMMON | COPIES | STREAMS | KEY(CHUNKS) | KEY(LENGTH),
         "steps=h2d kernel d2h; streams=4; bytes=256MiB; length=4ms; min_rounds=6; precision=5%",
         .planned = true},
    [KIND_LOOP] = {.keys = COMMON | KEY(CONTROL) | KEY(ITEMS) | KEY(EVERY) | KEY(PASSES)},
    [KIND_OWN_KERNEL] = {COMMON | SHAPE | COPIES | STREAMS | LAUNCHES | KEY(FILE) | KEY(FUNCTION) |
                             KEY(ARGUMENTS),
                         .planned = true, .judged = true},
    [KIND_TRACE] = {.keys = KEY(KIND)},
};

KeySet idle_keys(const Point *point) {
    KeySet idle = ~kinds[point->kind].keys;
    if (point->kind == KIND_BLOCKING && !call_takes_bytes((Call)point->call))
        idle |= KEY(BYTES);
    if (point->kind == KIND_BLOCKING && !call_takes_host_memory((Call)point->call))
        idle |= KEY(HOST_MEMORY);
    if (point->control != CONTROL_BATCHED && point->control != CONTROL_UNROLLED)
        idle |= KEY(EVERY);
    if (point->launch != LAUNCH_THREADS)
        idle |= KEY(THREADS);
    return idle;
}
