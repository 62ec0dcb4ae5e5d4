// Renders tiles, downloads each one, and archives it on the host from a host function.
// Fault: the host function sits in the rendering stream, so the next tile waits until it returns.
// Fix: put it in a second stream, behind an event.
#include "common.cuh"

constexpr int TILES = 100, SIDE = 128, PIXELS = SIDE * SIDE;
static long long archived;

__global__ void render_tile(int *pixels, int tile) {
    wait_us(1100);
    pixels[blockIdx.x * SIDE + threadIdx.x] = tile + (blockIdx.x ^ threadIdx.x);
}

static void CUDART_CB archive_tile(void *pixels) {
    host_work_ms(0.9);
    archived += ((int *)pixels)[PIXELS - 1];
}

int main(int argc, char **argv) {
    bool fixed = wants_fix(argc, argv);
    cudaStream_t rendering, archiving;
    cudaEvent_t downloaded;
    int *canvas, *album;
    MUST(cudaStreamCreateWithFlags(&rendering, cudaStreamNonBlocking));
    MUST(cudaStreamCreateWithFlags(&archiving, cudaStreamNonBlocking));
    MUST(cudaEventCreateWithFlags(&downloaded, cudaEventDisableTiming));
    MUST(cudaMalloc(&canvas, PIXELS * sizeof(int)));
    MUST(cudaMallocHost(&album, TILES * PIXELS * sizeof(int)));

    auto produce = [&](int tiles) {
        for (int tile = 0; tile < tiles; tile++) {
            int *page = album + tile * PIXELS;
            render_tile<<<SIDE, SIDE, 0, rendering>>>(canvas, tile);
            MUST(cudaMemcpyAsync(page, canvas, PIXELS * sizeof(int), cudaMemcpyDeviceToHost,
                                 rendering));
            if (fixed) {
                MUST(cudaEventRecord(downloaded, rendering));
                MUST(cudaStreamWaitEvent(archiving, downloaded));
            }
            MUST(cudaLaunchHostFunc(fixed ? archiving : rendering, archive_tile, page)); // fault
        }
        MUST(cudaDeviceSynchronize());
    };
    produce(3);
    double start = now_ms();
    produce(TILES);
    printf("archived %lld\n", archived);
    print_elapsed(start);
}
