// An experiment on a terminal.
#pragma once

#include "results/study.h"

void print_study(FILE *out, const Study *study);
