// Plain CUDA, as people write it: `pitfalls NAME` falls into the pitfall of that name. The shapes
// suit a GPU with 132 SMs.
#include <chrono>
#include <cstring>
#include <thread>
#include <vector>

#include <cuda.h>
#include <nvtx3/nvToolsExt.h>

#include "../support/must.cuh"

constexpr int STREAMS = 8;
constexpr long long MS = 1000000;

static std::vector<cudaStream_t> streams;
static char *on_device;

void launch_from_library(long long ns, cudaStream_t stream);

namespace demo {

__global__ void wait_for(long long ns) {
    spin_for(ns);
}

__global__ void multiply(unsigned *out, int passes) {
    unsigned chains[4] = {threadIdx.x, 1, 2, 3};
    for (int i = 0; i < passes * 4; i++)
        for (unsigned &chain : chains)
            chain = chain * chain + i;
    out[threadIdx.x] = chains[0] + chains[1] + chains[2] + chains[3];
}

__global__ void count_down(int *counter) {
    --*counter;
}

__global__ void time_itself(long long ns, long long *took) {
    long long start = device_ns();
    spin_for(ns);
    *took = device_ns() - start;
}

struct Job {
    long long ns;
    int *data;
};

__global__ void work_on(Job job) {
    spin_for(job.ns);
    ++*job.data;
}

__global__ void work_through(const Job *job) {
    spin_for(job->ns);
    ++*job->data;
}

template <int STAGE> __global__ void run_stage(long long ns) {
    spin_for(ns);
}

} // namespace demo

static void launch(long long ns, cudaStream_t stream, int grid = 1, size_t shared = 0) {
    demo::wait_for<<<grid, 32, shared, stream>>>(ns);
}

static void work_on_the_cpu(long long ns) {
    auto until = std::chrono::steady_clock::now() + std::chrono::nanoseconds(ns);
    while (std::chrono::steady_clock::now() < until) {
    }
}

static void set_up(int stream_count) {
    MUST(cudaMalloc(&on_device, 65 << 20));
    launch(0, nullptr);
    MUST(cudaDeviceSynchronize());
    streams.resize(stream_count);
    for (cudaStream_t &stream : streams)
        MUST(cudaStreamCreate(&stream));
}

// Five times over: `step` for each stream, and a wait for them all.
template <typename Step> static void repeat(int stream_count, Step step) {
    set_up(stream_count);
    for (int round = 0; round < 5; round++) {
        for (cudaStream_t stream : streams)
            step(stream);
        MUST(cudaDeviceSynchronize());
    }
}

static void contention() {
    set_up(STREAMS);
    for (int alone = 0; alone < 2; alone++)
        demo::multiply<<<132, 128>>>((unsigned *)on_device, 20000);
    for (int round = 0; round < 5; round++) {
        MUST(cudaDeviceSynchronize());
        for (cudaStream_t stream : streams)
            demo::multiply<<<132, 128, 0, stream>>>((unsigned *)on_device, 20000);
    }
}

static void copy_engine() {
    char *pinned = nullptr;
    MUST(cudaMallocHost(&pinned, 64 << 20));
    repeat(2, [=](cudaStream_t stream) {
        bool is_large = stream == streams[0];
        MUST(cudaMemcpyAsync(on_device + (is_large ? 1 << 20 : 0), pinned,
                             is_large ? 64 << 20 : 64 << 10, cudaMemcpyHostToDevice, stream));
        if (!is_large)
            launch(MS, stream);
    });
}

// The library's kernels have streams of their own, but loading them waits for the others.
static void lazy_load() {
    set_up(STREAMS);
    for (int i = 0; i < STREAMS / 2; i++)
        launch(5 * MS, streams[i]);
    for (int i = STREAMS / 2; i < STREAMS; i++)
        launch_from_library(5 * MS, streams[i]);
}

static void loop() {
    set_up(0);
    int count = 200;
    MUST(cudaMemcpy(on_device, &count, sizeof count, cudaMemcpyHostToDevice));
    while (count > 0) {
        launch(5000, nullptr);
        demo::count_down<<<1, 1>>>((int *)on_device);
        MUST(cudaMemcpy(&count, on_device, sizeof count, cudaMemcpyDeviceToHost));
    }
}

static void threads() {
    set_up(STREAMS);
    std::vector<std::thread> feeders;
    feeders.reserve(STREAMS);
    for (cudaStream_t stream : streams)
        feeders.emplace_back([=] {
            for (int i = 0; i < 10; i++) {
                launch(2 * MS, stream);
                MUST(cudaStreamSynchronize(stream));
            }
        });
    for (std::thread &feeder : feeders)
        feeder.join();
}

