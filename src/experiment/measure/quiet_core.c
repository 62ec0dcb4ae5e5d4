// A core can stay busy for seconds while others are quiet. kernels/core_probe.h tells which is
// which.
#include "experiment/measure/core_watch.h"

#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core_probe.h"

enum { MOST_MOVES = 16 }; // of about 70 us each

typedef struct {
    unsigned cpu, node;
    double multiplies_ns;
} Core;

static bool describe_this_core(Core *core) {
    core->multiplies_ns = fmin(time_multiplies(), time_multiplies());
    return syscall(SYS_getcpu, &core->cpu, &core->node, NULL) == 0;
}

static bool move_to(unsigned cpu) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    return sched_setaffinity(0, sizeof one, &one) == 0;
}

// Another socket or a slower kind of core would change what a launch costs.
static bool this_core_is_like(const Core *home) {
    Core core;
    return describe_this_core(&core) && core.node == home->node &&
           core.multiplies_ns < 1.25 * home->multiplies_ns;
}

static bool find_core(const Core *home, const cpu_set_t *allowed, double limit) {
    for (unsigned step = 1, moves = 0; step < CPU_SETSIZE && moves < MOST_MOVES; step++) {
        unsigned cpu = (home->cpu + step) % CPU_SETSIZE;
        if (!CPU_ISSET(cpu, allowed))
            continue;
        moves++;
        if (move_to(cpu) && this_core_is_like(home) && probe_core() <= limit)
            return true;
    }
    return false;
}

void move_to_quiet_core(double limit) {
    double reading = probe_core();
    double wanted = isinf(limit) ? 0.9 * reading : limit;
    cpu_set_t allowed;
    Core home;
    if (reading <= wanted || sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        !describe_this_core(&home))
        return;
    if (!find_core(&home, &allowed, wanted))
        move_to(home.cpu);
    sched_setaffinity(0, sizeof allowed, &allowed);
}
