// One of CUPTI's activity records, as a Record.
#pragma once

#include <cupti.h>
#include <stdbool.h>

#include "recording/record.h"

// False for a record of no use. A kernel and the start of a range have a name.
bool translate(const CUpti_Activity *activity, Record *record, const char **name);
