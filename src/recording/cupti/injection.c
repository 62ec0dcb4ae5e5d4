// The library that CUDA loads into a traced program, as CUDA_INJECTION64_PATH asks. It writes the
// process's records to a file of its own, and never disturbs the program.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "base/thread.h"
#include "recording/cupti/callbacks.h"
#include "recording/cupti/record_file.h"
#include "recording/cupti/stopwatch.h"

#define SAVE_EVERY_US 20000  // which keeps the batches small, and so in the cache
enum { SAVES_A_FLUSH = 10 }; // CUPTI hands over only the buffers whose work has all ended
enum { MOST_MAP_BYTES = 1 << 26 };

static struct {
    pid_t id;
    Path maps; // its copy of /proc/self/maps
    bool ended, is_forked;
} process;

static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;

// The stacks' addresses mean nothing without it. If it cannot be copied, they give no lines.
static void save_maps(void) {
    Error unused;
    char *maps = file_read("/proc/self/maps", MOST_MAP_BYTES, NULL, &unused);
    Output output;

    if (maps && output_open(&output, process.maps, &unused)) {
        fputs(maps, output.file);
        output_close(&output, &unused);
    }
    free(maps);
}

static bool flush(bool last) {
    Error error;
    pthread_mutex_lock(&flush_lock);
    bool going = !process.ended;
    if (going && !recorder_flush(last, &error))
        record_file_put((Record){.kind = RECORD_TROUBLE}, error.text);
    else if (going && last)
        record_file_put((Record){.kind = RECORD_END}, NULL);
    if (going && record_file_has_new_stacks())
        save_maps();
    process.ended |= last;
    record_file_save();
    pthread_mutex_unlock(&flush_lock);
    return going;
}

static void *flush_now_and_then(void *unused) {
    do {
        for (int i = 0; i < SAVES_A_FLUSH; i++) {
            usleep(SAVE_EVERY_US);
            record_file_save();
        }
    } while (flush(false));
    return unused;
}

// A forked child must leave the file alone, and may have been born with a lock held.
static void note_fork(void) {
    process.is_forked = true;
    callbacks_stop();
}

static void flush_at_exit(void) {
    if (!process.is_forked)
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
    record_file_put((Record){.amount = process.id, .kind = RECORD_PROCESS}, NULL);
    const char *connections = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    const char *loading = getenv("CUDA_MODULE_LOADING");
    if (connections)
        record_file_put(
            (Record){.amount = strtol(connections, NULL, 10), .kind = RECORD_CONNECTIONS}, NULL);
    if (loading && strcasecmp(loading, "EAGER") == 0)
        record_file_put((Record){.kind = RECORD_EAGER_LOADING}, NULL);
}

// The file then holds nothing but the window's two times.
static void save_stopwatch(void) {
    Record window = {.kind = RECORD_END};
    stopwatch_read(&window.start, &window.end);
    if (getpid() != process.id)
        return;
    record_file_put(window, NULL);
    record_file_save();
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
    if (!folder || process.id)
        return 1;
    char *path = new_text("%s/XXXXXX" RECORDS_SUFFIX, folder);
    process.id = getpid();
    int file = mkostemps(path, (int)strlen(RECORDS_SUFFIX), O_CLOEXEC);
    SET_TEXT(process.maps.text, "%s" MAPS_SUFFIX, path);
    record_file_open(file);
    char *stopwatch = getenv(STOPWATCH_VARIABLE);
    Error error;
    if (file < 0)
        tell("cannot trace process %d: %s: %s", process.id, path, strerror(errno));
    else if (stopwatch ? !start_stopwatch(stopwatch, &error)
                       : !recorder_start(RECORD_EVERYTHING, record_file_put, &error) ||
                             !start_flushing(&error))
        record_file_put((Record){.kind = RECORD_TROUBLE}, error.text);
    if (!stopwatch)
        put_settings();
    record_file_save();
    free(path);
    return 1;
}
