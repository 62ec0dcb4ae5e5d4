// The figures of kind = loop.
#pragma once

#include "experiment/figures/figures.h"

enum {
    LOOP_PASS_WORK,
    LOOP_PASS_OVERHEAD,
    LOOP_WASTED,    // those that found the list empty
    LOOP_COPY_WAIT, // the part of a copy call before the kernels ended
    LOOP_COPY_MOVE, // the rest of it
    LOOP_FIGURES,
};
