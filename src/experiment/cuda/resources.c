#include "experiment/cuda/resources.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "experiment/cuda/own_buffers.h"
#include "experiment/cuda/pool.h"
#include "experiment/cuda/streams.h"
#include "plan/fit.h"

#define GATE_ALIGNMENT ((size_t)256)

bool resources_fits_host(const Plan *plan, Error *error) {
    int copies = plan_copies_with(plan, HOST_PINNED) + plan_copies_with(plan, HOST_PAGEABLE);
    return host_can_hold(buffer_bytes(plan) * copies, error);
}

static bool reserve_buffers(Resources *resources, Error *error) {
    size_t total = resources->offsets[resources->plan->worker_count];
    bool ok = pool_reserve(&device_buffers, total, error);
    resources->on_device = device_buffers.bytes;
    for (HostMemory memory = HOST_PINNED; ok && memory <= HOST_PAGEABLE; memory++) {
        ok = !plan_copies_with(resources->plan, memory) ||
             pool_reserve(&host_buffers[memory], total, error);
        resources->on_host[memory] = host_buffers[memory].bytes;
    }
    return ok &&
           (!plan_has_own_kernel(resources->plan) || own_buffers_place(resources->plan, error));
}

// On each side, the records and then the results. The host's side starts with the gate.
static bool reserve_records(Resources *resources, Error *error) {
    static Pool on_device = {.memory = MEMORY_DEVICE};
    static Pool on_host = {.memory = MEMORY_PINNED};
    const Plan *plan = resources->plan;
    size_t gate_size = roundup(sizeof(Gate), GATE_ALIGNMENT);
    size_t size =
        (size_t)plan->record_count * sizeof(KernelRecord) + (size_t)plan_result_bytes(plan);
    if (!pool_reserve(&on_device, size, error) || !pool_reserve(&on_host, gate_size + size, error))
        return false;
    resources->gate = on_host.bytes;
    resources->records = (KernelRecord *)((char *)on_host.bytes + gate_size);
    resources->results = (uint32_t *)(resources->records + plan->record_count);
    resources->arguments.records = on_device.bytes;
    resources->arguments.results =
        plan->mapped_results ? resources->results
                             : (uint32_t *)(resources->arguments.records + plan->record_count);
    return true;
}

static bool create_streams(Resources *resources, Error *error) {
    const Plan *plan = resources->plan;
    bool ok = true;
    for (int i = 0; ok && i <= plan->join_stream; i++)
        ok = plan->streams[i].per_thread ||
             stream_create(&plan->streams[i], &resources->streams[i], error);
    return ok;
}

static bool create_events(Resources *resources, Error *error) {
    const Plan *plan = resources->plan;
    bool ok = CUDA(cudaEventCreate(&resources->start_event)) &&
              CUDA(cudaEventCreate(&resources->stop_event));
    for (const Op *op = plan->ops; ok && op < plan->ops + plan->op_count; op++)
        if (op->action == DO_EVENT || op->action == DO_RECORD)
            ok = CUDA(cudaEventCreateWithFlags(&resources->events[op->slot],
                                               op->action == DO_EVENT ? cudaEventDefault
                                                                      : cudaEventDisableTiming));
    return ok;
}

bool resources_open(Resources *resources, const Plan *plan, const AloneTimes *alone_times,
                    const Device *device, Error *error) {
    *resources = (Resources){
        .plan = plan,
        .alone_times = alone_times,
        .streams = NEW(cudaStream_t, plan->join_stream + 1),
        .events = NEW(cudaEvent_t, plan->event_count),
        .allocations = NEW(void *, plan->allocation_count),
        .pool_bytes = (size_t)peak_allocated(plan, true),
        .offsets = buffer_offsets(plan),
        .arguments.dependent_launch = plan->dependent_launch,
        .calls = NEW(CallTime, plan->op_count),
        .host_functions = NEW(HostFunction, plan->op_count),
        .issued = NEW(atomic_bool, plan->op_count),
    };
    bool ok = reserve_buffers(resources, error) && reserve_records(resources, error);
    for (int i = 0; ok && i < plan->task_count; i++)
        if (plan->tasks[i].action == DO_KERNEL)
            ok = kernel_prepare(&plan->tasks[i].work, device, &resources->arguments, error);
    return ok && create_streams(resources, error) && create_events(resources, error);
}

static bool destroy_event(cudaEvent_t event, Error *error) {
    return !event || CUDA(cudaEventDestroy(event));
}

// A failure here ends the process, so what it leaves behind does not matter.
bool resources_close(Resources *resources, Error *error) {
    bool ok = (!resources->graph || CUDA(cudaGraphExecDestroy(resources->graph))) &&
              destroy_event(resources->start_event, error) &&
              destroy_event(resources->stop_event, error);
    for (int i = 0; ok && i < resources->plan->event_count; i++)
        ok = destroy_event(resources->events[i], error);
    for (int i = 0; ok && i <= resources->plan->join_stream; i++)
        ok = !resources->streams[i] || CUDA(cudaStreamDestroy(resources->streams[i]));
    ok = ok && stream_pool_close(&resources->memory_pool, error);
    free(resources->streams);
    free(resources->events);
    free(resources->allocations);
    free(resources->offsets);
    free(resources->calls);
    free(resources->host_functions);
    free(resources->issued);
    return ok;
}