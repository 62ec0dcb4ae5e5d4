// Each limit has a function that offers its cures. Only the first MOST_CURES that apply are kept.
#include "experiment/cures/cures.h"

#include <sys/param.h>

#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"

#define FUSE_ADVICE                                                                         \
    "Launch one kernel that holds every stream's blocks, and find each block's input from " \
    "blockIdx."
#define CARVEOUT_ADVICE                                            \
    "Launch the kernel with the most shared memory first, or set " \
    "cudaFuncAttributePreferredSharedMemoryCarveout to 100 on the kernels that run beside it."
#define FULL_ADVICE "The GPU is simply full, so more streams cannot help: only less work will."
#define GRAPH_ADVICE \
    "Capture the work once with cudaStreamBeginCapture, and replay it with cudaGraphLaunch."
#define PIN_ADVICE \
    "Allocate the host buffers with cudaMallocHost, or pin them with cudaHostRegister."
#define UNBLOCK_ADVICE "Unset CUDA_LAUNCH_BLOCKING."

// What is to be cured, and the cures so far.
typedef struct {
    const Point *point;
    const Timeline *timeline;
    const Device *device;
    Detail detail;
    Cures cures;
} Offers;

// Passes over a change that changes nothing, or that cannot work.
static void offer(Offers *offers, Point cured, const char *advice) {
    KeySet changed = point_differences(offers->point, &cured);
    // Only its author knows what shapes the user's kernel can take.
    KeySet fixed = idle_keys(&cured) | (has_own_work(&cured) ? SHAPE_KEYS : 0);
    Error why_not;
    if (points_do_the_same(offers->point, &cured) || (changed & fixed) ||
        !plan_is_possible(&cured, &why_not) || offers->cures.count == MOST_CURES)
        return;
    Cure *cure = &offers->cures.at[offers->cures.count++];
    cure->point = cured;
    SET_TEXT(cure->remedy.change, "%s", point_describe(&cured, changed).text);
    SET_TEXT(cure->remedy.advice, "%s", advice);
}

static void offer_key(Offers *offers, KeyId key, int64_t value, const char *advice) {
    offer(offers, with_key(offers->point, key, value), advice);
}

// Words in place of a cure, if none has been offered.
static void otherwise(Offers *offers, const char *advice) {
    if (offers->cures.count > 0)
        return;
    SET_TEXT(offers->cures.at[0].remedy.advice, "%s", advice);
    offers->cures.count = 1;
}

// Whether some stream is given one kernel straight after another.
static bool has_kernel_chain(const Point *point) {
    Steps steps = point_steps(point);
    for (int i = 0; i < steps.count; i++)
        for (int ahead = 1; steps.at[i].action == DO_KERNEL && ahead <= steps.count; ahead++) {
            const Step *next = &steps.at[(i + ahead) % steps.count];
            if (i + ahead >= steps.count && point->repeat == 1)
                break;
            if (next->target != steps.at[i].target && next->target >= 0 && steps.at[i].target >= 0)
                continue;
            if (next->action == DO_KERNEL)
                return true;
            break;
        }
    return false;
}

static void cure_launch(Offers *offers) {
    const Point *point = offers->point;
    const LaunchMode *mode = launch_of(point);
    offer_key(offers, KEY_LAUNCH_BLOCKING, 0, UNBLOCK_ADVICE);
    if (!mode->gated && !mode->fused &&
        (point->streams > 1 || point->repeat > 1 || has_kernel_chain(point)))
        offer_key(offers, KEY_LAUNCH, LAUNCH_GRAPH, GRAPH_ADVICE);
    if (has_kernel_chain(point) && has_dependent_launch(offers->device) &&
        !point->startup.launch_blocking)
        offer_key(offers, KEY_DEPENDENT_LAUNCH, 1,
                  "Launch with cudaLaunchAttributeProgrammaticStreamSerialization, and call "
                  "cudaTriggerProgrammaticLaunchCompletion at each kernel's start and "
                  "cudaGridDependencySynchronize before it reads the last one's results.");
    if (mode->gated) {
        otherwise(
            offers,
            "The gate already hides the host's calls. What is left is the device's own dispatch.");
        return;
    }
    if (!mode->fused && !mode->graph && point->streams > 1)
        offer_key(offers, KEY_LAUNCH, LAUNCH_THREADS,
                  "Feed the streams from several host threads.");
    if (point->streams > 1 || point->repeat == 1)
        offer_key(offers, KEY_LAUNCH, LAUNCH_FUSED,
                  point->streams > 1
                      ? FUSE_ADVICE
                      : "Put the kernel and the copy in one stream, with no event between them.");
    Steps steps = point_steps(point);
    if (has_step(&steps, DO_KERNEL) && offers->cures.count < MOST_CURES - 1) // it wins the least
        offer_key(
            offers, KEY_RESULT, RESULT_MAPPED,
            "Let the kernels write their results to memory from cudaHostAlloc, and drop the copy.");
    otherwise(offers, "This is the cost of launching at all. Give each launch more work.");
}

