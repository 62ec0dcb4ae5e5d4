// Builds every kernel that a config names, and holds it against its arguments. This needs no GPU.
#pragma once

#include "experiment/config/config.h"

bool programs_are_sound(const Config *config, const char *capability, Error *error);
