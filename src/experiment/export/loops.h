// The loops that take an export's workers through their steps, in the order of the plan.
#pragma once

#include "experiment/export/subject.h"
#include "experiment/export/template.h"

void describe_loops(Variables *variables, const Subject *subject);

// Heads for open_block(). Each is empty where there is nothing to repeat or to test.
const char *pass_loop(const Subject *subject);
Label worker_test(const Subject *subject, const Step *step);