static const Span *largest_kernel(const Timeline *timeline) {
    const Span *largest = NULL;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++)
        if (span_is_kernel(span) && (!largest || (int64_t)span->grid * largest->blocks_per_sm >
                                                     (int64_t)largest->grid * span->blocks_per_sm))
            largest = span;
    return largest;
}

// Whether the first kernel leaves its SMs too little shared memory for a later one that would fit.
static bool split_is_too_small(const Timeline *timeline, const Device *device) {
    const Span *first = NULL;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        if (!span_is_kernel(span))
            continue;
        int64_t both = first ? block_need(device, first->footprint, SM_SHARED) +
                                   block_need(device, span->footprint, SM_SHARED)
                             : 0;
        if (first && both > shared_set_aside(device, first->footprint) &&
            both <= device->shared_per_sm)
            return true;
        first = first ? first : span;
    }
    return false;
}

// Shrinks whatever ran out, until every stream's blocks fit at once.
static void cure_by_shrinking(Offers *offers) {
    const Point *point = offers->point;
    const Device *device = offers->device;
    const Span *kernel = largest_kernel(offers->timeline);
    int64_t kernels = launch_of(point)->fused ? 1 : MIN(point->streams, device->resident_kernels);
    int64_t wanted = howmany(kernels * kernel->grid, device->sms); // blocks an SM
    int64_t block = kernel->footprint.block;
    SmResource scarce = scarcest_resource(device, kernel->footprint);
    if (scarce == SM_SHARED) {
        int64_t room =
            device->shared_per_sm / MIN(wanted, device->blocks_per_sm) - device->shared_reserved;
        offer(offers, with_at_most(point, KEY_SHARED, MAX(0, room) / KIB * KIB),
              "Use less shared memory a block, such as with smaller tiles.");
    } else if (scarce == SM_BLOCK_SLOTS) {
        int64_t merged = howmany(wanted, device->blocks_per_sm);
        if (wanted * block <= device->threads_per_sm && merged * block <= device->threads_per_block)
            offer(offers, with_merged_blocks(point, merged),
                  "Put the same threads in fewer, larger blocks.");
    } else if (wanted <= device->blocks_per_sm &&
               kernel->grid < (int64_t)kernel->blocks_per_sm * device->sms) {
        int64_t room = block * kernel->blocks_per_sm / wanted / WARP * WARP;
        if (room > 0)
            offer(offers, with_at_most(point, KEY_BLOCK, room),
                  "Use fewer threads a block, if the kernel can do its work with them. If it "
                  "cannot, the GPU is full and more streams cannot help.");
    }
}

// The smallest that holds each of the worker's kernels in one wave, or else half the device.
static int partition_for(const Timeline *timeline, const Device *device, int worker) {
    int64_t needed = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++)
        if (span_is_kernel(span) && span->worker == worker)
            needed = MAX(needed, howmany(span->grid, MAX(1, span->blocks_per_sm)));
    int least = smallest_partition(device);
    int half = device->sms / 2 / least * least;
    return (int)MAX(least, MIN(roundup(needed, least), half));
}

