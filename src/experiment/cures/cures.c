// The cures that change what a kernel is, or how the harness feeds it.
#include "experiment/cures/cures.h"

#include <sys/param.h>

#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"

#define FUSE_ADVICE                                                                         \
    "Launch one kernel that holds every stream's blocks, and find each block's input from " \
    "blockIdx."
#define CARVEOUT_ADVICE                                            \
    "Launch the kernel with the most shared memory first, or set " \
    "cudaFuncAttributePreferredSharedMemoryCarveout to 100 on the kernels that run beside it."
#define FULL_ADVICE "The GPU is simply full, so more streams cannot help: only less work will."

static void cure_launch(Offers *offers, const Device *device) {
    const Point *point = offers->point;
    const LaunchMode *mode = launch_of(point);
    if (has_kernel_chain(point) && has_dependent_launch(device) && !point->startup.launch_blocking)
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
static void cure_sm_resources(Offers *offers, const Timeline *timeline, const Device *device) {
    const Point *point = offers->point;
    const Span *kernel = largest_kernel(timeline);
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
    otherwise(offers, FULL_ADVICE);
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
static void cure_latency(Offers *offers, const Timeline *timeline, const Device *device) {
    Point created = *offers->point;
    int watched = control_stream(created.watch);
    if (watched == NONE || created.streams == 1 ||
        !(is_limited_by(offers, LIMIT_SM_RESOURCES) || is_limited_by(offers, LIMIT_CONTENTION) ||
          is_limited_by(offers, LIMIT_GRID_LIMIT) || is_limited_by(offers, LIMIT_QUEUES)))
        return;
    if (created.stream_kind == STREAM_PER_THREAD)
        created.stream_kind = STREAM_NONBLOCKING;
    int sms = partition_for(timeline, device, watched);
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
static void cure_pair(Offers *offers, const Timeline *timeline) {
    const Point *point = offers->point;
    if (point->kind != KIND_SIDE_BY_SIDE || point->streams != 2 ||
        largest_kernel(timeline)->worker != 0)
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

static void offer_the_rest(Offers *offers, const Timeline *timeline, const Device *device) {
    switch (offers->verdict->limit) {
    case LIMIT_LAUNCH:
        cure_launch(offers, device);
        break;
    case LIMIT_HOST_WORK:
        otherwise(offers, offers->verdict->detail == DETAIL_HOST_FUNCTION
                              ? "More streams cannot help. Use fewer host functions, and let each "
                                "only wake a thread of your own that does the work."
                              : "The CPU's own work takes the time, so more streams cannot help.");
        break;
    case LIMIT_HOST_BLOCK:
        if (has_waiting_code(timeline))
            otherwise(offers, "Take the wait out of your function. It may be a sync, a cudaFree, a "
                              "copy with pageable memory, or a library call that returns a value.");
        break;
    case LIMIT_LAUNCH_HELD:
        offer(offers, with_query_after_kernels(offers->point),
              "Call cudaStreamQuery after the launch, so that the driver sends it.");
        break;
    case LIMIT_QUEUES:
        offer(offers, without_steps(offers->point, DO_EVENT, DO_EVENT),
              "Drop the timing events, or create them with cudaEventDisableTiming.");
        break;
    case LIMIT_SM_RESOURCES:
        cure_pair(offers, timeline);
        cure_partition(offers);
        if (offers->verdict->detail == DETAIL_SHARED_MEMORY && split_is_too_small(timeline, device))
            otherwise(offers, CARVEOUT_ADVICE);
        else
            cure_sm_resources(offers, timeline, device);
        break;
    case LIMIT_GRID_LIMIT:
        offer_key(offers, KEY_LAUNCH, LAUNCH_FUSED, FUSE_ADVICE);
        otherwise(offers, FUSE_ADVICE);
        break;
    case LIMIT_CONTENTION:
        cure_pair(offers, timeline);
        cure_partition(offers);
        otherwise(offers, FULL_ADVICE);
        break;
    case LIMIT_COPY_ENGINE:
        otherwise(
            offers,
            "The link is simply full, so more streams cannot help: only moving fewer bytes will.");
        break;
    default:
        break;
    }
}

Cures cures_for(const Point *point, const Verdict *verdict, const Timeline *timeline,
                const Device *device) {
    Offers offers = {point, .verdict = verdict};
    cure_latency(&offers, timeline, device);
    offer_program_cures(&offers);
    offer_the_rest(&offers, timeline, device);
    otherwise(&offers,
              "No single change is known to cure this. The timeline shows where the time goes.");
    return offers.cures;
}
