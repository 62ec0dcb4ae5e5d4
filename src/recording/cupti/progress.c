#include "recording/cupti/progress.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "recording/cupti/callbacks.h"
#include "recording/cupti/record_file.h"
#include "recording/cupti/stacks.h"

#define SAVE_EVERY_US 20000  // which keeps the batches small, and so in the cache
enum { SAVES_A_FLUSH = 10 }; // CUPTI hands over only the buffers whose work has all ended
enum { MOST_SAVES_TO_DRAIN = 100 };

static struct {
    Period period;
    Board *board;
    pthread_mutex_t lock;
    _Atomic int64_t until;
    atomic_bool is_on;
    bool is_forked;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER, .until = INT64_MAX};

static void report(const Error *error) {
    record_file_put((Record){.kind = RECORD_TROUBLE}, error->text);
}

static void begin(bool is_late) {
    Error error;
    pthread_mutex_lock(&process.lock);
    Progress waiting = NOT_YET_RECORDING;
    if (atomic_compare_exchange_strong(&process.board->progress, &waiting, RECORDING)) {
        if (is_late)
            record_file_put((Record){.owner = BY_STREAMLAB, .kind = RECORD_PROFILER, .variety = 1},
                            NULL);
        if (!recorder_switch(true, &error))
            report(&error);
        if (process.period.duration > 0)
            process.until = now_ns() + process.period.duration;
        process.is_on = true;
    }
    pthread_mutex_unlock(&process.lock);
}

static void switch_off(void) {
    Error error;
    pthread_mutex_lock(&process.lock);
    if (atomic_exchange(&process.is_on, false) && process.board->progress == RECORDING &&
        !recorder_switch(false, &error))
        report(&error);
    pthread_mutex_unlock(&process.lock);
}

// It has a lock of its own, since a callback must never wait for CUPTI to flush.
static void flush(Progress next) {
    bool last = next > RECORDING;
    static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;
    Error error;
    pthread_mutex_lock(&flush_lock);
    if (process.board->progress <= RECORDING) {
        if (!recorder_flush(last, &error))
            report(&error);
        else if (last)
            record_file_put((Record){.kind = RECORD_END}, NULL);
        record_file_save_maps();
        if (last) {
            record_file_end();
            process.board->progress = next;
        } else {
            record_file_save();
        }
    }
    pthread_mutex_unlock(&flush_lock);
}

// The work that has been launched is given some time to end. CUPTI stays attached, though it goes
// on slowing launches a little: cuptiFinalize() waits for the device, and has crashed programs.
static void finish_early(void) {
    switch_off();
    for (int i = 0; i < MOST_SAVES_TO_DRAIN && !recorder_is_drained(); i++) {
        usleep(SAVE_EVERY_US);
        flush(RECORDING);
    }
    flush(RAN_ON);
    callbacks_stop();
}

static void *keep_time(void *unused) {
    for (int saves = 1; now_ns() < process.until && !record_file_is_full(); saves++) {
        usleep(SAVE_EVERY_US);
        if (!process.period.by_profiler && now_ns() >= process.period.from)
            begin(true);
        if (saves % SAVES_A_FLUSH == 0 && process.is_on)
            flush(RECORDING);
        else
            record_file_save();
    }
    finish_early();
    return unused;
}

static bool wants(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name) {
    (void)domain, (void)id;
    return strstr(name, "ProfilerStart") || strstr(name, "ProfilerStop");
}

static void listen_to(const CUpti_CallbackData *data) {
    static _Thread_local int depth; // the runtime's call makes the driver's
    depth += data->callbackSite == CUPTI_API_ENTER ? 1 : -1;
    bool starts = strstr(data->functionName, "Start") != NULL;
    if (starts && depth > 0 && now_ns() >= process.period.from) {
        begin(true);
    } else if (!starts && depth == 0 && process.is_on) {
        switch_off();
        process.until = 0;
    }
}

// A forked child must leave the files alone, and may have been born with a lock held.
static void note_fork(void) {
    process.is_forked = true;
    callbacks_stop();
}

static void flush_at_exit(void) {
    if (!process.is_forked)
        flush(LEFT);
}

bool progress_start(Period period, Board *board, Error *error) {
    process.period = period;
    process.board = board;
    if (period.by_profiler)
        callback_listener = (Listener){.wants = wants, .take = listen_to};
    if (!recorder_prepare(RECORD_EVERYTHING, record_file_put, error))
        return false;
    stacks_start(board);
    if (!period.by_profiler && now_ns() >= period.from)
        begin(false);
    pthread_t thread;
    return quiet_thread_start(&thread, keep_time, NULL, error) && pthread_detach(thread) == 0 &&
           ((atexit(flush_at_exit) == 0 && pthread_atfork(NULL, NULL, note_fork) == 0) ||
            FAIL(error, "atexit failed"));
}
