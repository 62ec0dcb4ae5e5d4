// Gathers the files that a traced program's processes left into one recording.
#pragma once

#include "trace/recording.h"

// Adds to a recording that has no records yet. Free it after a failure too.
bool recording_collect(Recording *recording, const char *folder, Error *error);
