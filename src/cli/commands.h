// The commands. src/main.c has their table.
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

// explain.c. A failure has been told. This writes a new results folder: --out, or else one under
// results/.
ExitStatus explain_and_store(char *const *inputs, int count, const Arguments *arguments,
                             Path *folder);
// This leaves no folder. Free the results after a failure too.
ExitStatus explain_unstored(char *input, const Arguments *arguments, Results *results);
// The report on a folder that has just been written.
ExitStatus report_explained(FILE *out, const char *folder, const Arguments *arguments);

// prove.c: sets what was measured in the findings and the first GPU's figures. `command` ends with
// NULL.
bool prove_variables(Launched *launched, char *const *command, Explanation *explanation,
                     Error *error);
