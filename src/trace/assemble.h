#pragma once

#include "timeline/timeline.h"
#include "trace/recording.h"

// One device's timeline, starting at `zero` on the host's clock. It uses up the recording's records
// and names.
Timeline assemble_timeline(Recording *recording, int device_number, const Device *device,
                           int64_t zero);
