// The changes that can be made to one operation of a recorded plan. A fix, a what-if question and
// the worth of a place on the path are all made of these.
//
// A time that a change makes unknown is set to NAN, and the model then takes it from the profile.
#pragma once

#include "plan/blocking.h"

// The host goes to the call with no framework in between. Its own work remains.
void drop_dispatch(Op *op);
// Gives the time that was taken out.
float drop_own_work(Op *op);
void add_own_work(Op *op, float time);
// All of the gap that was not seen to be dispatch. Gives its time.
float move_host_work(Op *from, Op *to);

// The call is not made. The host's time before it remains.
void drop_call(Op *op);
// The call costs what the profile says, and waits for what the rules say.
void forget_call(Op *op);
// The host does not wait, and any work that the call issues remains.
void drop_wait(Op *op);

void scale_call(Op *op, double factor);
void scale_work(const Plan *plan, Op *op, double factor);

// These give a new operation that takes this time, once another has returned. That may be NONE.
Op wait_for_job(const Op *beside, int job, double time);
Op job_in_thread(const Op *beside, int thread, int after, double time);

// A new non-blocking stream in the same context.
int add_stream_beside(Plan *plan, int stream);

// A plan that gains operations lists each of them, old or new, in the order of issue.
typedef struct {
    Plan *plan;
    int *order;
    int count;
} Rewrite;

void rewrite_keep(Rewrite *rewrite, int op);
// Gives its index, which holds until the rewrite ends. The plan's operations may move in memory.
int rewrite_add(Rewrite *rewrite, Op op);
void rewrite_end(Rewrite *rewrite);
