// The library that CUDA loads into a traced program, as CUDA_INJECTION64_PATH asks. It writes the
// process's records to a file of its own, and never disturbs the program.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "base/thread.h"
#include "cupti/callbacks.h"
#include "cupti/stopwatch.h"

#define FLUSH_EVERY_US 200000 // CUPTI hands over only the buffers whose work has all ended
enum {
    BATCH_BYTES = 1 << 24, // what a program can fill between two flushes, as a rule
    MOST_MAP_BYTES = 1 << 26
};

static struct {
    pid_t process;
    int file;
    char *maps; // the path of its copy of /proc/self/maps
    atomic_bool has_new_stacks;
    Names names;
    char batches[2][BATCH_BYTES]; // one is filled while the other is written
    int filling;
    size_t used;
    bool ended, is_forked;
} log_file;

static pthread_mutex_t batch_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t write_lock = PTHREAD_MUTEX_INITIALIZER;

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

static void put_record(Record record, const char *name) {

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

static void save_batch(void) {
    pthread_mutex_lock(&batch_lock);
    write_batch(true);
}

// The stacks' addresses mean nothing without it. If it cannot be copied, they give no lines.
static void save_maps(void) {
    Error unused;
    char *maps = file_read("/proc/self/maps", MOST_MAP_BYTES, NULL, &unused);
    Output output;
    Path path;
    SET_TEXT(path.text, "%s", log_file.maps);
    if (maps && output_open(&output, path, &unused)) {
        fputs(maps, output.file);
        output_close(&output, &unused);
    }
    free(maps);
}

static bool flush(bool last) {
    Error error;
    pthread_mutex_lock(&flush_lock);
    bool going = !log_file.ended;
    if (going && !recorder_flush(last, &error))
        put_record((Record){.kind = RECORD_TROUBLE}, error.text);
    else if (going && last)
        put_record((Record){.kind = RECORD_END}, NULL);
    if (going && atomic_exchange(&log_file.has_new_stacks, false))
        save_maps();
    log_file.ended |= last;
    save_batch();
    pthread_mutex_unlock(&flush_lock);
    return going;
}

static void *flush_now_and_then(void *unused) {
    do
        usleep(FLUSH_EVERY_US);
    while (flush(false));
    return unused;
}

// A forked child must leave the file alone, and may have been born with a lock held.
static void note_fork(void) {
    log_file.is_forked = true;
    callbacks_stop();
}

static void flush_at_exit(void) {
    if (!log_file.is_forked)
        flush(true);
}

// The program's signals stay with its own threads.
static bool start_flushing(Error *error) {
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = thread_start(&thread, flush_now_and_then, NULL, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started && ((atexit(flush_at_exit) == 0 && pthread_atfork(NULL, NULL, note_fork) == 0) ||
                       FAIL(error, "atexit failed"));
}

static void put_settings(void) {
    put_record((Record){.amount = log_file.process, .kind = RECORD_PROCESS}, NULL);
    const char *connections = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    const char *loading = getenv("CUDA_MODULE_LOADING");
    if (connections)
        put_record((Record){.amount = strtol(connections, NULL, 10), .kind = RECORD_CONNECTIONS},
                   NULL);
    if (loading && strcasecmp(loading, "EAGER") == 0)
        put_record((Record){.kind = RECORD_EAGER_LOADING}, NULL);
}

// The file then holds nothing but the window's two times.
static void save_stopwatch(void) {
    Record window = {.kind = RECORD_END};
    stopwatch_read(&window.start, &window.end);
    if (getpid() != log_file.process)
        return;
    put_record(window, NULL);
    save_batch();
}

static bool start_stopwatch(char *numbers, Error *error) {
    Stopwatch watch = {.first = (int)strtol(numbers, &numbers, 10)};
    watch.last = (int)strtol(numbers, &numbers, 10);
    watch.after_first = (int)strtol(numbers, &numbers, 10);
    return stopwatch_start(watch, error) &&
           (atexit(save_stopwatch) == 0 || FAIL(error, "atexit failed"));
}

// NVTX calls this, as NVTX_INJECTION64_PATH asks. CUPTI takes the ranges from there.
__attribute__((visibility("default"))) int InitializeInjectionNvtx2(void *exports) {
    Error unused; // InitializeInjection() reports it
    int (*initialize)(void *) =
        cupti_load(&unused) ? library_optional(CUPTI_LIBRARY, "InitializeInjectionNvtx2") : NULL;
    return initialize ? initialize(exports) : 0;
}

__attribute__((visibility("default"))) int InitializeInjection(void) {
    const char *folder = getenv(RECORDS_FOLDER);
    if (!folder || log_file.process)
        return 1;
    char *path = new_text("%s/XXXXXX" RECORDS_SUFFIX, folder);
    log_file.process = getpid();
    log_file.file = mkostemps(path, (int)strlen(RECORDS_SUFFIX), O_CLOEXEC);
    log_file.maps = new_text("%s" MAPS_SUFFIX, path);
    char *stopwatch = getenv(STOPWATCH_VARIABLE);
    Error error;
    if (log_file.file < 0)
        tell("cannot trace process %d: %s: %s", log_file.process, path, strerror(errno));
    else if (stopwatch ? !start_stopwatch(stopwatch, &error)
                       : !recorder_start(RECORD_EVERYTHING, put_record, &error) ||
                             !start_flushing(&error))
        put_record((Record){.kind = RECORD_TROUBLE}, error.text);
    if (!stopwatch)
        put_settings();
    save_batch();
    free(path);
    return 1;
}
