// The commands, one file each. src/main.c has their table.
#pragma once

#include "cli/arguments.h"
#include "explain/explanation.h"
#include "recording/tracer/launcher.h"

ExitStatus command_run(const Arguments *arguments);
ExitStatus command_predict(const Arguments *arguments);
ExitStatus command_calibrate(const Arguments *arguments);
ExitStatus command_check(const Arguments *arguments);
ExitStatus command_report(const Arguments *arguments);
ExitStatus command_compare(const Arguments *arguments);
ExitStatus command_explain(const Arguments *arguments);
ExitStatus command_export(const Arguments *arguments);
ExitStatus command_keys(const Arguments *arguments);
// Gives the program's own exit status.
ExitStatus command_trace(const Arguments *arguments);

// explain.c: writes a new results folder: `out`, or with NULL one under results/. A failure has
// been told.
ExitStatus explain_into(char *const *inputs, int count, const char *out, const Arguments *arguments,
                        Path *folder);
// The one that was asked for, or else the usual one and a note. A slip must not cost a live run.
WindowChoice possible_window(Recording *recording, WindowChoice asked);

// prove.c: sets what was measured in the findings and the first GPU's figures. `command` ends with
// NULL.
bool prove_variables(Launched *launched, char *const *command, Explanation *explanation,
                     Error *error);
