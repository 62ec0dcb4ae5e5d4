// Answers the host's questions about the device's time, and measures the timer's step.
#include "stamp.cuh"

static __device__ unsigned long long next_tick(unsigned long long tick) {
    unsigned long long now = timer_ns();
    while (now == tick)
        now = timer_ns();
    return now;
}

static __global__ void streamlab_tell_time(ClockExchange *exchange, unsigned long long limit_ns) {
    unsigned long long deadline = timer_ns() + limit_ns;
    for (unsigned long long i = 0; i < EXCHANGES; i++) {
        while (exchange->asked <= i)
            if (timer_ns() > deadline)
                return;
        exchange->answers[i] = timer_ns();
    }
    unsigned long long step = limit_ns;
    for (int i = 0; i < 4; i++) {
        unsigned long long tick = next_tick(timer_ns());
        unsigned long long gap = next_tick(tick) - tick;
        step = gap < step ? gap : step;
    }
    exchange->timer_step = step;
}

const void *const clock_kernel = (const void *)streamlab_tell_time;
