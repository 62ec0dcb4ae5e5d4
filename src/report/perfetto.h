// A timeline as trace JSON, for ui.perfetto.dev.
#pragma once

#include "explain/picture/picture.h"
#include "plan/timeline.h"

// `marks` may be NULL.
bool perfetto_write(const Timeline *timeline, const Picture *marks, const char *device_name,
                    Path path, Error *error);
