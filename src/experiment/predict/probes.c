#include "experiment/predict/probes.h"

#include "base/alloc.h"
#include "experiment/config/config.h"
#include "plan/fit.h"

// Sampled for a fixed time, in turns, so that every cost sees the same moods of the host.
#define COMMON "connections=8; launch_blocking=0; precision=0.001%%; min_rounds=2; "
#define ONCE "min_rounds=1; max_time=0; connections=8; launch_blocking=0; "

static const char *const settings[PROBE_COUNT] = {
    [PROBE_BLOCKING] = "streams=48; length=20us",
    [PROBE_NONBLOCKING] = "streams=48; length=20us; stream_kind=nonblocking",
    [PROBE_MANY_STREAMS] = "streams=256; length=20us",
    [PROBE_PENDING] = "streams=128; length=2ms; stream_kind=nonblocking",
    [PROBE_PENDING_BLOCKING] = "streams=128; length=2ms",
    [PROBE_CALLS] = "streams=24; length=20us; steps=h2d memset event kernel query d2h malloc",
    [PROBE_SYNC] = "streams=48; length=0; steps=sync kernel",
    [PROBE_MAP] = "streams=24; order=breadth; steps=malloc free; bytes=2MiB",
    [PROBE_MAP_LARGE] = "streams=24; order=breadth; steps=malloc free; bytes=34MiB",
    [PROBE_GRAPH_ONE] = "streams=1; length=20us; launch=graph",
    [PROBE_GRAPH] = "streams=64; length=20us; launch=graph; stream_kind=nonblocking",
    [PROBE_GRAPH_COPIES] =
        "streams=32; length=20us; launch=graph; steps=h2d kernel d2h; stream_kind=nonblocking",
    [PROBE_THREADS] = "streams=48; length=20us; launch=threads; threads=4",
    [PROBE_SERIAL] = "streams=16; length=30us; launch=serial",
    [PROBE_GATED] = "streams=100; length=100us; launch=gated",
    [PROBE_GATED_EVENTS] = "streams=64; length=100us; launch=gated; steps=event kernel",
    [PROBE_GATED_COPIES] = "streams=100; launch=gated; steps=d2h; bytes=8B",
    [PROBE_EMPTY] = "streams=1; length=0",
    [PROBE_BLOCKS] = "streams=1; length=0; grid=200000",
    [PROBE_NOTICE] = "streams=8; length=100us; steps=kernel sync",
    [PROBE_HANDOVER] = "streams=16; length=33us; launch=serial; steps=kernel d2h; bytes=8B",
    [PROBE_BARRIER] = "streams=8; length=30us; steps=kernel kernel@default",
    [PROBE_DEPTH] = "streams=1400; length=60us; launch=serial",
    [PROBE_GRAPH_CHAIN] = "streams=1; repeat=32; length=20us; launch=graph",
    [PROBE_DEPENDENT] = "streams=1; repeat=32; length=20us; dependent_launch=1",
    [PROBE_HOST_FUNCTIONS] = "streams=1; repeat=8; length=100us; steps=kernel hostfn",
    [PROBE_HOST_FUNCTION_TURNS] = "streams=8; length=200us; steps=kernel hostfn",
    [PROBE_POOL] = "streams=1; repeat=24; length=20us; steps=malloc_async kernel free_async",
    [PROBE_POOL_STREAMS] = "streams=48; length=20us; steps=malloc_async kernel",
    [PROBE_UP] = "streams=1; steps=h2d; bytes=16MiB",
    [PROBE_DOWN] = "streams=1; steps=d2h; bytes=16MiB",
    [PROBE_CROSSING] = "streams=2; steps=h2d@0 d2h@1; bytes=16MiB",
    [PROBE_MEMSET] = "streams=1; steps=memset; bytes=512MiB",
    [PROBE_PAGEABLE_DOWN_CACHED] = "streams=4; steps=d2h; bytes=512KiB; host_memory=pageable",
    [PROBE_PAGEABLE_DOWN] = "streams=8; steps=d2h; bytes=4MiB; host_memory=pageable",
    [PROBE_WAKE] = "streams=8; length=100us; steps=kernel sync; wait=block",
};

// One full wave of blocks.
static Point load_probe(int index, const Device *device) {
    Point point = point_with(ONCE "streams=1; length=200us; kernel=%s; block=%d",
                             kernel_names[index / BLOCK_SIZES], WARP << index % BLOCK_SIZES);
    point.work.grid = (int64_t)device->sms * blocks_that_fit(device, footprint_of(&point.work));
    return point;
}

static Point point_of(ProbeId id, const Device *device) {
    if (settings[id])
        return point_with(COMMON "max_time=120ms; kernel=spin; %s", settings[id]);
    if (id >= PROBE_LOADS)
        return load_probe((int)id - PROBE_LOADS, device);
    if (id >= PROBE_POLL)
        return point_with(COMMON "max_time=15ms; kernel=spin; streams=1; length=%dus",
                          4 + id - PROBE_POLL);
    return point_with(COMMON
                      "max_time=60ms; steps=h2d; host_memory=pageable; bytes=1MiB; streams=%d",
                      2 << (id - PROBE_PAGEABLE_UP));
}

static bool keep(void *context, int index, const Outcome *outcome, Error *error) {
    Probe *probe = (Probe *)context + index;
    // A device that lacks these controls needs no figures for them.
    if (outcome->status == STATUS_SKIPPED &&
        (index == PROBE_DEPENDENT || index == PROBE_POOL || index == PROBE_POOL_STREAMS))
        return true;
    if (!status_has_figures(outcome->status))
        return FAIL(error, "cannot calibrate: %.900s", outcome->note.text);
    const Timeline *timeline = outcome->timeline;
    probe->figures = outcome->figures;
    probe->timeline.spans = duplicate(timeline->spans, timeline->count, sizeof(Span));
    probe->timeline.count = timeline->count;
    return true;
}

bool probes_run(Executor *executor, Probe *probes, Error *error) {
    Point *points = NEW(Point, PROBE_COUNT);
    for (ProbeId id = 0; id < PROBE_COUNT; id++)
        probes[id].point = points[id] = point_of(id, &executor->device);
    Batch most = {points, PROBE_WAKE, .wall_only = true, .deliver = keep, .context = probes};
    Batch wake = {points + PROBE_WAKE, 1, .wall_only = true, .deliver = keep,
                  .context = probes + PROBE_WAKE};
    bool ok = executor->run(executor, &most, error) && executor->run(executor, &wake, error);
    free(points);
    return ok;
}
