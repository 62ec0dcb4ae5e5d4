// The figures of a recorded program, for one GPU. Its wall time is that of the window that was
// analysed.
#pragma once

#include "experiment/figures/figures.h"
#include "recording/figures.h"

extern const OwnColumn trace_columns[];
