// Answers the parent's requests on the GPU.
#include "base/clock.h"
#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/cuda/clocks.h"
#include "experiment/cuda/control.h"
#include "experiment/cuda/device.h"
#include "experiment/cuda/host_code.h"
#include "experiment/cuda/own.h"
#include "experiment/cuda/round.h"
#include "experiment/cuda/streams.h"
#include "experiment/figures/own_figures.h"
#include "experiment/measure/core_watch.h"
#include "plan/fit.h"

static double opening_us; // from the first call to a context; 0 until then

static bool open_once(const Request *request, Device *device, Error *error) {
    if (opening_us > 0)
        return true;
    int64_t started = now_ns();
    bool open =
        device_open(request->device, (WaitPolicy)request->point.startup.wait, device, error);
    opening_us = open ? ns_to_us(now_ns() - started) : 0;
    return open;
}

// The gate is loaded here because a kernel that loads behind it would wait for it.
static bool load_helpers(Device *device, Error *error) {
    ClockPair pair;
    struct cudaFuncAttributes attributes;
    if (device->timer_step_us > 0)
        return true;
    if (!clocks_compare(NULL, &pair, error))
        return false;
    device->timer_step_us = ns_to_us(pair.timer_step);
    return CUDA(cudaFuncGetAttributes(&attributes, gate_kernel));
}

static bool load_kernels(Resources *resources, Error *error) {
    const Plan *plan = resources->plan;
    Alone unused;
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        if (task->action == DO_KERNEL && !is_host_code(&task->work) &&
            !kernel_inspect(&task->work, &unused, error))
            return false;
    return !plan_has_own_kernel(plan) || !has_host_code() ||
           (host_code_warm_up(resources, error) && own_times_drop(error));
}

static Status sample(const Request *request, const Plan *plan, const Device *device, Reply *reply,
                     Timeline *timeline) {
    Error *error = &reply->error;
    if (request->minds_core)
        move_to_quiet_core(request->busy_limit);
    Resources resources;
    bool ok = resources_open(&resources, plan, &request->alone_times, device, error) &&
              (plan->cold || load_kernels(&resources, error));
    resources.spot_check = request->is_checked;
    ok = ok && (request->question == ASK_ROUND
                    ? take_round(&resources, device, &reply->round, timeline, error)
                    : take_event_round(&resources, &reply->round, error));
    bool gate_gave_up = plan->gated && resources.gate && resources.gate->state == GATE_TIMED_OUT;
    Error later;
    if (!resources_close(&resources, ok ? error : &later))
        return STATUS_FAILED;
    return ok ? STATUS_OK : gate_gave_up ? STATUS_SKIPPED : STATUS_FAILED;
}

static bool has_memory_pools(Error *error) {
    int device = 0;
    int supported = 0;
    return CUDA(cudaGetDevice(&device)) &&
           CUDA(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device)) &&
           (supported || FAIL(error, "this device has no stream-ordered memory pool"));
}

static bool has_controls(const Plan *plan, Error *error) {
    return (plan->partition == 0 || partition_prepare(plan->partition, error)) &&
           (!plan->dependent_launch ||
            dependent_launch_is_built(plan->captured_count > 0, error)) &&
           (peak_allocated(plan, true) == 0 || has_memory_pools(error));
}

static Status time_alone(const Point *point, const Plan *plan, const Device *device, Reply *reply) {
    Error *error = &reply->error;
    if (!plan_fits(plan, device, error) || !has_controls(plan, error) ||
        !resources_fits_host(plan, error) ||
        (plan_has_own_kernel(plan) && !own_fits(plan, device, error)))
        return STATUS_SKIPPED;
    if (!measure_alone(point, device, &reply->alone_times, error))
        return STATUS_FAILED;
    return host_code_can_be_queued(plan, &reply->alone_times, error) ? STATUS_OK : STATUS_SKIPPED;
}

static bool load_own_work(const Request *request, const Device *device, Error *error) {
    bool is_lazy = request_is_cold(request) && request->point.startup.loading == LOADING_LAZY;
    return (!kinds[request->point.kind].planned || own_times_start(error)) &&
           own_load(&request->point, device, is_lazy, error);
}

static Status answer_about_point(const Request *request, const Device *device, Reply *reply,
                                 Timeline *timeline) {
    Plan plan = plan_build(&request->point);
    Status status = STATUS_FAILED;
    if (!plan_has_own_kernel(&plan) || load_own_work(request, device, &reply->error))
        status = request->question == ASK_ALONE ? time_alone(&request->point, &plan, device, reply)
                                                : sample(request, &plan, device, reply, timeline);
    plan_free(&plan);
    return status;
}

static bool run_own_round(const Point *point, const Device *device, Round *round, Error *error) {
    *round = empty_round();
    if (point->kind == KIND_BLOCKING)
        return blocking_round(point, round, error);
    if (point->kind == KIND_LOOP)
        return loop_round(point, device, round, error);
    round->own.of[LATENCY_CONTEXT] = opening_us;
    return latency_round(point, round, error);
}

// The kinds that no plan expresses use features that a device or its driver may lack.
static Status answer_with_no_plan(const Request *request, const Device *device, Reply *reply) {
    const Point *point = &request->point;
    if (has_own_work(point) && !load_own_work(request, device, &reply->error))
        return STATUS_FAILED;
    if (!control_is_built((Control)point->control, &reply->error))
        return STATUS_SKIPPED;
    if (run_own_round(point, device, &reply->round, &reply->error))
        return STATUS_OK;
    cudaError_t cause = cudaGetLastError();
    if (cause != cudaErrorNotSupported && cause != cudaErrorCallRequiresNewerDriver)
        return STATUS_FAILED;
    error_prefix(&reply->error, "this GPU or its driver lacks a feature");
    return STATUS_SKIPPED;
}

void backend_answer(const Request *request, Reply *reply, Timeline *timeline) {
    static Device device;
    if (request->question == ASK_DRIVER) {
        device_start_driver();
        return;
    }
    if (!open_once(request, &device, &reply->error) ||
        (!request_is_cold(request) && !load_helpers(&device, &reply->error)))
        reply->status = STATUS_FAILED;
    else if (request->question == ASK_TRACING_COST)
        reply->status =
            measure_trace_costs(&reply->trace_costs, &reply->error) ? STATUS_OK : STATUS_FAILED;
    else if (request->question != ASK_DEVICE)
        reply->status = kinds[request->point.kind].planned
                            ? answer_about_point(request, &device, reply, timeline)
                            : answer_with_no_plan(request, &device, reply);
    reply->device = device;
}
