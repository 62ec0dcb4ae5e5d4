#include "plain.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "../../kernels/core_probe.h"
#include "../support/must.cuh"

namespace {

enum { MOST_STREAMS = 128, BLOCK = 32 };

__global__ void spin(long long length_ns, int *results) {
    spin_for(length_ns);
    if (threadIdx.x == 0)
        results[blockIdx.x] = 1;
}

struct Flags {
    alignas(128) volatile int open;
    alignas(128) volatile int waiting;
};

__global__ void gate(Flags *flags) {
    flags->waiting = 1;
    for (long long until = device_ns() + 1000000000; !flags->open && device_ns() < until;) {
    }
}

struct Buffers {
    int *on_device = nullptr;
    int *on_host = nullptr;
    Flags *flags = nullptr;

    Buffers() {
        MUST(cudaMalloc(&on_device, MOST_STREAMS * sizeof(int)));
        MUST(cudaMallocHost(&on_host, MOST_STREAMS * sizeof(int)));
        MUST(cudaMallocHost(&flags, sizeof(Flags)));
    }
};

double now_us() {
    auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::micro>(now).count();
}

struct Fanout {
    const Buffers &buffers;
    int count;
    long long length_ns;
    std::vector<cudaStream_t> streams; // the join stream is the last
    std::vector<cudaEvent_t> events;
    cudaGraphExec_t graph = nullptr;
    std::vector<std::thread> threads;
    std::atomic<int> turn{0};
    std::atomic<int> busy{0};

    Fanout(const Buffers &buffers, int count, int stream_count, long long length_ns)
        : buffers(buffers), count(count), length_ns(length_ns), streams(stream_count + 1),
          events(stream_count + 1) {
        for (cudaStream_t &stream : streams)
            MUST(cudaStreamCreate(&stream));
        for (cudaEvent_t &event : events)
            MUST(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    }

    ~Fanout() {
        turn = -1;
        for (std::thread &thread : threads)
            thread.join();
        if (graph)
            MUST(cudaGraphExecDestroy(graph));
        for (cudaEvent_t event : events)
            MUST(cudaEventDestroy(event));
        for (cudaStream_t stream : streams)
            MUST(cudaStreamDestroy(stream));
    }

    void launch(int worker, int blocks, cudaStream_t stream) const {
        spin<<<blocks, BLOCK, 0, stream>>>(length_ns, buffers.on_device + worker);
    }

    void fork() {
        MUST(cudaEventRecord(events.back(), streams.back()));
        for (int i = 0; i < count; i++)
            MUST(cudaStreamWaitEvent(streams[i], events.back()));
    }

    void feed(int first, int stride) {
        for (int i = first; i < count; i += stride) {
            launch(i, 1, streams[i]);
            MUST(cudaEventRecord(events[i], streams[i]));
        }
    }

    void join_and_copy() {
        for (size_t i = 0; i + 1 < streams.size(); i++)
            MUST(cudaStreamWaitEvent(streams.back(), events[i]));
        MUST(cudaMemcpyAsync(buffers.on_host, buffers.on_device, count * sizeof(int),
                             cudaMemcpyDeviceToHost, streams.back()));
    }

    void capture() {
        cudaGraph_t captured = nullptr;
        MUST(cudaStreamBeginCapture(streams.back(), cudaStreamCaptureModeGlobal));
        fork();
        feed(0, 1);
        join_and_copy();
        MUST(cudaStreamEndCapture(streams.back(), &captured));
        MUST(cudaGraphInstantiate(&graph, captured));
        MUST(cudaGraphDestroy(captured));
    }

    void start_threads() {
        for (int first = 1; first < std::min<int>(PLAIN_THREAD_COUNT, count); first++)
            threads.emplace_back([this, first] {
                for (int done = 0; turn >= 0;)
                    if (turn > done) {
                        feed(first, PLAIN_THREAD_COUNT);
                        done++;
                        busy--;
                    }
            });
    }

    void feed_from_threads() {
        busy = (int)threads.size();
        turn++;
        feed(0, PLAIN_THREAD_COUNT);
        while (busy > 0) {
        }
    }

    void feed_one_stream() {
        for (int i = 0; i < count; i++)
            launch(i, 1, streams[0]);
        MUST(cudaEventRecord(events[0], streams[0]));
    }

    void queue_behind_gate() {
        buffers.flags->open = buffers.flags->waiting = 0;
        gate<<<1, 1, 0, streams.back()>>>(buffers.flags);
        MUST(cudaGetLastError());
        fork();
        feed(0, 1);
        join_and_copy();
        while (!buffers.flags->waiting) {
        }
        for (double until = now_us() + 30; now_us() < until;) {
        }
    }

    void submit(PlainMode mode) {
        switch (mode) {
        case PLAIN_GATED:
            buffers.flags->open = 1;
            return;
        case PLAIN_GRAPH:
            MUST(cudaGraphLaunch(graph, streams.back()));
            return;
        case PLAIN_LONE:
            launch(0, 1, streams.back());
            return;
        case PLAIN_STREAMS:
            feed(0, 1);
            break;
        case PLAIN_SERIAL:
            feed_one_stream();
            break;
        case PLAIN_THREADS:
            feed_from_threads();
            break;
        case PLAIN_FUSED:
            launch(0, count, streams.back());
        }
        join_and_copy();
    }

    double sample(PlainMode mode) {
        if (mode == PLAIN_GATED)
            queue_behind_gate();
        double start = now_us();
        submit(mode);
        MUST(cudaStreamSynchronize(streams.back()));
        double wall = now_us() - start;
        MUST(cudaGetLastError());
        return wall;
    }
};

} // namespace

RoundMedians plain_round(PlainMode mode, int streams, long long length_ns, int samples) {
    static const Buffers buffers;
    int stream_count = mode >= PLAIN_FUSED ? 0 : mode == PLAIN_SERIAL ? 1 : streams;
    Fanout fanout(buffers, streams, stream_count, length_ns);
    if (mode == PLAIN_GRAPH)
        fanout.capture();
    if (mode == PLAIN_THREADS)
        fanout.start_threads();
    cudaFuncAttributes loaded; // a kernel that loads behind the gate would wait for it
    MUST(cudaFuncGetAttributes(&loaded, (const void *)spin));
    for (int warm_ups = 0; warm_ups < 2; warm_ups++)
        fanout.sample(mode);
    std::vector<double> walls(samples);
    std::vector<double> probes(samples);
    for (int i = 0; i < samples; i++) {
        double before = probe_core();
        walls[i] = fanout.sample(mode);
        probes[i] = std::max(before, probe_core());
    }
    std::sort(walls.begin(), walls.end());
    std::sort(probes.begin(), probes.end());
    return {walls[samples / 2], probes[samples / 2]};
}