// Prints each kernel's own reading of its length, in microseconds.
static void stamps() {
    set_up(0);
    for (long long ns = 1000; ns <= 10 * MS; ns *= 10) {
        long long took = 0;
        demo::time_itself<<<1, 1>>>(ns, (long long *)on_device);
        MUST(cudaMemcpy(&took, on_device, sizeof took, cudaMemcpyDeviceToHost));
        printf("%.3f\n", (double)took / 1e3);
    }
}

// Five named rounds of 8 jobs in one stream, which have so many buffers between them.
static void run_jobs(int buffer_count) {
    set_up(1);
    std::vector<int *> buffers(buffer_count);
    char *on_host = nullptr;
    MUST(cudaMallocHost(&on_host, STREAMS << 16));
    for (int *&buffer : buffers)
        MUST(cudaMalloc(&buffer, 1 << 16));
    demo::work_on<<<1, 32>>>({0, buffers[0]});
    for (int round = 0; round < 5; round++) {
        nvtxRangePushA("round");
        for (int job = 0; job < STREAMS; job++) {
            int *buffer = buffers[job % buffer_count];
            MUST(cudaMemcpyAsync(buffer, on_host + (job << 16), 1 << 16, cudaMemcpyHostToDevice,
                                 streams[0]));
            demo::work_on<<<1, 32, 0, streams[0]>>>({MS, buffer});
        }
        MUST(cudaDeviceSynchronize());
        nvtxRangePop();
    }
}

static void jobs() {
    run_jobs(STREAMS);
}

static void chain() {
    run_jobs(1);
}

// The same, but each kernel finds its buffer in a table of its own on the device.
static void run_jobs_from_tables(int buffer_count) {
    set_up(1);
    std::vector<int *> buffers(buffer_count);
    for (int *&buffer : buffers)
        MUST(cudaMalloc(&buffer, 1 << 16));
    demo::Job *tables[STREAMS];
    for (int job = 0; job < STREAMS; job++) {
        demo::Job table = {MS, buffers[job % buffer_count]};
        MUST(cudaMalloc(&tables[job], sizeof table));
        MUST(cudaMemcpy(tables[job], &table, sizeof table, cudaMemcpyHostToDevice));
    }
    for (int round = 0; round < 6; round++) {
        for (demo::Job *table : tables)
            demo::work_through<<<1, 32, 0, streams[0]>>>(table);
        MUST(cudaDeviceSynchronize());
    }
}

// Loading the second kernel waits for the first, and 16 streams share 8 queues. Each costs 10 ms.
static void two_causes() {
    streams.resize(size_t{2} * STREAMS);
    for (cudaStream_t &stream : streams)
        MUST(cudaStreamCreate(&stream));
    for (cudaStream_t stream : streams) {
        demo::run_stage<1><<<1, 1, 0, stream>>>(10 * MS);
        demo::run_stage<2><<<1, 1, 0, stream>>>(10 * MS);
    }
    demo::run_stage<3><<<1, 1>>>(0);
}

static void million() {
    constexpr int LAUNCHES = 1000000;
    set_up(4);
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < LAUNCHES; i++)
        launch(0, streams[i % 4]);
    MUST(cudaDeviceSynchronize());
    printf("%.3f\n",
           std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                   .count() /
               LAUNCHES);
}

static void none() {
    repeat(STREAMS, [](cudaStream_t stream) { launch(5 * MS, stream); });
}

