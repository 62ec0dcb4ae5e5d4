// Applies a stack of activation layers, sizing each launch from a description of the device.
// Fault: the description, with its slow clock queries, is read from the driver again for every
// launch. Fix: read it once.
#include "common.cuh"

constexpr int VALUES = 16 << 20, LAYERS = 250;

__global__ void leaky_relu(float4 *values, int count, float bias) {
    auto activate = [=](float x) { return fmaxf(x + bias, 0.1f * (x + bias)); };
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float4 v = values[i];
        values[i] = {activate(v.x), activate(v.y), activate(v.z), activate(v.w)};
    }
}

struct DeviceInfo {
    cudaDeviceProp properties;
    int core_khz, memory_khz;
};

static DeviceInfo describe_device() {
    DeviceInfo info;
    MUST(cudaGetDeviceProperties(&info.properties, 0));                            // fault
    MUST(cudaDeviceGetAttribute(&info.core_khz, cudaDevAttrClockRate, 0));         // fault
    MUST(cudaDeviceGetAttribute(&info.memory_khz, cudaDevAttrMemoryClockRate, 0)); // fault
    return info;
}

// Slower memory needs more blocks in flight to hide it.
static int grid_for(const DeviceInfo &info) {
    return info.properties.multiProcessorCount * (info.memory_khz < 2 * info.core_khz ? 8 : 4);
}

int main(int argc, char **argv) {
    bool fixed = wants_fix(argc, argv);
    const DeviceInfo cached = describe_device();
    float4 *values;
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaMalloc(&values, VALUES * sizeof(float)));
    MUST(cudaMemsetAsync(values, 0, VALUES * sizeof(float), stream));
    auto forward = [&](int layers) {
        for (int layer = 0; layer < layers; layer++) {
            int grid = grid_for(fixed ? cached : describe_device());
            leaky_relu<<<grid, 256, 0, stream>>>(values, VALUES / 4, layer % 2 ? 0.5f : -0.25f);
        }
        MUST(cudaGetLastError());
        MUST(cudaDeviceSynchronize());
    };
    forward(4);
    double start = now_ms();
    forward(LAYERS);
    print_elapsed(start);
}
