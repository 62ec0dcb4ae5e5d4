#include "recording/record_log.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

enum { BATCH_BYTES = 1 << 23, CALLS_KEPT = 251, MOST_FRAMES = 1 << 19 };

// A call's name is a constant of CUPTI's, so its address is enough to know it by.
typedef struct {
    const char *name;
    uint32_t number;
} KnownCall;

struct RecordLog {
    pthread_mutex_t batch_lock, write_lock;
    int file;
    Names names;
    Ids frames; // each with its caller
    KnownCall calls[CALLS_KEPT];
    long count;
    int filling;
    size_t used;
    char batches[2][BATCH_BYTES]; // one is filled while the other is written
};

RecordLog *record_log_open(int file) {
    RecordLog *log = NEW(RecordLog, 1);
    log->batch_lock = log->write_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    log->file = file;
    return log;
}

// Hold the batch's lock. With `lets_go` this gives that up before it writes, so that the program's
// calls need not wait. After a failed write the file stays cut off, which the reader reports.
static void write_batch(RecordLog *log, bool lets_go) {
    pthread_mutex_lock(&log->write_lock);
    const char *batch = log->batches[log->filling];
    size_t size = log->used;
    log->filling = !log->filling;
    log->used = 0;
    if (lets_go)
        pthread_mutex_unlock(&log->batch_lock);
    if (log->file >= 0 && size > 0 && write(log->file, batch, size) != (ssize_t)size) {
        tell("cannot write the trace, so it ends here; is the disk under TMPDIR full?");
        close(log->file);
        log->file = -1;
    }
    pthread_mutex_unlock(&log->write_lock);
}

static void put(RecordLog *log, const void *bytes, size_t size) {
    if (log->used + size > BATCH_BYTES)
        write_batch(log, false);
    memcpy(log->batches[log->filling] + log->used, bytes, size);
    log->used += size;
}

static uint32_t number_of(RecordLog *log, const char *name) {
    int known = log->names.count;
    int number = names_add(&log->names, name);
    if (number == known) {
        Record announcement = {.amount = (int64_t)strnlen(name, LONGEST_NAME), .kind = RECORD_NAME};
        put(log, &announcement, sizeof announcement);
        put(log, name, (size_t)announcement.amount);
    }
    return (uint32_t)number;
}

static uint32_t number_of_call(RecordLog *log, const char *name) {
    KnownCall *call = &log->calls[(uintptr_t)name % CALLS_KEPT];
    if (call->name != name)
        *call = (KnownCall){.name = name, .number = number_of(log, name)};
    return call->number;
}

void record_log_put(RecordLog *log, Record record, const char *name) {
    pthread_mutex_lock(&log->batch_lock);
    if (name)
        record.name = record.kind == RECORD_CALL ? number_of_call(log, name) : number_of(log, name);
    put(log, &record, sizeof record);
    log->count++;
    pthread_mutex_unlock(&log->batch_lock);
}

static uint32_t put_frame(RecordLog *log, uint32_t caller, uint64_t frame, const Names *texts) {
    uint64_t key = key_of_bytes((uint64_t[]){caller, frame}, 2 * sizeof frame);
    int number = ids_find(&log->frames, key);
    if (number == NONE && log->frames.count < MOST_FRAMES) {
        number = ids_add(&log->frames, key);
        Record record = {.id = caller, .kind = RECORD_FRAME};
        record.name =
            number_of(log, texts ? texts->at[frame] : label("%lx", (unsigned long)frame).text);
        put(log, &record, sizeof record);
    }
    return (uint32_t)(number + 1);
}

uint32_t record_log_put_stack(RecordLog *log, const uint64_t *frames, int count,
                              const Names *texts) {
    uint32_t number = 0;
    pthread_mutex_lock(&log->batch_lock);
    while (count-- > 0 && (number = put_frame(log, number, frames[count], texts)) > 0) {
    }
    pthread_mutex_unlock(&log->batch_lock);
    return number;
}

long record_log_count(RecordLog *log) {
    pthread_mutex_lock(&log->batch_lock);
    long count = log->count;
    pthread_mutex_unlock(&log->batch_lock);
    return count;
}

void record_log_save(RecordLog *log) {
    pthread_mutex_lock(&log->batch_lock);
    write_batch(log, true);
}

void record_log_end(RecordLog *log) {
    record_log_save(log);
    pthread_mutex_lock(&log->write_lock);
    if (log->file >= 0)
        close(log->file);
    log->file = -1;
    pthread_mutex_unlock(&log->write_lock);
}

void record_log_free(RecordLog *log) {
    names_free(&log->names);
    ids_free(&log->frames);
    free(log);
}
