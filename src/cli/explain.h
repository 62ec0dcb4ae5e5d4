// Explaining, for the commands that take a profile or a trace's folder.
#pragma once

#include "cli/arguments.h"

// Writes a new results folder: `out`, or with NULL one under results/. A failure has been told.
ExitStatus explain_into(char *const *inputs, int count, const char *out, const Arguments *arguments,
                        Path *folder);
// The one that was asked for, or else the usual one and a note. A slip must not cost a live run.
WindowChoice possible_window(Recording *recording, WindowChoice asked);
