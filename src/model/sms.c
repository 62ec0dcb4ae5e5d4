#include "model/sms.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "model/sharing.h"

#define TOGETHER_US 0.02 // blocks that end this close are taken at once
// An urgent kernel gets its chance whenever a block ends, so then many more are.
enum { WAVES_KEPT_APART = 8, WAVES_KEPT_APART_FOR_PRIORITIES = 512 };

// What sets a block's pace.
typedef enum { BY_TIMER, BY_SM, BY_MEMORY, BOUND_COUNT } Bound;

// Blocks of one grid that came to an SM together.
typedef struct {
    Grid *grid;
    int count;
    int64_t waves; // each block stands for this many, one after another
    double start;
    double finish; // on its pace's clock
} Cohort;

typedef struct {
    Cohort *cohorts;
    int cohort_count;
    int64_t left[SM_RESOURCE_COUNT];
    int blocks;
    int arriving; // during a placement
    Pace pace;
    double first_finish[BOUND_COUNT];
} Sm;

// Some of the SMs, and the grids that wait for them.
typedef struct {
    Sm *at;
    int count;
    Grid **line; // by priority, and then in order of submission; only the first gets room
    int first, end;
} Partition;

struct Sms {
    const Profile *profile;
    Sm *at;
    int count;
    Partition partitions[2]; // by Grid.apart
    int waves_kept_apart;
    int resident;
    Pace timer, memory;
    double memory_load;
    double next_time;
    GridEvents events;
};

static Bound bound_of(const Grid *grid) {
    return grid->kernel == KERNEL_SPIN     ? BY_TIMER
           : grid->kernel == KERNEL_MEMORY ? BY_MEMORY
                                           : BY_SM;
}

static const Pace *pace_of(const Sms *sms, const Sm *sm, Bound bound) {
    return bound == BY_SM ? &sm->pace : bound == BY_MEMORY ? &sms->memory : &sms->timer;
}

static void reconsider(Sm *sm, double now) {
    double own = 0;
    double loads[KERNEL_COUNT] = {0};
    int64_t arithmetic_warps = 0;
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        sm->first_finish[bound] = INFINITY;
    for (const Cohort *cohort = sm->cohorts; cohort < sm->cohorts + sm->cohort_count; cohort++) {
        const Grid *grid = cohort->grid;
        if (grid->waiting)
            continue;
        int64_t warps = grid->kernel == KERNEL_COMPUTE ? grid->needs[SM_THREADS] / WARP : 0;
        sm->first_finish[bound_of(grid)] = MIN(sm->first_finish[bound_of(grid)], cohort->finish);
        loads[grid->kernel] += grid->load * cohort->count;
        arithmetic_warps += warps * cohort->count;
        if (bound_of(grid) == BY_SM)
            own = MAX(own, warps ? on_busiest_scheduler(grid->load, warps) : grid->load);
    }
    pace_set(&sm->pace, now, own,
             loads[KERNEL_SHARED] + on_busiest_scheduler(loads[KERNEL_COMPUTE], arithmetic_warps));
}

