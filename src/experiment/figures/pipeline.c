#include "experiment/figures/pipeline.h"

#include "base/alloc.h"

const OwnColumn pipeline_columns[] = {
    [PIPELINE_WHOLE_KERNEL] = {.name = "whole_kernel_us"},
    [PIPELINE_COPIES] = {.name = "copies_us"},
    [PIPELINE_BOUND] = {.name = "bound_us"},
    {0},
};
ONE_ROW_EACH(pipeline_columns, PIPELINE_FIGURES);
_Static_assert((int)PIPELINE_FIGURES <= MOST_OWN_FIGURES, "too many figures");
