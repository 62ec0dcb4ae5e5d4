// An experiment on a terminal.
#pragma once

#include "results/sweep.h"

void print_sweep(FILE *out, const Sweep *sweep);
