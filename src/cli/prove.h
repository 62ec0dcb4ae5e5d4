// --prove: runs a traced program again, in turns with and without each fix that is only a variable.
#pragma once

#include "explain/explanation.h"
#include "recording/tracer/launcher.h"

// Sets what was measured in the findings and the first GPU's figures. `command` ends with NULL.
bool prove_variables(Launched *launched, char *const *command, Explanation *explanation,
                     Error *error);