// The last kernel waits for all the others, through their events.
static void joined() {
    set_up(STREAMS);
    cudaStream_t last = nullptr;
    cudaEvent_t done = nullptr;
    MUST(cudaStreamCreate(&last));
    MUST(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
    for (cudaStream_t stream : streams) {
        launch(5 * MS, stream);
        MUST(cudaEventRecord(done, stream));
        MUST(cudaStreamWaitEvent(last, done));
    }
    launch(5 * MS, last);
}

// A consumer waits for its producer through a word in memory.
static void wait_value() {
    set_up(2);
    MUST(cudaMemset(on_device, 0, 4));
    for (unsigned round = 1; round <= 20; round++) {
        launch(MS, streams[0]);
        launch(MS, streams[0], 2);
        DRIVER(cuStreamWriteValue32, streams[0], (CUdeviceptr)on_device, round, 0);
        DRIVER(cuStreamWaitValue32, streams[1], (CUdeviceptr)on_device, round,
               CU_STREAM_WAIT_VALUE_GEQ);
        launch(MS / 2, streams[1]);
    }
}

// Each pass maps its scratch memory, and unmaps it again.
static void mapping() {
    constexpr size_t BYTES = 32 << 20;
    set_up(1);
    CUmemAllocationProp kind = {};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr scratch = 0;
    DRIVER(cuMemAddressReserve, &scratch, BYTES, 0, 0, 0);
    for (int pass = 0; pass < 40; pass++) {
        CUmemGenericAllocationHandle memory = 0;
        DRIVER(cuMemCreate, &memory, BYTES, &kind, 0);
        DRIVER(cuMemMap, scratch, BYTES, 0, memory, 0);
        DRIVER(cuMemSetAccess, scratch, BYTES, &access, 1);
        launch(MS / 10, streams[0], 132);
        MUST(cudaStreamSynchronize(streams[0]));
        DRIVER(cuMemUnmap, scratch, BYTES);
        DRIVER(cuMemRelease, memory);
    }
}

// The GPU looks busy all the time, but the link is mostly idle.
static void downloads() {
    std::vector<char> results(64 << 20, 1);
    set_up(0);
    for (int pass = 0; pass < 20; pass++) {
        launch(MS / 10, nullptr, 132);
        MUST(cudaMemcpy(results.data(), on_device, results.size(), cudaMemcpyDeviceToHost));
    }
}

// The host asks until each kernel has ended, and only then starts the next stream's.
static void polling() {
    repeat(STREAMS, [](cudaStream_t stream) {
        launch(MS / 4, stream);
        while (cudaStreamQuery(stream) == cudaErrorNotReady) {
        }
    });
}

static void launch_and_time(cudaStream_t stream) {
    cudaEvent_t timed = nullptr;
    MUST(cudaEventCreate(&timed));
    launch(MS, stream);
    MUST(cudaEventRecord(timed, stream));
}

static void crash() {
    none();
    work_on_the_cpu(500 * MS);
    abort();
}

static void read_back(cudaStream_t stream) {
    static char result[4096];
    launch(MS, stream);
    MUST(cudaMemcpyAsync(result, on_device, sizeof result, cudaMemcpyDeviceToHost, stream));
}

static void prepare_and_launch(cudaStream_t stream) {
    work_on_the_cpu(MS);
    launch(MS / 4, stream);
}

static void launch_and_fence(cudaStream_t stream) {
    launch(MS, stream);
    launch(0, nullptr);
}

static void launch_twice(cudaStream_t stream) {
    launch(MS, stream);
    launch(MS, stream);
}

static const struct {
    const char *name;
    void (*run)();
} cases[] = {
    {"none", none},
    {"launch", [] { repeat(64, [](cudaStream_t stream) { launch(10000, stream); }); }},
    {"serial", [] { repeat(STREAMS, [](cudaStream_t) { launch(MS, nullptr); }); }},
    {"host-block", [] { repeat(STREAMS, read_back); }},
    {"host-work", [] { repeat(STREAMS, prepare_and_launch); }},
    {"default-stream", [] { repeat(STREAMS, launch_and_fence); }},
    {"queues", [] { repeat(16, launch_twice); }},
    {"sm-resources",
     [] { repeat(STREAMS, [](cudaStream_t stream) { launch(MS, stream, 132, 40 << 10); }); }},
    {"grid-limit", [] { repeat(192, [](cudaStream_t stream) { launch(5 * MS, stream); }); }},
    {"contention", contention},
    {"copy-engine", copy_engine},
    {"lazy-load", lazy_load},
    {"loop", loop},
    {"threads", threads},
    {"joined", joined},
    {"wait-value", wait_value},
    {"mapping", mapping},
    {"downloads", downloads},
    {"polling", polling},
    {"timing-events", [] { repeat(16, launch_and_time); }},
    {"stamps", stamps},
    {"jobs", jobs},
    {"chain", chain},
    {"jobs-in-tables", [] { run_jobs_from_tables(STREAMS); }},
    {"chain-in-tables", [] { run_jobs_from_tables(1); }},
    {"two-causes", two_causes},
    {"million", million},
    {"crash", crash},
};

int main(int argc, char **argv) {
    for (const auto &known : cases)
        if (argc == 2 && strcmp(argv[1], known.name) == 0) {
            known.run();
            MUST(cudaGetLastError());
            MUST(cudaDeviceSynchronize());
            return 0;
        }
    fputs("usage: pitfalls NAME\n", stderr);
    return 2;
}
