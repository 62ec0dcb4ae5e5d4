// Explaining, for the commands that take a profile or a trace's folder.
#pragma once

#include "cli/arguments.h"

// Writes a new results folder: `out`, or with NULL one under results/. A failure has been told.
ExitStatus explain_into(const char *input, const char *out, const Arguments *arguments,
                        Path *folder);
// Whether it is a folder whose results can be read as they are.
bool holds_results(const char *path);
