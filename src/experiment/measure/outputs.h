// What the user's kernels left in their buffers, over some samples.
#pragma once

#include "base/text.h"
#include "experiment/figures/figures.h"

typedef struct {
    uint64_t digest; // of the first sample's
    int count;
    bool vary;
} Outputs;

static inline void outputs_add(Outputs *all, Outputs more) {
    if (all->count == 0)
        all->digest = more.digest;
    all->vary |= more.vary || (more.count > 0 && more.digest != all->digest);
    all->count += more.count;
}

// Many streams can be held to one stream's output only if that repeats.
static inline OutputCheck outputs_compare(Outputs on_one, Outputs on_many) {
    if (on_one.count < 2 || on_many.count == 0)
        return (OutputCheck)NONE;
    if (on_one.vary)
        return OUTPUT_VARIES;
    return on_many.vary || on_many.digest != on_one.digest ? OUTPUT_DIFFERS : OUTPUT_SAME;
}
