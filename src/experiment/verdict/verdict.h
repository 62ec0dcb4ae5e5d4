// What holds a timeline back, from its spans and the device's limits alone.
#pragma once

#include "experiment/verdict/path.h"

// Where the worker `watched` answers late, the cause of that is the verdict. It may be NONE.
Verdict judge(const Timeline *timeline, const Device *device, int watched);
