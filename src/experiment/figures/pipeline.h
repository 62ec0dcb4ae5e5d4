// The figures of kind = pipeline: the least time that its work allows.
#pragma once

#include "experiment/figures/figures.h"

enum {
    PIPELINE_WHOLE_KERNEL, // on all the data, with no copies
    PIPELINE_COPIES,       // the two whole copies at once
    PIPELINE_BOUND,        // the longer of those
    PIPELINE_FIGURES,
};
