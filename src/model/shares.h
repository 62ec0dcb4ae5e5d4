// How recorded kernels share a device. A recording gives a kernel's shape and its whole duration,
// but nothing of its blocks, so sms.c cannot place them one by one. Here each kernel takes a share
// of the SMs' room, and of their throughput, and runs at the rate that those shares allow.
//
// The same arithmetic works backward, from the durations of kernels that ran together to the time
// that each would have taken alone.
#pragma once

#include "plan/device.h"
#include "plan/plan.h"

typedef struct {
    int op;
    int context, priority;
    double room;   // the share of the device's room that it can fill
    double block;  // and that one of its blocks needs
    double demand; // the share of the device's throughput that it uses with all that room
    double left;   // of its time alone; it counts down, and may pass 0
    double rate;   // how fast it counts down now; 0 while it waits
} SharedKernel;

typedef struct {
    const Device *device;
    bool endless_room, endless_throughput; // to ask what those limits cost
    SharedKernel *at;                      // by context, then by priority, then in order of arrival
    int count, most;
    double now;
    int *blocks_per_sm; // by task, once it has been worked out
} Shares;

// Far more than a device runs at once. Each change goes through them all, so any more must wait
// outside.
enum { MOST_SHARED = 512 };

// These first bring every kernel's progress up to `now`.
void shares_add(Shares *shares, const Plan *plan, int op, double alone, double now);
SharedKernel shares_remove(Shares *shares, int place, double now);

// The place of the kernel that will have nothing left first, and when; or NONE and INFINITY.
int shares_next_end(const Shares *shares, double *time);
void shares_free(Shares *shares);
