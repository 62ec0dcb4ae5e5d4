// kind = blocking: one call, timed on an idle device and behind kernels of two lengths.
#pragma once

#include "base/error.h"
#include "config/point.h"
#include "measure/protocol.h"

bool blocking_round(const Point *point, Round *round, Error *error);
