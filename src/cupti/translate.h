// One of CUPTI's activity records, as a Record.
#pragma once

#include <cupti.h>
#include <stdbool.h>

#include "cupti/record.h"

// False for a record of no use. A call's `name` is its callback's number, which the caller looks
// up.
bool translate(const CUpti_Activity *activity, Record *record, const char **name);