static void take_room(Sm *sm, const Grid *grid, int blocks) {
    for (SmResource resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        sm->left[resource] -= grid->needs[resource] * blocks;
    sm->blocks += blocks;
}

static bool has_room(const Sm *sm, const Grid *grid) {
    bool room = true;
    for (SmResource resource = 0; room && resource < SM_RESOURCE_COUNT; resource++)
        room = sm->left[resource] >= grid->needs[resource];
    return room || sm->blocks == 0;
}

// One more block for each of the emptiest SMs that have room. Returns whether any had.
static bool deal_blocks(const Partition *part, Grid *grid, int64_t waves) {
    int fewest = INT_MAX;
    for (const Sm *sm = part->at; sm < part->at + part->count; sm++)
        if (sm->blocks < fewest && has_room(sm, grid))
            fewest = sm->blocks;
    for (Sm *sm = part->at; fewest < INT_MAX && sm < part->at + part->count && grid->unplaced > 0;
         sm++) {
        if (sm->blocks != fewest || !has_room(sm, grid))
            continue;
        if (sm->blocks == 0)
            sm->left[SM_SHARED] = grid->shared_set_aside;
        take_room(sm, grid, 1);
        sm->arriving++;
        grid->unplaced -= waves;
    }
    return fewest < INT_MAX;
}

// The room that a grid's blocks give up goes to its own next blocks, so while it has many waves
// left they are taken several at a time.
static void place(Sms *sms, Grid *grid, double now) {
    int64_t before = grid->unplaced;
    const Partition *part = &sms->partitions[grid->apart];
    int64_t waves =
        grid->waiting ? 1
                      : MAX(1, before / grid->blocks_per_sm / part->count / sms->waves_kept_apart);
    while (grid->unplaced > 0 && deal_blocks(part, grid, waves)) {
    }
    if (before == grid->blocks && grid->unplaced < before) {
        grid->times->start = now;
        sms->resident++;
    }
    for (Sm *sm = sms->at; grid->unplaced < before && sm < sms->at + sms->count; sm++) {
        if (sm->arriving == 0)
            continue;
        double finish =
            pace_reading(pace_of(sms, sm, bound_of(grid)), now) + grid->length * (double)waves;
        sm->cohorts[sm->cohort_count++] =
            (Cohort){grid, sm->arriving, waves, now, grid->waiting ? INFINITY : finish};
        sms->memory_load +=
            bound_of(grid) == BY_MEMORY && !grid->waiting ? grid->load * sm->arriving : 0;
        sm->arriving = 0;
        reconsider(sm, now);
    }
}

static double next_time_on(const Sms *sms, const Sm *sm) {
    double next = sm->first_finish[BY_TIMER];
    next = MIN(next, pace_reaches(&sm->pace, sm->first_finish[BY_SM]));
    return MIN(next, pace_reaches(&sms->memory, sm->first_finish[BY_MEMORY]));
}

static void fill(Sms *sms, double now) {
    for (Partition *part = sms->partitions; part < sms->partitions + COUNT_OF(sms->partitions);
         part++)
        for (; part->first < part->end; part->first++) {
            Grid *grid = part->line[part->first];
            if (grid->unplaced < grid->blocks ||
                sms->resident < sms->profile->device.resident_kernels)
                place(sms, grid, now);
            if (grid->unplaced > 0)
                break;
            sms->events.placed(sms->events.context, grid);
        }
    pace_set(&sms->memory, now, 0, fmax(0, sms->memory_load));
    sms->next_time = INFINITY;
    for (const Sm *sm = sms->at; sm < sms->at + sms->count; sm++) {
        double next = next_time_on(sms, sm);
        sms->next_time = MIN(sms->next_time, next);
    }
}

static void retire(Sms *sms, Sm *sm, const Cohort *cohort, double now) {
    Grid *grid = cohort->grid;
    take_room(sm, grid, -cohort->count);
    sms->memory_load -= bound_of(grid) == BY_MEMORY ? grid->load * cohort->count : 0;
    grid->times->block_time += (now - cohort->start) * cohort->count / (double)grid->blocks;
    grid->unfinished -= cohort->count * cohort->waves;
    if (grid->unfinished > 0)
        return;
    sms->resident--;
    sms->events.ended(sms->events.context, grid);
}

void sms_advance(Sms *sms, double now) {
    for (Sm *sm = sms->at; sm < sms->at + sms->count; sm++) {
        if (next_time_on(sms, sm) > now + TOGETHER_US)
            continue;
        for (Cohort *cohort = sm->cohorts + sm->cohort_count; cohort-- > sm->cohorts;)
            if (pace_reaches(pace_of(sms, sm, bound_of(cohort->grid)), cohort->finish) <=
                now + TOGETHER_US) {
                retire(sms, sm, cohort, now);
                *cohort = sm->cohorts[--sm->cohort_count];
            }
        reconsider(sm, now);
    }
    fill(sms, now);
}

// Between the measured block sizes, on a straight line.
static double load_of(const double *loads, int64_t warps) {
    int size = 0;
    while (size < BLOCK_SIZES - 2 && warps > 2 << size)
        size++;
    double beyond = fmin(1, (double)warps / (1 << size) - 1);
    return loads[size] + (loads[size + 1] - loads[size]) * beyond;
}

void sms_submit(Sms *sms, Grid *grid, double now) {
    const Device *device = &sms->profile->device;
    grid->unplaced = grid->unfinished = grid->blocks;
    for (SmResource resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        grid->needs[resource] = block_need(device, grid->footprint, resource);
    grid->blocks_per_sm = blocks_that_fit(device, grid->footprint);
    grid->shared_set_aside = shared_set_aside(device, grid->footprint);
    grid->load = load_of(sms->profile->loads[grid->kernel], grid->needs[SM_THREADS] / WARP);
    Partition *part = &sms->partitions[grid->apart];
    int place = part->end++;
    for (; place > part->first && part->line[place - 1]->priority > grid->priority; place--)
        part->line[place] = part->line[place - 1];
    part->line[place] = grid;
    if (place == part->first)
        fill(sms, now);
}

// As on the GPU, its times leave out the wait.
void sms_release(Sms *sms, Grid *grid, double now) {
    grid->waiting = false;
    if (grid->unplaced == grid->blocks)
        return;
    grid->times->start = fmax(grid->times->start, now - grid->lead);
    for (Sm *sm = sms->at; sm < sms->at + sms->count; sm++)
        for (Cohort *cohort = sm->cohorts; cohort < sm->cohorts + sm->cohort_count; cohort++) {
            if (cohort->grid != grid)
                continue;
            cohort->start = fmax(cohort->start, now - grid->lead);
            cohort->finish = pace_reading(pace_of(sms, sm, bound_of(grid)), now) +
                             fmax(0, grid->length - (now - cohort->start));
            sms->memory_load += bound_of(grid) == BY_MEMORY ? grid->load * cohort->count : 0;
            reconsider(sm, now);
        }
    fill(sms, now);
}

double sms_next_time(const Sms *sms) {
    return sms->next_time;
}

Sms *sms_new(const Profile *profile, const Plan *plan, GridEvents events) {
    const Device *device = &profile->device;
    Sms *sms = NEW(Sms, 1);
    *sms = (Sms){profile,
                 NEW(Sm, device->sms),
                 device->sms,
                 .waves_kept_apart =
                     plan_has_priorities(plan) ? WAVES_KEPT_APART_FOR_PRIORITIES : WAVES_KEPT_APART,
                 .timer.slowdown = 1,
                 .memory.slowdown = 1,
                 .next_time = INFINITY,
                 .events = events};
    sms->partitions[false] = (Partition){sms->at + plan->partition, device->sms - plan->partition,
                                         .line = NEW(Grid *, plan->op_count)};
    sms->partitions[true] =
        (Partition){sms->at, plan->partition, .line = NEW(Grid *, plan->op_count)};
    for (Sm *sm = sms->at; sm < sms->at + sms->count; sm++) {
        *sm = (Sm){.cohorts = NEW(Cohort, device->blocks_per_sm), .pace.slowdown = 1};
        for (SmResource resource = 0; resource < SM_RESOURCE_COUNT; resource++)
            sm->left[resource] = sm_supply(device, resource);
        reconsider(sm, 0);
    }
    return sms;
}

void sms_free(Sms *sms) {
    for (int i = 0; i < sms->count; i++)
        free(sms->at[i].cohorts);
    free(sms->at);
    free(sms->partitions[false].line);
    free(sms->partitions[true].line);
    free(sms);
}
