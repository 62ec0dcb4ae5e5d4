// Small programs that can really make the changes that --what-if asks about.
//
//   changes            times every program as it is and with each change, and prints that as CSV
//   changes PROGRAM    runs one as it is, with its loop in the range "timed"
#include <algorithm>
#include <chrono>
#include <cstring>
#include <vector>

#include <nvtx3/nvToolsExt.h>

#include "../support/must.cuh"

enum { PASSES = 100, ROUNDS = 5, MIB = 1 << 20, BUFFER_BYTES = 32 * MIB, THREADS = 256 };
enum { WIDE = 1056, NARROW = 16 };

static __device__ __forceinline__ void churn(float *data, int turns) {
    float *own = &data[blockIdx.x * blockDim.x + threadIdx.x];
    float value = *own;
    for (int i = 0; i < turns; i++)
        value = value * 0.999F + 0.5F;
    *own = value;
}

__global__ void heavy(float *data, int turns) {
    churn(data, turns);
}

__global__ void light(float *data, int turns) {
    churn(data, turns);
}

static float *device[2], *pinned;
static std::vector<char> pageable;
static cudaStream_t streams[2];
static cudaEvent_t events[2][2];

// The factors that a run applies.
struct Change {
    const char *question;
    double heavy = 1, light = 1, host = 1, copy = 1;
    bool waits = true;
};

static double now_us() {
    using namespace std::chrono;
    return duration<double, std::micro>(steady_clock::now().time_since_epoch()).count();
}

static void prepare(double us) {
    nvtxRangePushA("prepare");
    for (double start = now_us(); now_us() - start < us;) {
    }
    nvtxRangePop();
}

static void launch(void (*kernel)(float *, int), int blocks, double turns, int stream) {
    kernel<<<blocks, THREADS, 0, streams[stream]>>>(device[stream], (int)turns);
    MUST(cudaGetLastError());
}

// It reads a residual back after each sweep, and then works on the host.
static void solver(const Change &change, int) {
    launch(heavy, WIDE, 40000 * change.heavy, 0);
    launch(light, NARROW, 10000 * change.light, 0);
    MUST(cudaMemcpyAsync(pinned, device[0], sizeof(float), cudaMemcpyDeviceToHost, streams[0]));
    if (change.waits)
        MUST(cudaStreamSynchronize(streams[0]));
    prepare(250 * change.host);
}

// Each frame's upload overlaps the kernel of the frame before.
static void frames(const Change &change, int pass) {
    cudaEvent_t *uploaded = events[0];
    cudaEvent_t *used = events[1];
    MUST(cudaStreamWaitEvent(streams[1], used[pass % 2]));
    MUST(cudaMemcpyAsync(device[1], pinned, (size_t)(BUFFER_BYTES * change.copy),
                         cudaMemcpyHostToDevice, streams[1]));
    MUST(cudaEventRecord(uploaded[pass % 2], streams[1]));
    MUST(cudaStreamWaitEvent(streams[0], uploaded[pass % 2]));
    launch(heavy, WIDE, 40000 * change.heavy, 0);
    MUST(cudaEventRecord(used[pass % 2], streams[0]));
}

// The host prepares the next batch while the GPU has this one.
static void loader(const Change &change, int) {
    launch(heavy, WIDE, 80000 * change.heavy, 0);
    prepare(1500 * change.host);
    MUST(cudaStreamSynchronize(streams[0]));
}

// Two narrow kernels run side by side.
static void branches(const Change &change, int) {
    launch(heavy, NARROW, 300000 * change.heavy, 0);
    launch(light, NARROW, 180000 * change.light, 1);
    MUST(cudaDeviceSynchronize());
}

static void archiver(const Change &change, int) {
    launch(heavy, WIDE, 30000 * change.heavy, 0);
    MUST(cudaMemcpyAsync(pageable.data(), device[0], (size_t)(8 * MIB * change.copy),
                         cudaMemcpyDeviceToHost, streams[0]));
    prepare(200 * change.host);
}

// It waits after every short kernel.
static void stepper(const Change &change, int) {
    for (int step = 0; step < 10; step++) {
        launch(light, NARROW, 8000 * change.light, 0);
        if (change.waits)
            MUST(cudaStreamSynchronize(streams[0]));
    }
}

struct Program {
    const char *name;
    void (*pass)(const Change &change, int pass);
    std::vector<Change> changes; // the first is none
};

static std::vector<Program> all_programs() {
    const Change none = {""};
    const Change no_wait = {"wait:cudaStreamSynchronize=0", 1, 1, 1, 1, false};
    const Change half_kernel = {"kernel:heavy=0.5", 0.5};
    const Change quarter_host = {"host:prepare=0.25", 1, 1, 0.25};
    return {
        {"solver", solver, {none, half_kernel, quarter_host, no_wait}},
        {"frames", frames, {none, half_kernel, {"copy:*upload=0.25", 1, 1, 1, 0.25}}},
        {"loader", loader, {none, quarter_host, {"kernel:heavy=3", 3}}},
        {"branches", branches, {none, {"kernel:heavy=0.25", 0.25}, {"kernel:light=0.5", 1, 0.5}}},
        {"archiver", archiver, {none, half_kernel, {"copy:*download=0.5", 1, 1, 1, 0.5}}},
        {"stepper", stepper, {none, no_wait, {"kernel:light=0.5", 1, 0.5}}}};
}

static double time_passes(const Program &program, const Change &change, int passes) {
    double start = now_us();
    for (int pass = 0; pass < passes; pass++)
        program.pass(change, pass);
    MUST(cudaDeviceSynchronize());
    return now_us() - start;
}

static void set_up() {
    pageable.resize(BUFFER_BYTES, 1);
    MUST(cudaMallocHost(&pinned, BUFFER_BYTES));
    memset(pinned, 0, BUFFER_BYTES);
    for (int i = 0; i < 2; i++) {
        MUST(cudaMalloc(&device[i], BUFFER_BYTES));
        MUST(cudaMemset(device[i], 0, BUFFER_BYTES));
        MUST(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
        for (cudaEvent_t &event : events[i])
            MUST(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    }
    MUST(cudaDeviceSynchronize());
}

// The changes take turns, so that drift touches all alike.
static void print_times(const Program &program) {
    std::vector<std::vector<double>> times(program.changes.size());
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < times.size(); i++)
            times[i].push_back(time_passes(program, program.changes[i], PASSES));
    for (size_t i = 0; i < times.size(); i++) {
        std::sort(times[i].begin(), times[i].end());
        printf("%s,%s,%.0f\n", program.name, program.changes[i].question, times[i][ROUNDS / 2]);
    }
}

int main(int argc, char **argv) {
    set_up();
    if (argc == 1)
        puts("program,question,measured_us");
    for (const Program &program : all_programs()) {
        if (argc > 1 && strcmp(argv[1], program.name) != 0)
            continue;
        time_passes(program, program.changes[0], PASSES);
        if (argc == 1) {
            print_times(program);
            continue;
        }
        nvtxRangePushA("timed");
        time_passes(program, program.changes[0], PASSES);
        nvtxRangePop();
    }
}
