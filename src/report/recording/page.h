// The part of the page that is particular to a recording: its findings, a pass, and where time
// goes.
#pragma once

#include "results/sweep.h"

void put_recording(FILE *out, const Sweep *sweep);
// pass_picture.c: one pass as it ran, above the same pass with the first fix.
void put_pass(FILE *out, const Sweep *sweep);
