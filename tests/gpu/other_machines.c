// What other machines do, imitated: a driver that holds launches back, a coarse timer, and a GPU
// that is newer than NVRTC.
#include <stdatomic.h>

#include "base/clock.h"
#include "experiment/config/build.h"
#include "experiment/config/config.h"
#include "experiment/cuda/raw_round.h"
#include "experiment/own/program.h"
#include "support/backend.h"
#include "support/devices.h"
#include "worklist.h"

// The linker sends the program's launches and queries here. As under WSL, the kernel `held` does
// not start until the next query.
static const void *held;
static atomic_long queries;
static atomic_bool gave_up;

cudaError_t __real_cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, cudaStream_t);
cudaError_t __real_cudaStreamQuery(cudaStream_t);

static void await_query(void *queries_before) {
    for (int64_t until = now_ns() + 2 * SECOND; queries == *(long *)queries_before && !gave_up;)
        gave_up = now_ns() > until;
    free(queries_before);
}

cudaError_t __wrap_cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                    size_t shared, cudaStream_t stream) {
    cudaError_t result = cudaSuccess;
    if (kernel == held) {
        long *queries_before = NEW(long, 1);
        *queries_before = queries;
        result = cudaLaunchHostFunc(stream, await_query, queries_before);
    }
    return result == cudaSuccess
               ? __real_cudaLaunchKernel(kernel, grid, block, arguments, shared, stream)
               : result;
}

cudaError_t __wrap_cudaStreamQuery(cudaStream_t stream) {
    queries++;
    return __real_cudaStreamQuery(stream);
}

TEST(a_launch_that_the_driver_holds_is_flushed) {
    device_or_skip();
    const struct {
        const void *kernel;
        const char *settings;
    } cases[] = {{clock_kernel, "streams=2"},
                 {gate_kernel, "streams=2; launch=gated"},
                 {gate_kernel, "kind=blocking"},
                 {gate_kernel, "kind=latency"},
                 {gather_kernel, "kind=loop; control=mapped; passes=3"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Point point = point_with("%s", cases[i].settings);
        AloneTimes alone_times =
            point.kind == KIND_FANOUT ? alone_times_of(point) : (AloneTimes){0};
        // Each is loaded first, as loading a kernel would wait for the held stream.
        assert_int_equal(ask(ASK_ROUND, point, alone_times, NULL).status, STATUS_OK);
        held = cases[i].kernel;
        Reply reply = ask(ASK_ROUND, point, alone_times, NULL);
        held = NULL;
        assert_ok(reply.status == STATUS_OK, reply.error);
        assert_false(gave_up);
    }
}

TEST(kernels_that_follow_each_other_within_a_tick_do_not_overlap) {
    enum { TICK = 1024, KERNELS = 200 };
    Point point = point_with("streams=%d; launch=serial", KERNELS);
    Plan plan = plan_build(&point);
    KernelRecord records[KERNELS];
    for (int i = 0, tick = 0; i < KERNELS; i++) {
        records[i] = (KernelRecord){.first_start = (uint64_t)tick * TICK};
        tick += random_below(3) * random_below(20);
        records[i].last_end = (uint64_t)tick * TICK;
    }
    static const AloneTimes alone_times;
    Round round = {.count = 1};
    RawRound raw_round = {&plan,
                          &alone_times,
                          &test_device,
                          &round,
                          .before = {.host = 1000},
                          .after = {.host = 2998000, .device = 3000000},
                          .samples = {{.calls = NEW(CallTime, plan.op_count), .records = records}}};
    Timeline timeline = raw_round_read(&raw_round);
    assert_int_equal(round.readings[0].peak, 1);
    timeline_free(&timeline);
    free(raw_round.samples[0].calls);
    plan_free(&plan);
}

static const char *image_for(const char *file, const char *function, const char *capability) {
    Point point =
        point_with("file=tests/programs/%s; function=%s; include=tests/programs/project/include",
                   file, function);
    int number = NONE;
    Error error;
    bool built = program_get(&point, KERNEL_OWN, capability, &number, &error);
    if (!built && strstr(error.text, "cannot load NVRTC"))
        skip();
    assert_ok(built, error);
    return program_at(number)->image;
}

TEST(a_gpu_that_is_newer_than_the_toolkit_gets_ptx) {
    assert_memory_equal(image_for("own.cu", "fault_on_third", "8.0"), "\177ELF", 4);
    assert_has(image_for("own.cu", "hang_on_third", "99.0"), ".entry");
    assert_has(image_for("project/project.cu", "shaped", "99.0"), ".entry");
}
