// Starting CUDA on one device, and its facts.
#pragma once

#include "experiment/config/point.h"
#include "plan/device.h"

void device_start_driver(void);
// Creates the context. It loads no kernel, and leaves the timer's step unknown.
bool device_open(int index, WaitPolicy wait, Device *device, Error *error);
