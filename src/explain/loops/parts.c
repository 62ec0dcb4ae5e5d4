#include "explain/loops/parts.h"

#include "base/alloc.h"

enum { MOST_PROCESSES = UINT16_MAX + 1 };

static int root_of(const int *joined, int gpu) {
    while (joined[gpu] != gpu)
        gpu = joined[gpu];
    return gpu;
}

// The GPUs that one process uses are joined.
Parts parts_of(const Trace *trace) {
    const Plan *plan = &trace->plan;
    Parts parts = {.of_process = list_of_none(MOST_PROCESSES)};
    int *joined = list_of_none(MOST_GPUS);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        const Stream *stream = stream_of(plan, op);
        if (!action_is_work(op->action))
            continue;
        int *first_gpu = &parts.of_process[stream->process];
        if (*first_gpu == NONE)
            *first_gpu = stream->device;
        if (joined[stream->device] == NONE) {
            joined[stream->device] = stream->device;
            parts.gpu_count++;
        }
        joined[root_of(joined, stream->device)] = root_of(joined, *first_gpu);
    }
    for (int gpu = 0; gpu < MOST_GPUS; gpu++)
        parts.of_gpu[gpu] = joined[gpu] == gpu ? parts.count++ : NONE;
    for (int gpu = 0; gpu < MOST_GPUS; gpu++)
        parts.of_gpu[gpu] = joined[gpu] == NONE ? NONE : parts.of_gpu[root_of(joined, gpu)];
    for (int process = 0; process < MOST_PROCESSES; process++)
        if (parts.of_process[process] != NONE)
            parts.of_process[process] = parts.of_gpu[parts.of_process[process]];
    free(joined);
    return parts;
}

Trace take_part(const Trace *trace, const Parts *parts, int part) {
    const Plan *plan = &trace->plan;
    int *kept = NEW(int, plan->op_count);
    int count = 0;
    for (int i = 0; i < plan->op_count; i++)
        if (parts->of_process[stream_of(plan, &plan->ops[i])->process] == part)
            kept[count++] = i;
    Trace taken = trace_part(trace, kept, count);
    free(kept);
    return taken;
}
