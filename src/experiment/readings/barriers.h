// What the legacy default stream makes each span of a timeline wait for. A stored timeline has only
// its streams' and events' links, so these edges are worked out again, by the rules in
// plan/order.c.
#pragma once

#include "plan/timeline.h"

typedef struct {
    int *first;   // by span: where its edges start in `earlier`, up to the next span's
    int *earlier; // spans
} Barriers;

Barriers barriers_of(const Timeline *timeline);
void barriers_free(Barriers *barriers);

// Of the spans that the barrier makes this one wait for, the last to end; or NONE.
int barrier_holder(const Barriers *barriers, const Timeline *timeline, int span);
