// An experiment for a forum post.
#pragma once

#include "results/study.h"

void print_markdown(FILE *out, const Study *study);
