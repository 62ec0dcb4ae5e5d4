// Which calls hold the host, and until when. The model, the verdict and the fixes all ask here.
#pragma once

#include "base/units.h"
#include "plan/device.h"
#include "plan/plan.h"

#define LARGEST_INLINE_UPLOAD (24 * KIB) // these travel in the command itself

// For an asynchronous call, while launches do not block.
HostWait host_wait_of(Action action, HostMemory memory, int64_t bytes);
// With all that a plan knows.
HostWait op_host_wait(const Plan *plan, const Op *op);

static inline bool op_blocks(const Plan *plan, const Op *op) {
    return op_host_wait(plan, op) != WAITS_FOR_NOTHING;
}

static inline bool op_is_inline_upload(const Plan *plan, const Op *op) {
    return op->action == DO_H2D && work_of(plan, op)->bytes <= LARGEST_INLINE_UPLOAD;
}

// The engine that the operation's work takes its turn on, or NONE. A pageable download needs none,
// as it goes at the host's pace.
static inline int op_engine(const Plan *plan, const Op *op, const Device *device) {
    bool needs_none =
        op_is_inline_upload(plan, op) || (op->action == DO_D2H && op_is_pageable_copy(plan, op));
    return needs_none ? NONE : engine_of(device, op->action);
}

// Whether it is a call that does nothing but wait.
static inline bool action_only_waits(Action action) {
    return actions[action].waits != WAITS_FOR_NOTHING && !actions[action].sets_up;
}
