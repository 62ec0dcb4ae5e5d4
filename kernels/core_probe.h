// Launches are slower while the core's other hardware thread is at work, which in a virtual machine
// may be someone else's. That thread takes up to half of the slots in which instructions are
// issued. So a run of no-ops slows down, and a chain of multiplies, each waiting for the last, does
// not. A sample is judged by such a probe before and after it, and never by its own time.
#include <math.h>
#include <time.h>

// The core matters to work whose issuing takes this much of its time.
#define ISSUING_SHARE 0.1

static inline double probe_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static inline double time_multiplies(void) {
    double start = probe_clock_ns();
    for (unsigned long i = 0, product = 3; i < 600; i++) {
        product *= product;
        __asm__ volatile("" : "+r"(product));
    }
    return probe_clock_ns() - start;
}

// The no-ops' time over the multiplies', so that the CPU's clock does not matter. It is never
// inlined, since a loop's speed depends on where in memory it lies.
__attribute__((noinline, unused)) static double probe_core(void) {
    double before = time_multiplies();
    double start = probe_clock_ns();
    for (int i = 0; i < 300; i++)
        __asm__ volatile(".rept 120\n nop\n .endr");
    double no_ops = probe_clock_ns() - start;
    return no_ops / fmin(before, time_multiplies()); // an interrupt can lengthen either
}

// The reading above which the core was busy, given a run's readings in rising order. A quiet core
// reads the same to about 1%, and a busy one at least 10% more. The floor is the lowest place where
// a hundredth of the readings crowd. Unless they thin out above it, the probe tells nothing, and no
// reading counts as busy.
static inline double busy_limit(const double *sorted, int count) {
    int crowd = 4 + count / 100;
    int first = 0;
    while (first + crowd < count && sorted[first + crowd] > 1.005 * sorted[first])
        first++;
    int on_floor = 0;
    int near_floor = 0;
    for (int i = first; i < count; i++) {
        on_floor += sorted[i] <= 1.02 * sorted[first];
        near_floor += sorted[i] <= 1.08 * sorted[first];
    }
    return on_floor > crowd && 3 * on_floor >= 2 * near_floor ? 1.08 * sorted[first] : INFINITY;
}
