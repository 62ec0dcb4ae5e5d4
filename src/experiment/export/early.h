// With dependent launch, the plan marks each kernel that may start early. An export has loops, so
// it needs those marks as a condition on the worker `w` and on `pass`, such as "pass >= 1".
#pragma once

#include "experiment/export/subject.h"

// Free it.
char *early_condition(const Subject *subject, const Step *step);
