// Tone-maps a large image in strips: upload, kernel and download, spread over four streams.
// Fault: the image is in malloc memory, so every copy is staged and holds the host.
// Fix: allocate it with cudaMallocHost.
#include "common.cuh"

constexpr int STREAMS = 4, STRIPS = 16, FRAMES = 8;
constexpr size_t STRIP_PIXELS = 2 << 20, STRIP_BYTES = STRIP_PIXELS * sizeof(float);

__global__ void compress_highlights(float *pixels, float exposure) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    float light = pixels[i] * exposure;
    pixels[i] = powf(light / (1.0f + light), 0.4545f);
}

static float *new_image(bool pinned) {
    float *image = nullptr;
    if (pinned)
        MUST(cudaMallocHost(&image, STRIPS * STRIP_BYTES));
    else
        image = (float *)malloc(STRIPS * STRIP_BYTES);
    MUST(image == nullptr);
    for (size_t i = 0; i < STRIPS * STRIP_PIXELS; i++)
        image[i] = (i % 1021) * 0.01f;
    return image;
}

int main(int argc, char **argv) {
    bool fixed = wants_fix(argc, argv);
    float *raw = new_image(fixed), *mapped = new_image(fixed), *strip[STREAMS];
    cudaStream_t stream[STREAMS];
    for (int s = 0; s < STREAMS; s++) {
        MUST(cudaStreamCreateWithFlags(&stream[s], cudaStreamNonBlocking));
        MUST(cudaMalloc(&strip[s], STRIP_BYTES));
    }

    auto map_frame = [&](float exposure) {
        for (int i = 0; i < STRIPS; i++) {
            int s = i % STREAMS;
            size_t at = i * STRIP_PIXELS;
            MUST(cudaMemcpyAsync(strip[s], raw + at, STRIP_BYTES, cudaMemcpyHostToDevice,
                                 stream[s])); // fault
            compress_highlights<<<STRIP_PIXELS / 256, 256, 0, stream[s]>>>(strip[s], exposure);
            MUST(cudaMemcpyAsync(mapped + at, strip[s], STRIP_BYTES, cudaMemcpyDeviceToHost,
                                 stream[s])); // fault
        }
    };

    map_frame(1.0f);
    MUST(cudaDeviceSynchronize());

    double start = now_ms();
    for (int frame = 0; frame < FRAMES; frame++)
        map_frame(1.0f + 0.1f * frame);
    MUST(cudaDeviceSynchronize());
    printf("sample pixel %.4f\n", mapped[500]);
    print_elapsed(start);
}
