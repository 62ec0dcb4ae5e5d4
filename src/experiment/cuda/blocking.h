// kind = blocking: one call, timed on an idle device and behind kernels of two lengths.
#pragma once

#include "base/error.h"
#include "experiment/config/point.h"
#include "experiment/measure/protocol.h"

bool blocking_round(const Point *point, Round *round, Error *error);
