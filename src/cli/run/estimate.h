// How long a sweep will take, so that nobody starts an hour's run unawares.
#pragma once

#include "experiment/config/config.h"
#include "experiment/executor/executor.h"

// "about 3 min (predicted)", for a sweep that is long enough to mention; or else empty.
Label long_sweep_time(const Config *config, Source source);
