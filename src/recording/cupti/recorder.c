#include "recording/cupti/recorder.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"
#include "recording/cupti/callbacks.h"
#include "recording/cupti/stacks.h"

#define BUFFER_BYTES ((size_t)MIB)

static RecordSink *sink;
static Coverage covered;
static atomic_int buffers_out;
static pthread_mutex_t sink_lock = PTHREAD_MUTEX_INITIALIZER;

// With no buffer, CUPTI drops records and counts them.
static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
    buffers_out += *buffer != NULL;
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
    buffers_out -= buffer != NULL;
    free(buffer);
}

static uint64_t CUPTIAPI host_time(void) {
    return (uint64_t)now_ns();
}

static bool switch_kind(CUpti_ActivityKind kind, bool on, Error *error) {
    return (on ? CUPTI(cuptiActivityEnable(kind)) : CUPTI(cuptiActivityDisable(kind))) ||
           FAIL_IN(error, "activity kind %d", kind);
}

bool recorder_is_available(Error *error) {
    return cupti_load(error);
}

const char *recorder_library_path(void) {
    Dl_info library;
    return dladdr(cupti_optional("cuptiSubscribe"), &library) ? library.dli_fname : NULL;
}

// The subscription comes first. It fails if another profiler has CUPTI, which is then left alone.
bool recorder_prepare(Coverage coverage, RecordSink *new_sink, Error *error) {
    sink = new_sink;
    covered = coverage;
    bool has_calls = coverage != RECORD_ONLY_KERNELS;
    return recorder_is_available(error) &&
           (!has_calls || callbacks_start(coverage == RECORD_EVERYTHING ? sink : NULL, error)) &&
           CUPTI(cuptiActivityRegisterTimestampCallback(host_time)) &&
           CUPTI(cuptiActivityRegisterCallbacks(give_buffer, take_buffer)) &&
           (!has_calls || (switch_kind(CUPTI_ACTIVITY_KIND_STREAM, true, error) &&
                           switch_kind(CUPTI_ACTIVITY_KIND_DEVICE, true, error)));
}

// Work is recorded within the time that calls are, so that all of it has its call.
bool recorder_switch(bool on, Error *error) {
    // The plain KERNEL kind would make kernels run one at a time.
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MARKER};
    if (covered == RECORD_ONLY_KERNELS)
        return switch_kind(kinds[0], on, error);
    bool ok = !on || callbacks_switch(true, error);
    for (int i = 0; ok && i < COUNT_OF(kinds); i++)
        ok = switch_kind(kinds[i], on, error);
    return ok && (on || callbacks_switch(false, error));
}

bool recorder_start(Coverage coverage, RecordSink *new_sink, Error *error) {
    if (!recorder_prepare(coverage, new_sink, error))
        return false;
    if (coverage == RECORD_EVERYTHING)
        stacks_start(NULL);
    return recorder_switch(true, error);
}

bool recorder_is_drained(void) {
    return buffers_out == 0;
}

bool recorder_flush(bool everything, Error *error) {
    return CUPTI(cuptiActivityFlushAll(everything ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0));
}

bool recorder_stream(void *stream, uint32_t *owner, Error *error) {
    return CUPTI(cuptiGetStreamIdEx(NULL, stream, 0, owner));
}
