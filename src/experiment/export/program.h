// Writes a point as a CUDA program that stands alone. What is the same for every point is in the
// templates of kernels/export. This folder chooses their parts, and writes the loops and the calls.
#pragma once

#include <stdio.h>

#include "experiment/config/point.h"

// The point must pass can_be_exported() and point_is_sound().
void program_print(FILE *out, const Point *point);