// A watched stream that waits for the others can be put first, or be kept apart from them.
static void cure_latency(Offers *offers) {
    Point created = *offers->point;
    int watched = control_stream(created.watch);
    if (watched == NONE || created.streams == 1)
        return;
    if (created.stream_kind == STREAM_PER_THREAD)
        created.stream_kind = STREAM_NONBLOCKING;
    int sms = partition_for(offers->timeline, offers->device, watched);
    bool is_apart = control_stream(created.sms) == watched;
    if (!is_apart)
        offer(offers, with_key(&created, KEY_PRIORITY, control_for(watched, 0)),
              "Create the urgent stream with cudaStreamCreateWithPriority. It gets an SM only when "
              "a running block ends, so keep the other kernels' blocks short.");
    if (!is_apart || sms > control_amount(created.sms))
        offer(offers, with_key(&created, KEY_SMS, control_for(watched, sms)),
              "Split the SMs with cuDevSmResourceSplitByCount, and create the urgent stream in one "
              "green context and the others in a second.");
}

// Of two kernels, the larger can take every SM before the smaller is launched.
static void cure_pair(Offers *offers) {
    const Point *point = offers->point;
    if (point->kind != KIND_SIDE_BY_SIDE || point->streams != 2 ||
        largest_kernel(offers->timeline)->worker != 0)
        return;
    if (point->order == ORDER_DEPTH && !point->priority && !point->sms && !point->watch)
        offer(offers, with_first_streams_swapped(point),
              "Launch the smaller kernel first, so that its blocks are placed before the larger "
              "one fills the GPU.");
    if (!point->watch)
        offer_key(offers, KEY_PRIORITY, control_for(1, 0),
                  "Give the smaller kernel's stream a high priority. It then gets the next SMs "
                  "that come free.");
}

// A partition that serves the watched stream is there on purpose.
static void cure_partition(Offers *offers) {
    const Point *point = offers->point;
    if (!point_has_partition(point))
        return;
    if (point->streams == 1 || control_stream(point->sms) != control_stream(point->watch))
        offer_key(offers, KEY_SMS, 0,
                  "Do without the partition, so that every kernel can use all the SMs.");
    otherwise(offers, "The partition leaves the other streams fewer SMs. That is the price of the "
                      "watched stream's latency.");
}

static bool has_waiting_code(const Timeline *timeline) {
    for (int i = 0; i < timeline->count; i++)
        if (span_is_waiting_code(&timeline->spans[i]))
            return true;
    return false;
}

static void cure_serial(Offers *offers) {
    Point cured = without_default_stream(offers->point);
    if (launch_of(&cured)->one_stream)
        cured.launch = LAUNCH_STREAMS;
    offer(
        offers, cured,
        "Give each independent piece of work a stream from cudaStreamCreate, and launch into it.");
}

static void cure_host_block(Offers *offers) {
    offer_key(offers, KEY_LAUNCH_BLOCKING, 0, UNBLOCK_ADVICE);
    if (offers->detail == DETAIL_PAGEABLE)
        offer_key(offers, KEY_HOST_MEMORY, HOST_PINNED, PIN_ADVICE);
    if (offers->detail == DETAIL_SYNC)
        offer(
            offers, without_steps(offers->point, DO_SYNC, DO_SYNC),
            "Take cudaStreamSynchronize out of the loop, and wait once when everything is issued.");
    if (offers->detail == DETAIL_FULL_QUEUE)
        offer_key(offers, KEY_LAUNCH, LAUNCH_GRAPH, GRAPH_ADVICE);
    if (offers->detail == DETAIL_ALLOCATION)
        offer(offers, without_steps(offers->point, DO_MALLOC, DO_FREE),
              "Call cudaMalloc before the loop and cudaFree after it, and reuse the buffers.");
    if (has_waiting_code(offers->timeline))
        otherwise(offers, "Take the wait out of your function. It may be a sync, a cudaFree, a "
                          "copy with pageable memory, or a library call that returns a value.");
}

