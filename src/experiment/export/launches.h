// An export's kernels: how each step launches its own, and how they are prepared and calibrated.
#pragma once

#include "experiment/export/code.h"
#include "experiment/export/subject.h"
#include "experiment/export/template.h"

// Sets a flag for each kernel that is used, by its name, and the code that prepares them.
void describe_kernels(Variables *variables, const Subject *subject);

// `w` and `stream` are expressions.
void put_launch(Code *code, const Subject *subject, const Step *step, const char *w,
                const char *stream);
