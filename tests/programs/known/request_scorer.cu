// Scores requests one at a time with a graph of four kernels, two of them side by side.
// Fault: the graph is captured, instantiated and destroyed for every request, though it never
// changes. Fix: keep the instantiated graph.
#include "common.cuh"

constexpr int REQUESTS = 1400, WIDTH = 128;

__global__ void embed_request(const int *request, float *features) {
    wait_us(10);
    features[threadIdx.x] = (*request + threadIdx.x) % 17;
}

__global__ void score_head(const float *features, float *head, float weight) {
    wait_us(20);
    head[threadIdx.x] = weight * features[threadIdx.x];
}

__global__ void blend_heads(const float *heads, float *score) {
    *score = heads[0] + heads[WIDTH];
}

static cudaStream_t trunk, branch;
static cudaEvent_t forked, joined;
static float *features, *heads, *score;
static int *request;

static cudaGraphExec_t build_graph() {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    MUST(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
    embed_request<<<1, WIDTH, 0, trunk>>>(request, features);
    MUST(cudaEventRecord(forked, trunk));
    MUST(cudaStreamWaitEvent(branch, forked));
    score_head<<<1, WIDTH, 0, trunk>>>(features, heads, 0.75f);
    score_head<<<1, WIDTH, 0, branch>>>(features, heads + WIDTH, 0.25f);
    MUST(cudaEventRecord(joined, branch));
    MUST(cudaStreamWaitEvent(trunk, joined));
    blend_heads<<<1, 1, 0, trunk>>>(heads, score);
    MUST(cudaStreamEndCapture(trunk, &graph));
    MUST(cudaGraphInstantiate(&exec, graph)); // fault
    MUST(cudaGraphDestroy(graph));
    return exec;
}

static float serve(int id, cudaGraphExec_t kept) {
    *request = id;
    cudaGraphExec_t exec = kept ? kept : build_graph();
    MUST(cudaGraphLaunch(exec, trunk));
    MUST(cudaStreamSynchronize(trunk));
    if (!kept)
        MUST(cudaGraphExecDestroy(exec)); // fault
    return *score;
}

int main(int argc, char **argv) {
    MUST(cudaStreamCreateWithFlags(&trunk, cudaStreamNonBlocking));
    MUST(cudaStreamCreateWithFlags(&branch, cudaStreamNonBlocking));
    MUST(cudaEventCreateWithFlags(&forked, cudaEventDisableTiming));
    MUST(cudaEventCreateWithFlags(&joined, cudaEventDisableTiming));
    MUST(cudaMalloc(&features, WIDTH * sizeof(float)));
    MUST(cudaMalloc(&heads, 2 * WIDTH * sizeof(float)));
    MUST(cudaMallocHost(&request, sizeof(int)));
    MUST(cudaMallocHost(&score, sizeof(float)));
    cudaGraphExec_t kept = wants_fix(argc, argv) ? build_graph() : nullptr;

    for (int id = 0; id < 10; id++)
        serve(id, kept);
    double start = now_ms(), total = 0;
    for (int id = 0; id < REQUESTS; id++)
        total += serve(id, kept);
    MUST(cudaDeviceSynchronize());
    printf("total score %g\n", total);
    print_elapsed(start);
}
