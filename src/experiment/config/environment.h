// Some keys reach CUDA through a variable of the environment.
#pragma once

#include <ctype.h>

#include "experiment/config/keys.h"

// In capitals, as CUDA spells its words.
static inline Description environment_value(const Point *point, KeyId id) {
    Description value = point_value(point, id);
    for (char *letter = value.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return value;
}
