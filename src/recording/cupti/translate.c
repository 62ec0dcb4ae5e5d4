// One of CUPTI's activity records, as a Record. Newer releases add members to the end of these
// structs, so the oldest supported names serve all.
#include "base/ids.h"
#include "plan/work.h"
#include "recording/cupti/library.h"

static Record of_kernel(const CUpti_ActivityKernel9 *kernel) {
    return (Record){(int64_t)kernel->start,
                    (int64_t)kernel->end,
                    (int64_t)kernel->gridX * kernel->gridY * kernel->gridZ,
                    kernel->correlationId,
                    kernel->streamId,
                    .id = node_id(kernel->graphNodeId),
                    .shared = (uint32_t)(kernel->staticSharedMemory + kernel->dynamicSharedMemory),
                    .block = (uint16_t)(kernel->blockX * kernel->blockY * kernel->blockZ),
                    .registers = kernel->registersPerThread,
                    .kind = RECORD_KERNEL,
                    .device = (uint8_t)kernel->deviceId};
}

static Record of_copy(const CUpti_ActivityMemcpy5 *copy) {
    bool up = copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ||
              copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
    bool down = copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ||
                copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
    bool pageable = (up ? copy->srcKind : copy->dstKind) == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    return (Record){(int64_t)copy->start,
                    (int64_t)copy->end,
                    (int64_t)copy->bytes,
                    copy->correlationId,
                    copy->streamId,
                    .id = node_id(copy->graphNodeId),
                    .kind = up     ? RECORD_UPLOAD
                            : down ? RECORD_DOWNLOAD
                                   : RECORD_DEVICE_COPY,
                    .device = (uint8_t)copy->deviceId,
                    .variety = pageable ? HOST_PAGEABLE : HOST_PINNED};
}

static Record of_peer_copy(const CUpti_ActivityMemcpyPtoP4 *copy) {
    return (Record){(int64_t)copy->start,
                    (int64_t)copy->end,
                    (int64_t)copy->bytes,
                    copy->correlationId,
                    copy->streamId,
                    .id = node_id(copy->graphNodeId),
                    .kind = RECORD_DEVICE_COPY,
                    .device = (uint8_t)copy->deviceId};
}

static Record of_memset(const CUpti_ActivityMemset4 *fill) {
    return (Record){(int64_t)fill->start,  (int64_t)fill->end,
                    (int64_t)fill->bytes,  fill->correlationId,
                    fill->streamId,        .id = node_id(fill->graphNodeId),
                    .kind = RECORD_MEMSET, .device = (uint8_t)fill->deviceId};
}

static Record of_stream(const CUpti_ActivityStream *stream) {
    StreamKind kind = stream->flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL ? STREAM_DEFAULT
                      : stream->flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_DEFAULT
                          ? STREAM_BLOCKING
                          : STREAM_NONBLOCKING;
    return (Record){.amount = (int32_t)stream->priority,
                    .owner = stream->streamId,
                    .kind = RECORD_STREAM,
                    .variety = (uint8_t)kind};
}

static Record of_page_faults(const CUpti_ActivityUnifiedMemoryCounter2 *counter) {
    return (Record){(int64_t)counter->start, (int64_t)counter->end, (int64_t)counter->value,
                    .kind = RECORD_PAGE_FAULTS, .device = (uint8_t)counter->srcId};
}

static Record of_marker(const CUpti_ActivityMarker2 *marker, const char **name) {
    bool starts = marker->flags & CUPTI_ACTIVITY_FLAG_MARKER_START;
    *name = starts ? marker->name : NULL;
    return (Record){*name ? (int64_t)marker->timestamp : 0, (int64_t)marker->timestamp,
                    .owner = marker->objectId.pt.threadId, .id = marker->id, .kind = RECORD_MARKER};
}

static Record of_device(const CUpti_ActivityDevice4 *device) {
    const CUuuid *uuid = device->isMigEnabled ? &device->migUuid : &device->uuid;
    return (Record){.amount = (int64_t)key_of_bytes(uuid, sizeof *uuid),
                    .kind = RECORD_GPU,
                    .device = (uint8_t)device->id};
}

bool translate(const CUpti_Activity *activity, Record *record, const char **name) {
    const void *details = activity;
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        *record = of_kernel(details);
        *name = ((const CUpti_ActivityKernel9 *)details)->name;
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        *record = of_copy(details);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        *record = of_memset(details);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        *record = of_peer_copy(details);
        return true;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        *record = of_page_faults(details);
        return true;
    case CUPTI_ACTIVITY_KIND_STREAM:
        *record = of_stream(details);
        return true;
    case CUPTI_ACTIVITY_KIND_MARKER:
        *record = of_marker(details, name);
        return true;
    case CUPTI_ACTIVITY_KIND_DEVICE:
        *record = of_device(details);
        return ((const CUpti_ActivityDevice4 *)details)->isCudaVisible;
    default:
        return false;
    }
}
