// Sentences on a terminal.
#pragma once

#include <stdio.h>

#include "base/error.h"

// Wraps at spaces, indents every line, and ends the last.
PRINTF_LIKE(3) void say(FILE *out, int indent, const char *format, ...);
