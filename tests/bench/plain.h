// The fanout experiment written by hand in plain CUDA, with none of the harness's code but
// its probe of the core.
#pragma once

#include <stdbool.h>

typedef enum {
    PLAIN_STREAMS,
    PLAIN_SERIAL,
    PLAIN_GATED,
    PLAIN_GRAPH,
    PLAIN_THREADS,
    PLAIN_FUSED,
    PLAIN_LONE, // one kernel, launched and awaited
} PlainMode;

enum { PLAIN_THREAD_COUNT = 4 };

// Medians over a few samples.
typedef struct {
    double wall; // in microseconds
    double probe;
} RoundMedians;

#ifdef __cplusplus
extern "C" {
#endif

// Makes the streams, warms up, and takes the samples. A CUDA error ends the program.
RoundMedians plain_round(PlainMode mode, int streams, long long length_ns, int samples);

#ifdef __cplusplus
}
#endif
