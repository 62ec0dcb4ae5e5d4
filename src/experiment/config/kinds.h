// The kinds of experiment, a row for each: the keys that it takes, and how it is run. How it is
// reported is in src/report/kinds, and its own figures are in src/experiment/figures.
#pragma once

#include "experiment/config/keys.h"

typedef struct {
    const char *name;
    KeySet keys;
    const char *defaults; // those of its own, as "key=value; key=value"
    KeySet shown;         // the keys that its table has even when they are not swept
    bool planned;         // a plan expresses it, so it has timelines
    bool judged;          // its timelines get a verdict
    bool tries_cures;     // and each verdict is run again with its fixes
    bool times_events;    // it also reports what timing events around the work say
    bool chunked;         // its workers are chunks of one buffer, which share its streams
    bool own_kernel;      // its kernel is the user's, which only CUPTI can time
    bool fresh_process;   // each round needs a new one
} Kind;

extern const Kind kinds[];

// The keys that a user cannot change for this point, or that would make no difference to it.
KeySet idle_keys(const Point *point);

static inline bool point_has_partition(const Point *point) {
    return point->sms && !(idle_keys(point) & KEY_BIT(KEY_SMS));
}
