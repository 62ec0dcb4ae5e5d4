// The fanout experiment written by hand in plain CUDA, with none of the harness's code.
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

#ifdef __cplusplus
extern "C" {
#endif

// Makes the streams, warms up, and gives the median wall time of a few samples in microseconds.
// A CUDA error ends the program.
double plain_round(PlainMode mode, int streams, long long length_ns, int samples);

#ifdef __cplusplus
}
#endif
