#include "experiment/measure/core_watch.h"

#include "base/alloc.h"
#include "core_probe.h"

// Sorting after every round would take longer than the round.
#define GROWTH 1.1

bool core_watch_add(CoreWatch *watch, const Round *round) {
    double old_limit = watch->limit;
    for (int i = 0; i < round->count && !isnan(round->readings[i].probe); i++)
        PUSH(watch->readings, watch->count, round->readings[i].probe);
    if (watch->count > GROWTH * watch->judged_count) {
        sort_values(watch->readings, watch->count);
        watch->limit = busy_limit(watch->readings, watch->count);
        watch->judged_count = watch->count;
    }
    return watch->limit != old_limit;
}
