// What each kind of experiment makes of the keys.
#pragma once

#include "config/keys.h"

typedef struct {
    KeySet keys;
    const char *defaults; // those of its own, as "key=value; key=value"
    bool planned;         // a plan expresses it, so it has timelines
    bool judged;          // its timelines get a verdict
} Kind;

extern const Kind kinds[KIND_COUNT];

// The keys that make no difference to this point.
KeySet idle_keys(const Point *point);
