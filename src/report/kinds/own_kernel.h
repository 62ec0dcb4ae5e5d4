// What the two kinds that run the user's kernels both say.
#pragma once

#include "report/document/document.h"
#include "results/sweep.h"

// Whether many streams gave the output that one gives, and how the kernels were timed.
void tell_of_output(Document *out, const Sweep *sweep);
