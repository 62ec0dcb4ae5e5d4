#include "experiment/cuda/spin.h"

#include "base/clock.h"
#include "base/units.h"

#define FIRST_QUERY (50 * MICROSECOND)
#define PATIENCE (20 * SECOND)

Spin spin_begin(cudaStream_t stream) {
    int64_t now = now_ns();
    return (Spin){stream, now, now + FIRST_QUERY, false};
}

bool spin_goes_on(Spin *spin, Error *error) {
    int64_t now = now_ns();
    if (now < spin->next_query)
        return true;
    if (spin->was_idle)
        return FAIL(error, "a kernel ended without writing what the host was waiting for");
    if (now - spin->began > PATIENCE)
        return FAIL(error, "a kernel gave no sign in %s", about_time(ns_to_us(PATIENCE)).text);
    spin->next_query = now + (now - spin->began);
    cudaError_t state = cudaStreamQuery(spin->stream);
    spin->was_idle = state == cudaSuccess;
    return cuda_ok(unless_pending(state), "cudaStreamQuery", error);
}

bool flush_launches(cudaStream_t stream, Error *error) {
    return cuda_ok(unless_pending(cudaStreamQuery(stream)), "cudaStreamQuery", error);
}

bool await_gate(const Gate *gate, cudaStream_t stream, Error *error) {
    bool ok = flush_launches(stream, error);
    for (Spin spin = spin_begin(stream); ok && gate->state == GATE_QUEUED;)
        ok = spin_goes_on(&spin, error);
    return ok;
}
