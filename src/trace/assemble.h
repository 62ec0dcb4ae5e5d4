#pragma once

#include "timeline/timeline.h"
#include "trace/capture.h"

// One device's timeline, starting at `zero` on the host's clock. It uses up the capture's records
// and names.
Timeline assemble_timeline(Capture *capture, int device_number, const Device *device, int64_t zero);
