// An experiment for a forum post.
#pragma once

#include "results/sweep.h"

void print_markdown(FILE *out, const Sweep *sweep);
