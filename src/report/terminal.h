// An experiment on a terminal.
#pragma once

#include "results/study.h"

void print_study(FILE *out, const Study *study);
// Wraps each line of prose at spaces, keeping its indent.
void print_wrapped(FILE *out, const char *prose);
