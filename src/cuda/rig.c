#include "cuda/rig.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cuda/own.h"
#include "cuda/pool.h"
#include "plan/fit.h"

#define GATE_ALIGNMENT ((size_t)256)

static bool copies_with(const Plan *plan, HostMemory memory) {
    for (const Step *step = plan->steps.at; step < plan->steps.at + plan->steps.count; step++)
        if (action_is_copy(step->action) && step->work.host_memory == memory)
            return true;
    return false;
}

bool rig_fits_host(const Plan *plan, Error *error) {
    int64_t on_host =
        buffer_bytes(plan) * (copies_with(plan, HOST_PINNED) + copies_with(plan, HOST_PAGEABLE));
    int64_t allowed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
    return on_host <= allowed ||
           FAIL(error, "the streams' buffers need %s, over the limit of half the host's memory, %s",
                about_size(on_host).text, about_size(allowed).text);
}

static bool reserve_buffers(Rig *rig, Error *error) {
    size_t total = rig->offsets[rig->plan->worker_count];
    bool ok = pool_reserve(&device_buffers, total, error);
    rig->on_device = device_buffers.bytes;
    for (HostMemory memory = HOST_PINNED; ok && memory <= HOST_PAGEABLE; memory++) {
        ok = !copies_with(rig->plan, memory) || pool_reserve(&host_buffers[memory], total, error);
        rig->on_host[memory] = host_buffers[memory].bytes;
    }
    return ok && (!plan_has_own_kernel(rig->plan) || own_reserve(rig->plan->worker_count, error));
}

// On each side, the records and then the results. The host's side starts with the gate.
static bool reserve_records(Rig *rig, Error *error) {
    static Pool on_device = {.memory = MEMORY_DEVICE};
    static Pool on_host = {.memory = MEMORY_PINNED};
    const Plan *plan = rig->plan;
    size_t gate_size = roundup(sizeof(Gate), GATE_ALIGNMENT);
    size_t size =
        (size_t)plan->record_count * sizeof(KernelRecord) + (size_t)plan_result_bytes(plan);
    if (!pool_reserve(&on_device, size, error) || !pool_reserve(&on_host, gate_size + size, error))
        return false;
    rig->gate = on_host.bytes;
    rig->records = (KernelRecord *)((char *)on_host.bytes + gate_size);
    rig->results = (uint32_t *)(rig->records + plan->record_count);
    rig->arguments.records = on_device.bytes;
    rig->arguments.results = plan->point.result == RESULT_MAPPED
                                 ? rig->results
                                 : (uint32_t *)(rig->arguments.records + plan->record_count);
    return true;
}

static bool create_streams(Rig *rig, Error *error) {
    const Plan *plan = rig->plan;
    bool nonblocking = plan_stream_kind(plan, 0) == STREAM_NONBLOCKING;
    bool ok = true;
    for (int stream = 0; ok && stream <= plan->join_stream; stream++)
        ok = CUDA(cudaStreamCreateWithFlags(
            &rig->streams[stream], nonblocking ? cudaStreamNonBlocking : cudaStreamDefault));
    return ok;
}

static bool create_events(Rig *rig, Error *error) {
    const Plan *plan = rig->plan;
    bool ok = CUDA(cudaEventCreate(&rig->start_event)) && CUDA(cudaEventCreate(&rig->stop_event));
    for (const Op *op = plan->ops; ok && op < plan->ops + plan->op_count; op++)
        if (op->action == DO_EVENT || op->action == DO_RECORD)
            ok = CUDA(cudaEventCreateWithFlags(&rig->events[op->slot],
                                               op->action == DO_EVENT ? cudaEventDefault
                                                                      : cudaEventDisableTiming));
    return ok;
}

bool rig_open(Rig *rig, const Plan *plan, const Solos *solos, const Device *device, Error *error) {
    *rig = (Rig){
        .plan = plan,
        .solos = solos,
        .streams = NEW(cudaStream_t, plan->join_stream + 1),
        .events = NEW(cudaEvent_t, plan->event_count),
        .allocations = NEW(void *, plan->allocation_count),
        .offsets = buffer_offsets(plan),
        .calls = NEW(CallTime, plan->op_count),
    };
    bool ok = reserve_buffers(rig, error) && reserve_records(rig, error);
    for (int i = 0; ok && i < plan->steps.count; i++)
        if (plan->steps.at[i].action == DO_KERNEL)
            ok = kernel_prepare(&plan->steps.at[i].work, device, &rig->arguments, error);
    return ok && create_streams(rig, error) && create_events(rig, error);
}

static bool destroy_event(cudaEvent_t event, Error *error) {
    return !event || CUDA(cudaEventDestroy(event));
}

// A failure here ends the process, so what it leaves behind does not matter.
bool rig_close(Rig *rig, Error *error) {
    bool ok = (!rig->graph || CUDA(cudaGraphExecDestroy(rig->graph))) &&
              destroy_event(rig->start_event, error) && destroy_event(rig->stop_event, error);
    for (int i = 0; ok && i < rig->plan->event_count; i++)
        ok = destroy_event(rig->events[i], error);
    for (int i = 0; ok && i <= rig->plan->join_stream && rig->streams[i]; i++)
        ok = CUDA(cudaStreamDestroy(rig->streams[i]));
    free(rig->streams);
    free(rig->events);
    free(rig->allocations);
    free(rig->offsets);
    free(rig->calls);
    return ok;
}