static void cure_host_work(Offers *offers) {
    offer_key(offers, KEY_LAUNCH_BLOCKING, 0, UNBLOCK_ADVICE);
    if (offers->detail == DETAIL_HOST_FUNCTION) {
        otherwise(offers, "More streams cannot help. Use fewer host functions, and let each "
                          "only wake a thread of your own that does the work.");
        return;
    }
    offer(offers, with_cpu_last(offers->point),
          "Issue the GPU's work to every stream first, and do the CPU's while it runs.");
    otherwise(offers, "The CPU's own work takes the time, so more streams cannot help.");
}

static void cure_launch_held(Offers *offers) {
    offer(offers, with_query_after_kernels(offers->point),
          "Call cudaStreamQuery after the launch, so that the driver sends it.");
}

static void cure_default_stream(Offers *offers) {
    offer_key(offers, KEY_STREAM_KIND, STREAM_NONBLOCKING,
              "Create the streams with cudaStreamCreateWithFlags and cudaStreamNonBlocking.");
}

static void cure_queues(Offers *offers) {
    cure_latency(offers);
    offer_key(offers, KEY_ORDER, ORDER_BREADTH,
              "Swap the loops: issue one step to every stream, then the next step.");
    if (offers->point->streams > 1)
        offer_key(offers, KEY_CONNECTIONS, MOST_CONNECTIONS,
                  "Set CUDA_DEVICE_MAX_CONNECTIONS=32 before the program starts CUDA.");
    offer(offers, without_steps(offers->point, DO_EVENT, DO_EVENT),
          "Drop the timing events, or create them with cudaEventDisableTiming.");
}

static void cure_sm_resources(Offers *offers) {
    cure_latency(offers);
    cure_pair(offers);
    cure_partition(offers);
    if (offers->detail == DETAIL_SHARED_MEMORY &&
        split_is_too_small(offers->timeline, offers->device))
        otherwise(offers, CARVEOUT_ADVICE);
    else
        cure_by_shrinking(offers);
    otherwise(offers, FULL_ADVICE);
}

static void cure_grid_limit(Offers *offers) {
    cure_latency(offers);
    offer_key(offers, KEY_LAUNCH, LAUNCH_FUSED, FUSE_ADVICE);
    otherwise(offers, FUSE_ADVICE);
}

static void cure_contention(Offers *offers) {
    cure_latency(offers);
    cure_pair(offers);
    cure_partition(offers);
    otherwise(offers, FULL_ADVICE);
}

static void cure_copy_engine(Offers *offers) {
    offer_key(offers, KEY_HOST_MEMORY, HOST_PINNED, PIN_ADVICE);
    offer(offers, with_largest_copy_last(offers->point),
          "Issue the small copies that kernels wait for before the large one.");
    otherwise(
        offers,
        "The link is simply full, so more streams cannot help: only moving fewer bytes will.");
}

static void cure_lazy_load(Offers *offers) {
    offer_key(offers, KEY_START, START_WARM,
              "Set CUDA_MODULE_LOADING=EAGER, or launch each kernel once beforehand on data "
              "that does not matter.");
}

Cures cures_for(const Point *point, const Verdict *verdict, const Timeline *timeline,
                const Device *device) {
    static void (*const by_limit[LIMIT_COUNT])(Offers *) = {
        [LIMIT_LAUNCH] = cure_launch,           [LIMIT_SERIAL] = cure_serial,
        [LIMIT_HOST_BLOCK] = cure_host_block,   [LIMIT_HOST_WORK] = cure_host_work,
        [LIMIT_LAUNCH_HELD] = cure_launch_held, [LIMIT_DEFAULT_STREAM] = cure_default_stream,
        [LIMIT_QUEUES] = cure_queues,           [LIMIT_SM_RESOURCES] = cure_sm_resources,
        [LIMIT_GRID_LIMIT] = cure_grid_limit,   [LIMIT_CONTENTION] = cure_contention,
        [LIMIT_COPY_ENGINE] = cure_copy_engine, [LIMIT_LAZY_LOAD] = cure_lazy_load,
    };
    Offers offers = {point, timeline, device, .detail = verdict->detail};
    if (by_limit[verdict->limit])
        by_limit[verdict->limit](&offers);
    otherwise(&offers,
              "No single change is known to cure this. The timeline shows where the time goes.");
    return offers.cures;
}
