#include "recording/cupti/recorder.h"

#include <pthread.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"
#include "recording/cupti/callbacks.h"
#include "recording/cupti/translate.h"

#define BUFFER_BYTES ((size_t)MIB)

static RecordSink *sink;
static pthread_mutex_t sink_lock = PTHREAD_MUTEX_INITIALIZER;

// With no buffer, CUPTI drops records and counts them.
static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
    (void)size;
    pthread_mutex_lock(&sink_lock);
    for (CUpti_Activity *activity = NULL;
         cupti.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS;) {
        Record record;
        const char *name = NULL;
        if (translate(activity, &record, &name))
            sink(record, record.kind == RECORD_KERNEL && !name ? "unknown" : name);
    }
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped > 0)
        sink((Record){.amount = (int64_t)dropped, .kind = RECORD_DROPPED}, NULL);
    pthread_mutex_unlock(&sink_lock);
    free(buffer);
}

static uint64_t CUPTIAPI host_time(void) {
    return (uint64_t)now_ns();
}

static bool enable(CUpti_ActivityKind kind, Error *error) {
    return CUPTI(cuptiActivityEnable(kind)) || FAIL_IN(error, "activity kind %d", kind);
}

static bool record_the_rest(Coverage coverage, Error *error) {
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
        CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_MARKER,  CUPTI_ACTIVITY_KIND_DEVICE};
    bool ok = true;
    for (int i = 0; ok && i < COUNT_OF(kinds); i++)
        ok = enable(kinds[i], error);
    return ok && callbacks_start(coverage == RECORD_EVERYTHING ? sink : NULL, error);
}

bool recorder_is_available(Error *error) {
    return cupti_load(error);
}

bool recorder_start(Coverage coverage, RecordSink *new_sink, Error *error) {
    sink = new_sink;
    // The plain KERNEL kind would make kernels run one at a time.
    return recorder_is_available(error) &&
           CUPTI(cuptiActivityRegisterTimestampCallback(host_time)) &&
           CUPTI(cuptiActivityRegisterCallbacks(give_buffer, take_buffer)) &&
           enable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, error) &&
           (coverage == RECORD_ONLY_KERNELS || record_the_rest(coverage, error));
}

bool recorder_flush(bool everything, Error *error) {
    return CUPTI(cuptiActivityFlushAll(everything ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0));
}

bool recorder_stream(void *stream, uint32_t *owner, Error *error) {
    return CUPTI(cuptiGetStreamIdEx(NULL, stream, 0, owner));
}
