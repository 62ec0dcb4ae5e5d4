#include "experiment/measure/measurer.h"

#include "base/alloc.h"
#include "experiment/config/section.h"
#include "experiment/measure/lasting_effects.h"
#include "experiment/measure/sampler.h"

typedef struct {
    Executor executor;
    Lab lab;
    int pending;  // the largest class that the child may have met
    int features; // and the lasting features
} Gpu;

// Points with the same lasting effects are sampled together, from the mildest to the worst.
static bool gpu_run(Executor *executor, const Batch *batch, Error *error) {
    Gpu *gpu = (Gpu *)executor;
    int *alike = NEW(int, batch->count);
    bool ok = true;
    for (int group = 0; ok && group < FEATURE_SETS * PENDING_CLASSES; group++) {
        int features = group / PENDING_CLASSES;
        int pending = group % PENDING_CLASSES;
        int count = 0;
        for (int i = 0; i < batch->count; i++)
            if (pending_class(&batch->points[i]) == pending &&
                lasting_features(&batch->points[i]) == features)
                alike[count++] = i;
        if (count == 0)
            continue;
        if (gpu->pending > pending || (gpu->features & ~features))
            child_stop(&gpu->lab.child);
        gpu->pending = pending;
        gpu->features = features;
        ok = sample_together(&gpu->lab, batch, alike, count, error);
    }
    free(alike);
    return ok;
}

static void gpu_close(Executor *executor) {
    Lab *lab = &((Gpu *)executor)->lab;
    child_stop(&lab->child);
    free(lab->calibrations.at);
    free(lab->core.readings);
    free(executor);
}

Executor *gpu_open(int device, const Point *first, Error *error) {
    Gpu *gpu = NEW(Gpu, 1);
    *gpu = (Gpu){.executor = {.source = SOURCE_MEASURED, .run = gpu_run, .close = gpu_close},
                 .lab = {.child.device = device, .core.limit = INFINITY}};
    Reply reply;
    child_ask(&gpu->lab.child, &(Request){ASK_DEVICE, device, .point = *first}, &reply, NULL);
    if (reply.status != STATUS_OK) {
        error_set(error, "no usable GPU: %.900s", reply.error.text);
        gpu_close(&gpu->executor);
        return NULL;
    }
    gpu->executor.device = reply.device;
    return &gpu->executor;
}

bool gpu_trace_costs(int device, Device *facts, TraceCosts *costs, Error *error) {
    Child child = {.device = device};
    Reply reply = {0};
    child_ask(&child, &(Request){ASK_TRACING_COST, device, .point = default_point(KIND_LATENCY)},
              &reply, NULL);
    child_stop(&child);
    if (reply.device.sms == 0)
        return FAIL(error, "%s", reply.error.text);
    if (reply.status != STATUS_OK)
        tell("warning: cannot measure what tracing costs: %s", reply.error.text);
    *facts = reply.device;
    *costs = reply.status == STATUS_OK ? reply.trace_costs : unknown_trace_costs();
    return true;
}
