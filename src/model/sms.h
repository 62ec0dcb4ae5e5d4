// The SMs: where kernels' blocks go, and how they slow each other down.
#pragma once

#include "model/profile.h"
#include "plan/layout.h"

// The caller fills in the first part, and keeps it until it has ended.
typedef struct {
    KernelId kernel;
    int64_t blocks;
    Footprint footprint;
    double length; // of one block alone
    bool waiting;  // a dependent kernel's blocks take their room, but go no further than its lead
    double lead;
    int priority;
    bool apart;     // it runs in the partition that one stream has to itself
    OpTimes *times; // gets the start and the blocks' mean time

    int64_t unplaced, unfinished;
    int64_t needs[SM_RESOURCE_COUNT];
    int blocks_per_sm;
    int64_t shared_set_aside;
    double load; // a block's share of its SM, or of the memory's bandwidth
} Grid;

typedef struct Sms Sms;

typedef struct {
    void (*placed)(void *context, const Grid *grid); // its last block has its room
    void (*ended)(void *context, const Grid *grid);
    void *context;
} GridEvents;

Sms *sms_new(const Profile *profile, const Plan *plan, GridEvents events);
void sms_free(Sms *sms);

void sms_submit(Sms *sms, Grid *grid, double now);
// It waits no longer.
void sms_release(Sms *sms, Grid *grid, double now);

// When the next blocks end, or INFINITY. sms_advance() must come to that time before any later one.
double sms_next_time(const Sms *sms);
void sms_advance(Sms *sms, double now);
