#include "model/shares.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "plan/fit.h"

// A warp for each scheduler can keep an SM busy. Many kernels need more, but a recording cannot
// show which, and to assume so would promise gains from overlap that may not come.
enum { WARPS_TO_FILL_AN_SM = 4 };

static SharedKernel shared_kernel_of(Shares *shares, const Plan *plan, int index) {
    const Device *device = shares->device;
    const Op *op = &plan->ops[index];
    const Task *task = &plan->tasks[op->task];
    const Stream *stream = stream_of(plan, op);
    SharedKernel kernel = {
        .op = index, .context = plan->mps ? 0 : stream->context, .priority = stream->priority};
    // A collective goes at the pace of the link and of the other ranks, whatever runs beside it.
    if (task->communicates)
        return kernel;
    double partition = MIN(1, (double)sms_of(stream, device->sms) / device->sms);
    if (!shares->blocks_per_sm)
        shares->blocks_per_sm = NEW(int, plan->task_count);
    int *fit = &shares->blocks_per_sm[op->task];
    if (*fit == 0)
        *fit = MAX(1, blocks_that_fit(device, footprint_of_task(task)));
    double blocks = (double)MAX(1, task->work.grid);
    double busy = MIN(1, (double)howmany(task->work.block, WARP) / WARPS_TO_FILL_AN_SM);
    kernel.block = 1.0 / *fit / device->sms;
    kernel.room = MIN(partition, blocks * kernel.block);
    kernel.demand = MIN(partition, blocks * busy / device->sms);
    return kernel;
}

// Room goes to one context's kernels in turn, and none passes a kernel that is still short of it.
// Returns the end of that context's kernels.
static SharedKernel *deal_room(const Shares *shares, SharedKernel *first) {
    SharedKernel *end = first;
    double room = 1;
    double demand = 0;
    for (; end < shares->at + shares->count && end->context == first->context; end++) {
        if (end->room == 0) {
            end->rate = 1;
            continue;
        }
        bool fits =
            room >= end->block * (1 - 1e-9) && end - first < shares->device->resident_kernels;
        end->rate = !fits ? 0 : room >= end->room ? 1 : room / end->room;
        room = !fits ? 0 : shares->endless_room ? 1 : room - end->room;
        demand += end->rate * end->demand;
    }
    for (SharedKernel *kernel = first; kernel < end && demand > 1 && !shares->endless_throughput;
         kernel++)
        kernel->rate /= kernel->room > 0 ? demand : 1;
    return end;
}

// Contexts take turns at the whole device.
static void set_rates(Shares *shares) {
    int contexts = 0;
    for (SharedKernel *first = shares->at; shares->count > 0 && first < shares->at + shares->count;
         contexts++)
        first = deal_room(shares, first);
    for (int i = 0; contexts > 1 && i < shares->count; i++)
        shares->at[i].rate /= contexts;
}

static void advance(Shares *shares, double now) {
    for (int i = 0; i < shares->count; i++)
        shares->at[i].left -= shares->at[i].rate * (now - shares->now);
    shares->now = now;
}

static bool goes_before(const SharedKernel *a, const SharedKernel *b) {
    return a->context != b->context ? a->context < b->context : a->priority < b->priority;
}

void shares_add(Shares *shares, const Plan *plan, int op, double alone, double now) {
    advance(shares, now);
    SharedKernel kernel = shared_kernel_of(shares, plan, op);
    kernel.left = alone;
    if (shares->count == shares->most)
        PUSH(shares->at, shares->most, kernel);
    int place = shares->count++;
    for (; place > 0 && goes_before(&kernel, &shares->at[place - 1]); place--)
        shares->at[place] = shares->at[place - 1];
    shares->at[place] = kernel;
    set_rates(shares);
}

SharedKernel shares_remove(Shares *shares, int place, double now) {
    advance(shares, now);
    SharedKernel kernel = shares->at[place];
    shares->count--;
    for (; place < shares->count; place++)
        shares->at[place] = shares->at[place + 1];
    set_rates(shares);
    return kernel;
}

int shares_next_end(const Shares *shares, double *time) {
    int first = NONE;
    *time = INFINITY;
    for (int i = 0; i < shares->count; i++) {
        const SharedKernel *kernel = &shares->at[i];
        double end =
            kernel->rate > 0 ? shares->now + MAX(0, kernel->left) / kernel->rate : INFINITY;
        if (end < *time) {
            *time = end;
            first = i;
        }
    }
    return first;
}

void shares_free(Shares *shares) {
    free(shares->at);
    free(shares->blocks_per_sm);
}
