#pragma once

#include "config/config.h"

// "about 3 min (predicted)", for measuring a sweep that is long enough to mention; or else empty.
Label long_sweep_time(const Config *config);
