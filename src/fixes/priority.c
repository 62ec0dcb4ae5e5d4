// priority: a stream of small kernels no longer waits for every block of another stream's large
// one. A high priority wins an SM only when a running block ends, so the large kernel must come in
// many waves of short blocks.
#include <sys/param.h>

#include "base/alloc.h"
#include "fixes/fix.h"
#include "plan/fit.h"

enum { FEWEST_WAVES = 4 };

// By stream: the most waves of blocks that any of its kernels needs to cross the device.
static double *waves_of_streams(const Edit *edit) {
    const Plan *plan = &edit->plan;
    const Device *device = &edit->profile->device;
    double *waves = NEW(double, plan->stream_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL && !op_communicates(plan, op)) {
            const Task *task = &plan->tasks[op->task];
            waves[op->stream] = fmax(waves[op->stream],
                                     (double)task->work.grid / device->sms /
                                         MAX(1, blocks_that_fit(device, footprint_of_task(task))));
        }
    return waves;
}

static void raise_small_kernels(Edit *edit) {
    Plan *plan = &edit->plan;
    if (plan->stream_count <= 2)
        return;
    double *waves = waves_of_streams(edit);
    int *bulk = list_of_none(plan->context_count); // the stream with the most waves
    for (int i = 0; i < plan->stream_count; i++) {
        int *own = &bulk[plan->streams[i].context];
        *own = waves[i] >= FEWEST_WAVES && (*own == NONE || waves[i] > waves[*own]) ? i : *own;
    }
    bool *raised = NEW(bool, plan->stream_count);
    for (int i = 0; i < plan->stream_count; i++) {
        Stream *stream = &plan->streams[i];
        int large = bulk[stream->context];
        raised[i] = large != NONE && waves[i] > 0 && waves[i] <= 1 &&
                    stream->kind != STREAM_DEFAULT &&
                    stream->priority >= plan->streams[large].priority &&
                    plan->streams[large].priority > INT_MIN;
        stream->priority = raised[i] ? plan->streams[large].priority - 1 : stream->priority;
    }
    for (int i = 0; i < plan->op_count; i++)
        if (raised[plan->ops[i].stream] && plan->ops[i].action == DO_KERNEL &&
            !op_is_in_graph(&plan->ops[i]))
            blame(edit, i);
    free(waves);
    free(bulk);
    free(raised);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d small kernels find the SMs full of another stream's blocks, and hold up what "
             "follows them",
             edit->count);
}

const Fix priority_fix = {
    .forms =
        {{raise_small_kernels, LIMIT_SM_RESOURCES, DETAIL_NONE,
          "Give the small kernels a high priority",
          "Create their stream with cudaStreamCreateWithPriority, and the greatest priority that "
          "cudaDeviceGetStreamPriorityRange gives.",
          .advice_in =
              {[PYTORCH] = "Create their stream with torch.cuda.Stream(priority=-1).",
               [CUPY] =
                   "Create their stream with cupy.cuda.Stream(non_blocking=True, priority=-1).",
               [JAX] = ""}}},
};
