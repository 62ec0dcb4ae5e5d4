#include "recording/cupti/record_file.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/names.h"

enum { BATCH_BYTES = 1 << 23 };

static struct {
    int file;
    Names names;
    atomic_bool has_new_stacks;
    char batches[2][BATCH_BYTES]; // one is filled while the other is written
    int filling;
    size_t used;
} log_file;

static pthread_mutex_t batch_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t write_lock = PTHREAD_MUTEX_INITIALIZER;

void record_file_open(int file) {
    log_file.file = file;
}

// Hold the batch's lock. With `lets_go` this gives that up before it writes, so that the program's
// calls need not wait. After a failed write the file stays cut off, which the reader reports.
static void write_batch(bool lets_go) {
    pthread_mutex_lock(&write_lock);
    const char *batch = log_file.batches[log_file.filling];
    size_t size = log_file.used;
    log_file.filling = !log_file.filling;
    log_file.used = 0;
    if (lets_go)
        pthread_mutex_unlock(&batch_lock);
    if (log_file.file >= 0 && write(log_file.file, batch, size) != (ssize_t)size) {
        tell("cannot write the trace, so it ends here; is the disk under TMPDIR full?");
        log_file.file = -1;
    }
    pthread_mutex_unlock(&write_lock);
}

static void put(const void *bytes, size_t size) {
    if (log_file.used + size > BATCH_BYTES)
        write_batch(false);
    memcpy(log_file.batches[log_file.filling] + log_file.used, bytes, size);
    log_file.used += size;
}

void record_file_put(Record record, const char *name) {

    pthread_mutex_lock(&batch_lock);
    int known = log_file.names.count;
    record.name = name ? (uint32_t)names_add(&log_file.names, name) : 0;
    if (name && log_file.names.count > known) {
        log_file.has_new_stacks |= record.kind == RECORD_STACK;
        Record announcement = {.amount = (int64_t)strnlen(name, LONGEST_NAME), .kind = RECORD_NAME};
        put(&announcement, sizeof announcement);
        put(name, (size_t)announcement.amount);
    }
    put(&record, sizeof record);
    pthread_mutex_unlock(&batch_lock);
}

void record_file_save(void) {
    pthread_mutex_lock(&batch_lock);
    write_batch(true);
}

bool record_file_has_new_stacks(void) {
    return atomic_exchange(&log_file.has_new_stacks, false);
}
