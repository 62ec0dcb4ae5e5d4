#include "measure/measurer.h"

#include "base/alloc.h"
#include "config/section.h"
#include "measure/pending_streams.h"
#include "measure/sampler.h"

typedef struct {
    Executor executor;
    Child child;
    int pending; // the largest class that the child may have met
} Gpu;

// Some of a batch's points.
typedef struct {
    const Batch *whole;
    int *indexes;
} Portion;

static bool deliver_portion(void *context, int index, const Outcome *outcome, Error *error) {
    const Portion *portion = context;
    return portion->whole->deliver(portion->whole->context, portion->indexes[index], outcome,
                                   error);
}

static bool gpu_run(Executor *executor, const Batch *batch, Error *error) {
    Gpu *gpu = (Gpu *)executor;
    Point *points = NEW(Point, batch->count);
    Portion portion = {batch, NEW(int, batch->count)};
    bool ok = true;
    for (int pending = 0; ok && pending < PENDING_CLASSES; pending++) {
        Batch alike = {points, 0, batch->wall_only, deliver_portion, &portion};
        for (int i = 0; i < batch->count; i++)
            if (pending_class(&batch->points[i]) == pending) {
                portion.indexes[alike.count] = i;
                points[alike.count++] = batch->points[i];
            }
        if (alike.count == 0)
            continue;
        if (gpu->pending > pending)
            child_stop(&gpu->child);
        gpu->pending = pending;
        ok = sample_together(&gpu->child, &alike, error);
    }
    free(points);
    free(portion.indexes);
    return ok;
}

static void gpu_close(Executor *executor) {
    child_stop(&((Gpu *)executor)->child);
    free(executor);
}

Executor *gpu_open(int device, const Point *first, Error *error) {
    Gpu *gpu = NEW(Gpu, 1);
    *gpu = (Gpu){.executor = {.source = SOURCE_MEASURED, .run = gpu_run, .close = gpu_close},
                 .child.device = device};
    Reply reply;
    Timeline none;
    child_ask(&gpu->child, &(Request){ASK_DEVICE, device, .point = *first}, &reply, &none);
    timeline_free(&none);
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
    Timeline none;
    child_ask(&child, &(Request){ASK_TRACING_COST, device, .point = default_point(KIND_LATENCY)},
              &reply, &none);
    child_stop(&child);
    timeline_free(&none);
    if (reply.device.sms == 0)
        return FAIL(error, "%s", reply.error.text);
    if (reply.status != STATUS_OK)
        tell("warning: cannot measure what tracing costs: %s", reply.error.text);
    *facts = reply.device;
    *costs = reply.status == STATUS_OK ? reply.trace_costs : unknown_trace_costs();
    return true;
}
