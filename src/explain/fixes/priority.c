// priority: a stream of small kernels no longer waits for every block of another stream's large
// one. A high priority wins an SM only when a running block ends, so the large kernel must come in
// many waves of short blocks.
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/fixes/fix.h"
#include "plan/fit.h"

// A stream's kernels.
typedef struct {
    double
        waves;   // the most of blocks that any needs to cross the device; NAN if a shape is unknown
    int held_up; // those that were seen to wait while the device was busy
} Lane;

static Lane *lanes_of(const Edit *edit) {
    const Plan *plan = &edit->plan;
    const Device *device = &edit->profile->device;
    Lane *lanes = NEW(Lane, plan->stream_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        if (op->action != DO_KERNEL || op_communicates(plan, op))
            continue;
        const Task *task = &plan->tasks[op->task];
        Lane *lane = &lanes[op->stream];
        double waves = (double)task->work.grid / device->sms /
                       MAX(1, blocks_that_fit(device, footprint_of_task(task)));
        if (task->work.grid == UNKNOWN_GRID)
            lane->waves = NAN;
        else if (waves > lane->waves)
            lane->waves = waves;
        lane->held_up += op->held_up;
    }
    return lanes;
}

// A stream that has a high priority already gains nothing from this advice.
static bool can_be_raised(const Stream *stream, const Lane *lane) {
    return lane->waves <= 1 && lane->held_up >= FEWEST_REPEATS && stream->kind != STREAM_DEFAULT &&
           stream->priority >= 0;
}

static void raise_small_kernels(Edit *edit) {
    Plan *plan = &edit->plan;
    if (plan->stream_count <= 2)
        return;
    Lane *lanes = lanes_of(edit);
    int *bulk = list_of_none(plan->context_count); // the stream with the most waves
    for (int i = 0; i < plan->stream_count; i++) {
        int *own = &bulk[plan->streams[i].context];
        if (lanes[i].waves >= FEWEST_WAVES && (*own == NONE || lanes[i].waves > lanes[*own].waves))
            *own = i;
    }
    bool *raised = NEW(bool, plan->stream_count);
    for (int i = 0; i < plan->stream_count; i++) {
        Stream *stream = &plan->streams[i];
        int large = bulk[stream->context];
        raised[i] = large != NONE && can_be_raised(stream, &lanes[i]) &&
                    plan->streams[large].priority > INT_MIN;
        if (raised[i])
            stream->priority = MIN(0, plan->streams[large].priority) - 1;
    }
    for (int i = 0; i < plan->op_count; i++)
        if (raised[plan->ops[i].stream] && plan->ops[i].held_up && !op_is_in_graph(&plan->ops[i]))
            blame(edit, i);
    free(lanes);
    free(bulk);
    free(raised);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d small kernels find the SMs full of another stream's blocks, and hold up what "
             "follows them",
             edit->count);
}

const Fix priority_fix = {.name = "priority",
                          .forms = {
                              {.name = "priority",
                               .change = raise_small_kernels,
                               .limit = LIMIT_SM_RESOURCES,
                               .trust = TRUST_SURE,
                               .title = "Give the small kernels a high priority"},
                          }};
