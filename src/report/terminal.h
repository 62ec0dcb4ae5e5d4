// An experiment on a terminal.
#pragma once

#include "results/sweep.h"

void print_sweep(FILE *out, const Sweep *sweep);

// Each line of the prose keeps its indent.
void print_wrapped(FILE *out, const char *prose);
