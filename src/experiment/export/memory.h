// An export's memory: the buffers for its copies, and what its steps allocate and free.
#pragma once

#include "experiment/export/subject.h"
#include "experiment/export/template.h"

void describe_memory(Variables *variables, const Subject *subject);
