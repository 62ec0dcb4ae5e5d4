// Each thing that held an experiment back: its evidence, and its cures as they were tried.
#pragma once

#include "results/sweep.h"

void print_findings(FILE *out, const Sweep *sweep);

// One point's verdict, in full.
void print_finding(FILE *out, const Sweep *sweep, const Row *row);

// The points that have no figures, by reason.
void print_missing(FILE *out, const Sweep *sweep);
