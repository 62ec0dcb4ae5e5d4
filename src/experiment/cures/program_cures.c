// The cures that change how a program uses CUDA, as the fixes of a recording do.
#include "experiment/config/launch.h"
#include "experiment/cures/offers.h"

static void cure_by_graph(Offers *offers) {
    const LaunchMode *mode = launch_of(offers->point);
    if (is_blocked_by(offers, DETAIL_FULL_QUEUE) ||
        (is_limited_by(offers, LIMIT_LAUNCH) && !mode->gated && !mode->fused &&
         (offers->point->streams > 1 || offers->point->repeat > 1 ||
          has_kernel_chain(offers->point))))
        offer_key(offers, KEY_LAUNCH, LAUNCH_GRAPH,
                  "Capture the work once with cudaStreamBeginCapture, and replay it with "
                  "cudaGraphLaunch.");
}

static void cure_by_streams(Offers *offers) {
    if (!is_limited_by(offers, LIMIT_SERIAL))
        return;
    Point cured = without_default_stream(offers->point);
    cured.launch = launch_of(&cured)->one_stream ? LAUNCH_STREAMS : cured.launch;
    offer(
        offers, cured,
        "Give each independent piece of work a stream from cudaStreamCreate, and launch into it.");
}

static void cure_the_host(Offers *offers) {
    if (is_limited_by(offers, LIMIT_LAUNCH) || is_limited_by(offers, LIMIT_HOST_BLOCK) ||
        is_limited_by(offers, LIMIT_HOST_WORK))
        offer_key(offers, KEY_LAUNCH_BLOCKING, 0, "Unset CUDA_LAUNCH_BLOCKING.");
    if (is_blocked_by(offers, DETAIL_PAGEABLE) || is_limited_by(offers, LIMIT_COPY_ENGINE))
        offer_key(
            offers, KEY_HOST_MEMORY, HOST_PINNED,
            "Allocate the host buffers with cudaMallocHost, or pin them with cudaHostRegister.");
    if (is_blocked_by(offers, DETAIL_SYNC))
        offer(
            offers, without_steps(offers->point, DO_SYNC, DO_SYNC),
            "Take cudaStreamSynchronize out of the loop, and wait once when everything is issued.");
    if (is_limited_by(offers, LIMIT_HOST_WORK) && offers->verdict->detail != DETAIL_HOST_FUNCTION)
        offer(offers, with_cpu_last(offers->point),
              "Issue the GPU's work to every stream first, and do the CPU's while it runs.");
}

static void cure_the_order(Offers *offers) {
    if (is_limited_by(offers, LIMIT_DEFAULT_STREAM))
        offer_key(offers, KEY_STREAM_KIND, STREAM_NONBLOCKING,
                  "Create the streams with cudaStreamCreateWithFlags and cudaStreamNonBlocking.");
    if (is_blocked_by(offers, DETAIL_ALLOCATION))
        offer(offers, without_steps(offers->point, DO_MALLOC, DO_FREE),
              "Call cudaMalloc before the loop and cudaFree after it, and reuse the buffers.");
    if (is_limited_by(offers, LIMIT_QUEUES))
        offer_key(offers, KEY_ORDER, ORDER_BREADTH,
                  "Swap the loops: issue one step to every stream, then the next step.");
    if (is_limited_by(offers, LIMIT_COPY_ENGINE))
        offer(offers, with_largest_copy_last(offers->point),
              "Issue the small copies that kernels wait for before the large one.");
    if (is_limited_by(offers, LIMIT_QUEUES) && offers->point->streams > 1)
        offer_key(offers, KEY_CONNECTIONS, MOST_CONNECTIONS,
                  "Set CUDA_DEVICE_MAX_CONNECTIONS=32 before the program starts CUDA.");
    if (is_limited_by(offers, LIMIT_LAZY_LOAD))
        offer_key(offers, KEY_START, START_WARM,
                  "Set CUDA_MODULE_LOADING=EAGER, or launch each kernel once beforehand on data "
                  "that does not matter.");
}

void offer_program_cures(Offers *offers) {
    cure_the_host(offers);
    cure_by_graph(offers);
    cure_by_streams(offers);
    cure_the_order(offers);
}
