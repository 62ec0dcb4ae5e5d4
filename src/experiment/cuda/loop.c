// kind = loop: a worklist that the device empties, under one of several controls.
#include "experiment/cuda/round.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/config/kinds.h"
#include "experiment/cuda/clocks.h"
#include "experiment/cuda/control.h"
#include "experiment/cuda/pool.h"
#include "experiment/figures/own_figures.h"
#include "experiment/measure/answer.h"
#include "experiment/measure/protocol.h"

enum { WARM_UP_PASSES = 3 };

// One run of the loop, and what it left.
typedef struct {
    uint32_t passes;
    uint32_t seed;
    double wall;
    LoopState state;
} Lap;

static bool reserve_list(Loop *loop, const Point *point, Error *error) {
    static Pool on_device = {.memory = MEMORY_DEVICE};
    static Pool mapped = {.memory = MEMORY_PINNED};
    size_t most_passes = (size_t)(MAX(point->passes, WARM_UP_PASSES) + loop->every);
    size_t size =
        sizeof(LoopState) + 2 * sizeof(WorkItem) * loop->items + most_passes * sizeof(int64_t);
    if (!pool_reserve(&on_device, size, error) || !pool_reserve(&mapped, sizeof(int64_t), error))
        return false;
    Worklist *list = &loop->list;
    list->items = on_device.bytes;
    list->kept = list->items + loop->items;
    list->state = (LoopState *)(list->kept + loop->items);
    list->pass_ends = (unsigned long long *)(list->state + 1);
    list->flag = loop->control == CONTROL_MAPPED ? mapped.bytes : NULL;
    return true;
}

static bool fill_list(const Loop *loop, const Lap *lap, Error *error) {
    WorkItem *items = NEW(WorkItem, loop->items);
    for (uint32_t i = 0; i < loop->items; i++)
        items[i] = first_item(i, loop->items, lap->passes, lap->seed);
    LoopState state = {.count = loop->items};
    bool ok = CUDA(cudaMemcpy(loop->list.items, items, loop->items * sizeof *items,
                              cudaMemcpyHostToDevice)) &&
              CUDA(cudaMemcpy(loop->list.state, &state, sizeof state, cudaMemcpyHostToDevice)) &&
              CUDA(cudaDeviceSynchronize());
    free(items);
    return ok;
}

static bool take_lap(Loop *loop, uint32_t passes, Lap *lap, Error *error) {
    static uint32_t seed;
    *lap = (Lap){.passes = passes, .seed = ++seed};
    if (!fill_list(loop, lap, error))
        return false;
    int64_t started = now_ns();
    bool ran = control_run(loop, error);
    lap->wall = ns_to_us(now_ns() - started);
    if (!ran ||
        !CUDA(cudaMemcpy(&lap->state, loop->list.state, sizeof lap->state, cudaMemcpyDeviceToHost)))
        return false;
    uint32_t expected = worklist_answer(loop->items, passes, lap->seed);
    return (lap->state.answer == expected && lap->state.passes == passes) ||
           FAIL(error, "the loop gave %08x after %u pass%s, and the CPU %08x after %u",
                lap->state.answer, lap->state.passes, lap->state.passes == 1 ? "" : "es", expected,
                passes);
}

// A copy waits until the last kernel before it has ended. The rest of the call moves the bytes.
static bool split_copies(const Loop *loop, ClockPair before, Round *round, Error *error) {
    ClockPair after;
    int64_t *ends = NEW(int64_t, loop->copy_count * loop->every);
    bool ok = clocks_compare(NULL, &after, error) &&
              CUDA(cudaMemcpy(ends, loop->list.pass_ends,
                              (size_t)loop->copy_count * loop->every * sizeof *ends,
                              cudaMemcpyDeviceToHost));
    int64_t total = 0;
    int64_t waiting = 0;
    for (int i = 0; ok && i < loop->copy_count; i++) {
        CallTime copy = loop->copies[i];
        int64_t kernels_ended = clocks_to_host(before, after, ends[(i + 1) * loop->every - 1]);
        total += copy.end - copy.start;
        waiting += MAX(0, MIN(kernels_ended, copy.end) - copy.start);
    }
    free(ends);
    round->own.of[LOOP_COPY_WAIT] = ns_to_us(waiting) / loop->copy_count;
    round->own.of[LOOP_COPY_MOVE] = ns_to_us(total - waiting) / loop->copy_count;
    return ok;
}

static bool measure(Loop *loop, uint32_t passes, Round *round, Error *error) {
    Lap lap;
    ClockPair before;
    if (!clocks_recall(NULL, &before, error) || !take_lap(loop, WARM_UP_PASSES, &lap, error) ||
        !take_lap(loop, passes, &lap, error))
        return false;
    double work = ns_to_us((int64_t)lap.state.work_ns);
    round_add_wall(round, lap.wall);
    round->own.of[LOOP_PASS_WORK] = work / passes;
    round->own.of[LOOP_PASS_OVERHEAD] = (lap.wall - work) / passes;
    round->own.of[LOOP_WASTED] = lap.state.wasted_passes;
    return loop->copy_count == 0 || split_copies(loop, before, round, error);
}

bool loop_round(const Point *point, const Device *device, Round *round, Error *error) {
    Loop loop = {.control = (Control)point->control,
                 .every = idle_keys(point) & KEY_BIT(KEY_EVERY) ? 1 : (int)point->every,
                 .items = (uint32_t)point->items};
    bool ok = reserve_list(&loop, point, error);
    int64_t started = now_ns();
    ok = ok && control_open(&loop, device, error);
    round->build = loop.graph ? ns_to_us(now_ns() - started) : NAN;
    ok = ok && measure(&loop, (uint32_t)point->passes, round, error);
    Error later;
    return control_close(&loop, ok ? error : &later) && ok;
}
