// Whether this machine has an NVIDIA GPU at all, working or not. `make run` asks, to choose between
// measuring and predicting.
#pragma once

#include <stdbool.h>

#define PRESENCE_COMMAND "--has-gpu"

bool gpu_is_present(void);
