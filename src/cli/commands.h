// The commands, one file each. src/main.c has their table.
#pragma once

#include "cli/arguments.h"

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
