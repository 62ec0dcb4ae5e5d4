#include "analysis/cure.h"

#include <sys/param.h>

#include "analysis/advice.h"
#include "config/edit.h"
#include "config/kinds.h"
#include "plan/plan.h"

typedef struct {
    const Point *sick;
    Cures cures;
} Doctor;

// Passes over a change that changes nothing, or that cannot work.
static void offer(Doctor *doctor, Point cured, const char *advice) {
    KeySet changed = point_differences(doctor->sick, &cured);
    // Only its author knows what shapes the user's kernel can take.
    const KeySet shape = KEY_BIT(KEY_GRID) | KEY_BIT(KEY_BLOCK) | KEY_BIT(KEY_SHARED);
    KeySet fixed = idle_keys(&cured) | (cured.kind == KIND_OWN_KERNEL ? shape : 0);
    Error why_not;
    if (!changed || (changed & fixed) || !plan_is_possible(&cured, &why_not) ||
        doctor->cures.count == MOST_CURES)
        return;
    Cure *cure = &doctor->cures.at[doctor->cures.count++];
    cure->point = cured;
    SET_TEXT(cure->remedy.change, "%s", point_describe(&cured, changed).text);
    SET_TEXT(cure->remedy.advice, "%s", advice);
}

static void offer_key(Doctor *doctor, KeyId key, int64_t value, const char *advice) {
    offer(doctor, with_key(doctor->sick, key, value), advice);
}

static void otherwise(Doctor *doctor, const char *advice) {
    if (doctor->cures.count > 0)
        return;
    SET_TEXT(doctor->cures.at[0].remedy.advice, "%s", advice);
    doctor->cures.count = 1;
}

static void cure_launch(Doctor *doctor) {
    const Point *sick = doctor->sick;
    if (sick->launch == LAUNCH_GATED) {
        otherwise(
            doctor,
            "The gate already hides the host's calls. What is left is the device's own dispatch.");
        return;
    }
    if (sick->launch != LAUNCH_FUSED && sick->streams > 1) {
        offer_key(doctor, KEY_LAUNCH, LAUNCH_GRAPH, GRAPH_ADVICE);
        if (sick->launch != LAUNCH_GRAPH)
            offer_key(doctor, KEY_LAUNCH, LAUNCH_THREADS,
                      "Feed the streams from several host threads.");
    }
    offer_key(doctor, KEY_LAUNCH, LAUNCH_FUSED,
              sick->streams > 1
                  ? FUSE_ADVICE
                  : "Put the kernel and the copy in one stream, with no event between them.");
    offer_key(
        doctor, KEY_RESULT, RESULT_MAPPED,
        "Let the kernels write their results to memory from cudaHostAlloc, and drop the copy.");
    otherwise(doctor, "This is the cost of launching at all. Give each launch more work.");
}

static void cure_serial(Doctor *doctor) {
    Point cured = without_default_stream(doctor->sick);
    if (cured.launch == LAUNCH_SERIAL)
        cured.launch = LAUNCH_STREAMS;
    offer(doctor, cured, STREAMS_ADVICE);
}

static void cure_host_block(Doctor *doctor, Detail detail) {
    const Point *sick = doctor->sick;
    if (detail == DETAIL_PAGEABLE)
        offer_key(doctor, KEY_HOST_MEMORY, HOST_PINNED, PIN_ADVICE);
    else if (detail == DETAIL_SYNC)
        offer(
            doctor, without_steps(sick, DO_SYNC, DO_SYNC),
            "Take cudaStreamSynchronize out of the loop, and wait once when everything is issued.");
    else if (detail == DETAIL_ALLOCATION)
        offer(doctor, without_steps(sick, DO_MALLOC, DO_FREE), ALLOCATION_ADVICE);
    else if (detail == DETAIL_BLOCKING_LAUNCH)
        offer_key(doctor, KEY_LAUNCH_BLOCKING, 0, BLOCKING_LAUNCH_ADVICE);
    else
        offer_key(doctor, KEY_LAUNCH, LAUNCH_GRAPH, GRAPH_ADVICE);
}

