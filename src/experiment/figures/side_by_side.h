// The figures of kind = side-by-side: what each of the two kernels loses to the other.
#pragma once

#include "experiment/figures/figures.h"
#include "plan/timeline.h"

// For each kernel, as means over its launches.
enum {
    SIDE_ALONE,  // its time with the device to itself
    SIDE_WAITED, // from when its call and its stream let it start, until it did
    SIDE_RAN,    // from its start to its end
    SIDE_FIGURES,
};

// The first kernel's figures, then the other's, and then these.
enum {
    SIDES_OVERLAP = 2 * SIDE_FIGURES, // the time for which both were running
    SIDES_FIGURES,
};

static inline int side_figure(KernelId kernel, int figure) {
    return (kernel == KERNEL_OTHER) * SIDE_FIGURES + figure;
}

OwnFigures side_by_side_figures(const Timeline *timeline);
