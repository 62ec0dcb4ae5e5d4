// A timeline as trace JSON, for ui.perfetto.dev.
#pragma once

#include "timeline/timeline.h"

bool perfetto_write(const Timeline *timeline, const char *device_name, Path path, Error *error);
