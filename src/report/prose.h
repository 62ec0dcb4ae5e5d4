// Prose is a paragraph to a line. Its indent, 0, 2 or 4, says what it belongs to, and each format
// lays it out in its own way.
#pragma once

#include <stdio.h>

#include "results/sweep.h"

PRINTF_LIKE(3) void say(FILE *out, int indent, const char *format, ...);

// A line that starts with this is a command to copy, so no format wraps it. Text from strangers
// cannot start so, as it has been made printable.
#define COMMAND_MARK '\t'

// "measured on NVIDIA H200".
Description provenance(const Meta *meta);
// What an experiment comes to, or with `sweep->one_point` that point. Free it.
char *conclusion_of(const Sweep *sweep);
