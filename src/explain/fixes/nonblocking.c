// nonblocking: work leaves the legacy default stream, where it waits for every blocking stream and
// they all wait for it.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

// A context's blocking streams, since its default stream last had work.
typedef struct {
    int last; // their latest work, or NONE
    bool several;
    int moved_to; // the stream that takes the default stream's work, or NONE
    bool moving;  // the default stream's latest work went there
} Since;

// Work that follows several streams' is probably meant to join them, and stays. Other work may need
// what came just before it, and goes on waiting for that, unless it only writes.
static void move_work(Edit *edit, int index, Since *since) {
    Plan *plan = &edit->plan;
    Op *op = &plan->ops[index];
    since->moving = since->last == NONE ? since->moving : !since->several;
    if (since->moving) {
        since->moved_to =
            since->moved_to == NONE ? add_stream_beside(plan, op->stream) : since->moved_to;
        op->stream = since->moved_to;
        if (since->last != NONE && op->action != DO_H2D && op->action != DO_MEMSET)
            plan_add_dependency(plan, index, since->last);
        blame(edit, index);
    }
    since->last = NONE;
    since->several = false;
}

static void leave_default_stream(Edit *edit) {
    const Plan *plan = &edit->plan;
    Since *contexts = NEW(Since, plan->context_count);
    for (int i = 0; i < plan->context_count; i++)
        contexts[i] = (Since){NONE, .moved_to = NONE};
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        Stream stream = *stream_of(plan, op);
        Since *since = &contexts[stream.context];
        if (stream.kind == STREAM_DEFAULT && op_is_queued(op) && !op->node && !op->captured) {
            move_work(edit, i, since);
        } else if (stream.kind == STREAM_DEFAULT && since->moving && op->action == DO_SYNC) {
            op->stream = since->moved_to;
        } else if (stream.kind == STREAM_BLOCKING && action_is_work(op->action)) {
            since->several |= since->last != NONE && plan->ops[since->last].stream != op->stream;
            since->last = i;
        }
    }
    free(contexts);
    SET_TEXT(edit->evidence,
             "%d operation%s in the legacy default stream wait%s for every other stream, and "
             "hold%s them all up",
             edit->count, plural(edit->count), edit->count == 1 ? "s" : "",
             edit->count == 1 ? "s" : "");
}

const Fix nonblocking_fix = {
    .name = "nonblocking",
    .forms = {
        {.name = "nonblocking",
         .change = leave_default_stream,
         .limit = LIMIT_DEFAULT_STREAM,
         .trust = TRUST_ASKED,
         .title = "Keep out of the default stream",
         .condition =
             "the other streams do not rely on the default stream to keep their work in order",
         .check = "Look at which streams read what that work writes."},
    }};
