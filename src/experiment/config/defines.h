// The macros that a config sets for the user's kernel: "TILE=16 FAST".
#pragma once

#include "base/error.h"

// As lines of source, so that no macro ever reaches a command line. NULL if the text is not macros.
// Free the lines.
char *define_lines(const char *text, Error *error);
