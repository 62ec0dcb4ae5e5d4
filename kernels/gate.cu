// Holds its stream until the host opens the gate. The time limit means that it cannot hang.
#include "stamp.cuh"

static __global__ void streamlab_wait_at_gate(Gate *gate, unsigned long long limit_ns) {
    unsigned long long deadline = timer_ns() + limit_ns;
    gate->state = GATE_WAITING;
    while (!gate->open) {
        if (timer_ns() > deadline) {
            gate->state = GATE_TIMED_OUT;
            return;
        }
    }
}

const void *const gate_kernel = (const void *)streamlab_wait_at_gate;
