// A traced folder of the first release holds only a timeline, with no graph dependencies, host
// functions or targets of waits. This makes a recording of what it does hold.
#pragma once

#include "plan/timeline.h"
#include "recording/recording.h"

Recording recording_of_timeline(const Timeline *timeline);
