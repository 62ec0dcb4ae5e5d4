// A recording's folder from an earlier release is brought up to date as it is read. Nothing else
// knows how it differs.
#pragma once

#include "results/results.h"

// Its files have been read. It keeps its own figures, and so has no account.
bool bring_up_to_date(const char *folder, Explanation *explanation, Meta *meta, Error *error);
// The first release kept only a timeline, which then serves. Free the recording after a failure
// too.
bool stored_recording(const char *folder, const Meta *meta, Recording *recording, Error *error);
