// kind = loop: a worklist that the device empties, under one of several controls.
#pragma once

#include "experiment/config/point.h"
#include "experiment/measure/protocol.h"
#include "plan/device.h"

bool loop_round(const Point *point, const Device *device, Round *round, Error *error);
