// The small experiments that a profile is read from. Each isolates one of the model's mechanisms.
#pragma once

#include "experiment/executor/executor.h"
#include "model/profile.h"

enum { CACHE_PROBES = 5 }; // of 2 MiB in all, doubling
enum { POLL_PROBES = 12 }; // one kernel, each a microsecond longer than the last

typedef enum {
    PROBE_BLOCKING,
    PROBE_NONBLOCKING,
    PROBE_MANY_STREAMS,
    PROBE_PENDING,
    PROBE_PENDING_BLOCKING,
    PROBE_CALLS,
    PROBE_SYNC,
    PROBE_MAP,
    PROBE_MAP_LARGE,
    PROBE_GRAPH_ONE,
    PROBE_GRAPH,
    PROBE_GRAPH_COPIES,
    PROBE_THREADS,
    PROBE_SERIAL,
    PROBE_GATED,
    PROBE_GATED_EVENTS,
    PROBE_GATED_COPIES,
    PROBE_EMPTY,
    PROBE_BLOCKS,
    PROBE_NOTICE,
    PROBE_HANDOVER,
    PROBE_BARRIER,
    PROBE_DEPTH,
    PROBE_GRAPH_CHAIN,
    PROBE_DEPENDENT,
    PROBE_HOST_FUNCTIONS,
    PROBE_HOST_FUNCTION_TURNS,
    PROBE_POOL,
    PROBE_POOL_STREAMS,
    PROBE_UP,
    PROBE_DOWN,
    PROBE_CROSSING,
    PROBE_MEMSET,
    PROBE_PAGEABLE_DOWN_CACHED,
    PROBE_PAGEABLE_DOWN,
    PROBE_PAGEABLE_UP, // one for each cache probe
    PROBE_POLL = PROBE_PAGEABLE_UP + CACHE_PROBES,
    PROBE_LOADS = PROBE_POLL + POLL_PROBES,                // by kernel, then by block size
    PROBE_WAKE = PROBE_LOADS + KERNEL_COUNT * BLOCK_SIZES, // last: it needs its own process
    PROBE_COUNT,
} ProbeId;

typedef struct {
    Point point;
    Figures figures;
    Timeline timeline;
} Probe;

// Fills in PROBE_COUNT zeroed probes. Free their timelines after a failure too.
bool probes_run(Executor *executor, Probe *probes, Error *error);
