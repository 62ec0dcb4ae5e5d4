// The library that CUDA loads into a traced program, as CUDA_INJECTION64_PATH asks. It writes the
// process's records to a file of its own, and never disturbs the program.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording/cupti/callbacks.h"
#include "recording/cupti/progress.h"
#include "recording/cupti/record_file.h"
#include "recording/cupti/stopwatch.h"
#include "recording/rank.h"

static pid_t process;

static void put_settings(void) {
    record_file_put((Record){.amount = process, .kind = RECORD_PROCESS}, NULL);
    RankInJob own;
    if (rank_from_environment(&own))
        record_file_put(
            (Record){.amount = own.rank, .id = (uint32_t)own.world, .kind = RECORD_RANK}, NULL);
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
    if (getpid() != process)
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
        cupti_load(&unused) ? cupti_optional("InitializeInjectionNvtx2") : NULL;
    return initialize ? initialize(exports) : 0;
}

static Period period_asked_for(void) {
    char *numbers = getenv(PERIOD_VARIABLE);
    Period period = {0};
    if (numbers) {
        period.from = strtoll(numbers, &numbers, 10);
        period.duration = strtoll(numbers, &numbers, 10);
        period.by_profiler = (int)strtol(numbers, NULL, 10);
    }
    return period;
}

static bool start_recording(Error *error) {
    put_settings();
    Board *board = record_file_open_board(error);
    return board && progress_start(period_asked_for(), board, error);
}

// Once a period has been reported, the folder is gone.
__attribute__((visibility("default"))) int InitializeInjection(void) {
    const char *folder = getenv(RECORDS_FOLDER);
    if (!folder || process)
        return 1;
    process = getpid();
    if (!record_file_open(folder)) {
        if (errno != ENOENT || !period_may_end(period_asked_for()))
            tell("cannot trace process %d: %s: %s", process, folder, strerror(errno));
        return 1;
    }
    char *stopwatch = getenv(STOPWATCH_VARIABLE);
    Error error;
    if (stopwatch ? !start_stopwatch(stopwatch, &error) : !start_recording(&error))
        record_file_put((Record){.kind = RECORD_TROUBLE}, error.text);
    record_file_save();
    return 1;
}