static void cure_queues(Doctor *doctor) {
    offer_key(doctor, KEY_ORDER, ORDER_BREADTH, BREADTH_ADVICE);
    offer_key(doctor, KEY_CONNECTIONS, MOST_CONNECTIONS, CONNECTIONS_ADVICE);
    offer(doctor, without_steps(doctor->sick, DO_EVENT, DO_EVENT),
          "Drop the timing events, or create them with cudaEventDisableTiming.");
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
static void cure_sm_resources(Doctor *doctor, const Timeline *timeline, const Device *device) {
    const Point *sick = doctor->sick;
    const Span *kernel = largest_kernel(timeline);
    int64_t kernels =
        sick->launch == LAUNCH_FUSED ? 1 : MIN(sick->streams, device->resident_kernels);
    int64_t wanted = howmany(kernels * kernel->grid, device->sms); // blocks an SM
    int64_t block = kernel->footprint.block;
    SmResource scarce = scarcest_resource(device, kernel->footprint);
    if (scarce == SM_SHARED) {
        int64_t room =
            device->shared_per_sm / MIN(wanted, device->blocks_per_sm) - device->shared_reserved;
        offer(doctor, with_at_most(sick, KEY_SHARED, MAX(0, room) / KIB * KIB),
              "Use less shared memory a block, such as with smaller tiles.");
    } else if (scarce == SM_BLOCK_SLOTS) {
        int64_t merged = howmany(wanted, device->blocks_per_sm);
        if (wanted * block <= device->threads_per_sm && merged * block <= device->threads_per_block)
            offer(doctor, with_merged_blocks(sick, merged),
                  "Put the same threads in fewer, larger blocks.");
    } else if (wanted <= device->blocks_per_sm &&
               kernel->grid < (int64_t)kernel->blocks_per_sm * device->sms) {
        int64_t room = block * kernel->blocks_per_sm / wanted / WARP * WARP;
        if (room > 0)
            offer(doctor, with_at_most(sick, KEY_BLOCK, room),
                  "Use fewer threads a block, if the kernel can do its work with them. If it "
                  "cannot, the GPU is full and streams cannot help.");
    }
    otherwise(doctor, FULL_ADVICE);
}

static void cure_copy_engine(Doctor *doctor) {
    offer_key(doctor, KEY_HOST_MEMORY, HOST_PINNED, PIN_ADVICE);
    offer(doctor, with_largest_copy_last(doctor->sick), SMALL_COPIES_ADVICE);
    otherwise(doctor,
              "The link is simply full, so streams cannot help: only moving fewer bytes will.");
}

static void prescribe(Doctor *doctor, const Verdict *verdict, const Timeline *timeline,
                      const Device *device) {
    switch (verdict->limit) {
    case LIMIT_LAUNCH:
        cure_launch(doctor);
        break;
    case LIMIT_SERIAL:
        cure_serial(doctor);
        break;
    case LIMIT_HOST_BLOCK:
        cure_host_block(doctor, verdict->detail);
        break;
    case LIMIT_HOST_WORK:
        offer(doctor, with_cpu_last(doctor->sick), CPU_LAST_ADVICE);
        otherwise(doctor, "The CPU's own work takes the time, so streams cannot help.");
        break;
    case LIMIT_LAUNCH_HELD:
        offer(doctor, with_query_after_kernels(doctor->sick), FLUSH_ADVICE);
        break;
    case LIMIT_DEFAULT_STREAM:
        offer_key(doctor, KEY_STREAM_KIND, STREAM_NONBLOCKING, NONBLOCKING_ADVICE);
        break;
    case LIMIT_QUEUES:
        cure_queues(doctor);
        break;
    case LIMIT_SM_RESOURCES:
        if (verdict->detail == DETAIL_SHARED_MEMORY && split_is_too_small(timeline, device))
            otherwise(doctor, CARVEOUT_ADVICE);
        else
            cure_sm_resources(doctor, timeline, device);
        break;
    case LIMIT_GRID_LIMIT:
        offer_key(doctor, KEY_LAUNCH, LAUNCH_FUSED, FUSE_ADVICE);
        otherwise(doctor, FUSE_ADVICE);
        break;
    case LIMIT_CONTENTION:
        otherwise(doctor, FULL_ADVICE);
        break;
    case LIMIT_COPY_ENGINE:
        cure_copy_engine(doctor);
        break;
    case LIMIT_LAZY_LOAD:
        offer_key(doctor, KEY_START, START_WARM, PRELOAD_ADVICE);
        break;
    default:
        break;
    }
}

Cures cures_for(const Point *point, const Verdict *verdict, const Timeline *timeline,
                const Device *device) {
    Doctor doctor = {.sick = point};
    prescribe(&doctor, verdict, timeline, device);
    otherwise(&doctor, NO_ADVICE);
    return doctor.cures;
}
