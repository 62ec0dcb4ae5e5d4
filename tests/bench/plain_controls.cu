#include "plain_controls.h"

#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include <cuda.h>

#include "../support/must.cuh"

namespace {

constexpr long long US = 1000;

__global__ void hold(long long ns) {
    if (threadIdx.x == 0)
        spin_for(ns);
    __syncthreads();
}

__global__ void lead_then_hold(long long lead_ns, long long rest_ns) {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    spin_for(lead_ns);
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    spin_for(rest_ns);
}

double now_us() {
    auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::micro>(now).count();
}

void work_for(double us) {
    for (double until = now_us() + us; now_us() < until;) {
    }
}

// Streams 0 and 1 in green contexts, of which the second has 8 SMs.
void create_apart(std::vector<cudaStream_t> &streams) {
#if CUDA_VERSION >= 12050
    static CUgreenCtx contexts[2];
    CUdevResource whole = {};
    CUdevResource parts[2] = {};
    for (int i = 0; i < 2; i++) {
        unsigned groups = 1;
        CUdevResourceDesc description = nullptr;
        if (!contexts[i]) {
            DRIVER(cuDeviceGetDevResource, 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
            DRIVER(cuDevSmResourceSplitByCount, &parts[1], &groups, &whole, &parts[0], 0, 8);
            DRIVER(cuDevResourceGenerateDesc, &description, &parts[i], 1);
            DRIVER(cuGreenCtxCreate, &contexts[i], description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
        }
        DRIVER(cuGreenCtxStreamCreate, &streams[i], contexts[i], CU_STREAM_NON_BLOCKING, 0);
    }
#else
    MUST(streams.empty() ? cudaSuccess : cudaErrorNotSupported);
#endif
}

struct Case {
    std::string name;
    std::vector<cudaStream_t> streams;
    cudaEvent_t ready = nullptr;

    bool is(const char *part) const {
        return name.find(part) != std::string::npos;
    }

    explicit Case(const char *section) : name(section), streams(is("host-functions") ? 8 : 2) {
        int least = 0;
        int greatest = 0;
        MUST(cudaDeviceGetStreamPriorityRange(&least, &greatest));
        MUST(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming));
        if (is("own-sms"))
            create_apart(streams);
        for (size_t i = 0; i < streams.size() && !is("own-sms"); i++)
            MUST(cudaStreamCreateWithPriority(&streams[i], cudaStreamNonBlocking,
                                              is("priority") && i == 1 ? greatest : 0));
    }

    ~Case() {
        MUST(cudaEventDestroy(ready));
        for (cudaStream_t stream : streams)
            MUST(cudaStreamDestroy(stream));
    }

    double urgent() const {
        bool is_long = is("long-blocks") || is("own-sms");
        hold<<<is_long ? 528 : 21120, 1024, 0, streams[0]>>>((is_long ? 2000 : 50) * US);
        work_for(225);
        double asked = now_us();
        hold<<<4, 256, 0, streams[1]>>>(20 * US);
        MUST(cudaStreamSynchronize(streams[1]));
        return now_us() - asked;
    }

    void chain() const {
        cudaLaunchAttribute early = {};
        early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early.val.programmaticStreamSerializationAllowed = 1;
        cudaLaunchConfig_t config = {16, 128, 0, streams[0], &early, 1};
        for (int i = 0; i < 64; i++)
            if (is("dependent"))
                MUST(cudaLaunchKernelEx(&config, lead_then_hold, 3 * US, 5 * US));
            else
                hold<<<16, 128, 0, streams[0]>>>(8 * US);
    }

    void host_functions() const {
        for (cudaStream_t stream : streams) {
            hold<<<1, 32, 0, stream>>>(500 * US);
            MUST(cudaLaunchHostFunc(
                stream, [](void *) { work_for(500); }, nullptr));
        }
    }

    void produce_and_consume() const {
        for (int i = 0; i < 8; i++) {
            hold<<<1, 32, 0, streams[0]>>>(300 * US);
            MUST(cudaEventRecord(ready, streams[0]));
            MUST(cudaStreamWaitEvent(streams[1], ready));
            hold<<<1, 32, 0, streams[1]>>>(200 * US);
        }
    }

    PlainReading sample() const {
        double start = now_us();
        double latency = is("urgent") ? urgent() : NAN;
        if (is("chain"))
            chain();
        if (is("host-functions"))
            host_functions();
        if (is("producer"))
            produce_and_consume();
        MUST(cudaDeviceSynchronize());
        double wall = now_us() - start;
        MUST(cudaGetLastError());
        return {wall, latency};
    }
};

} // namespace

PlainReading plain_control(const char *section) {
    Case known(section);
    known.sample();
    return known.sample();
}
