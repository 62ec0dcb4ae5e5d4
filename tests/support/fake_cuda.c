// Stands for CUDA and CUPTI in a program that `streamlab-fake trace` runs. Its calls do nothing but
// leave the records that real ones would, through the tracer's own code.
#include "support/fake_cuda.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "recording/cupti/record_file.h"
#include "recording/cupti/stacks.h"
#include "recording/evidence/copies.h"
#include "recording/period.h"

enum { CALL_NS = 4000 };

static Board *board;
static int64_t until = INT64_MAX;
static atomic_uint correlations, streams;
static _Thread_local int64_t busy_until;
static _Thread_local uint32_t stream;

static void finish(Progress progress) {
    if (board->progress != RECORDING)
        return;
    record_file_put((Record){.kind = RECORD_END}, NULL);
    record_file_save_maps();
    record_file_end();
    board->progress = progress;
}

static void finish_at_exit(void) {
    finish(LEFT);
}

static void tell_seen(uint32_t correlation, Seen seen, uint32_t apart) {
    record_file_put(
        (Record){.amount = seen, .correlation = correlation, .id = apart, .kind = RECORD_SEEN},
        NULL);
}

__attribute__((constructor)) static void start(void) {
    Error error;
    const char *folder = getenv(RECORDS_FOLDER);
    const char *period = getenv(PERIOD_VARIABLE);
    if (!folder || !period || !record_file_open(folder) ||
        !(board = record_file_open_board(&error)) || atexit(finish_at_exit) != 0)
        abort();
    int64_t duration = strtoll(period + strcspn(period, " "), NULL, 10);
    if (duration > 0)
        until = now_ns() + duration;
    record_file_put((Record){.kind = RECORD_EAGER_LOADING}, NULL);
    stacks_start(board);
    copies_start((Witness){.tell = tell_seen, .miss = record_file_note});
    board->progress = RECORDING;
}

static Record begin_call(void) {
    stacks_note_issuer();
    stream = stream ? stream : ++streams;
    Record call = {
        .start = now_ns(), .correlation = ++correlations, .owner = (uint32_t)pthread_self()};
    busy_wait(CALL_NS);
    return call;
}

static void queue(Record call, Record work, int64_t length) {
    work.start = MAX(busy_until, now_ns());
    busy_until = work.end = work.start + length;
    work.correlation = call.correlation;
    work.owner = stream;
    record_file_put(work, work.kind == RECORD_KERNEL ? "work" : NULL);
}

static void end_call(Record call, const char *name, const Copy *copy) {
    call.end = now_ns();
    if (copy)
        copies_after_copy(*copy);
    if (copy ? !copy->is_upload : strstr(name, "Synchronize") != NULL)
        copies_after_wait();
    call.id = stacks_take(&(bool){false});
    call.amount = now_ns() - call.end;
    record_file_put(call, name);
    if (call.end > until)
        finish(RAN_ON);
}

void cudaLaunchKernel(int microseconds, int argument) {
    copies_before_work(true);
    Record call = begin_call();
    call.numbers = (uint16_t)(argument + 1);
    queue(call, (Record){.amount = 1000 + microseconds, .block = 128, .kind = RECORD_KERNEL},
          1000L * microseconds);
    end_call(call, "cudaLaunchKernel", NULL);
}

void cudaStreamSynchronize(void) {
    copies_before_wait();
    Record call = begin_call();
    record_file_put(
        (Record){.correlation = call.correlation, .owner = stream, .kind = RECORD_STREAM_TARGET},
        NULL);
    busy_wait(busy_until - now_ns());
    end_call(call, "cudaStreamSynchronize", NULL);
}

void cudaMemcpy(void *host, size_t size, bool is_upload) {
    if (is_upload) {
        copies_before_work(false);
    } else {
        copies_before_download((uintptr_t)host, size);
        copies_before_wait();
    }
    Record call = begin_call();
    queue(call,
          (Record){.amount = (int64_t)size, .kind = is_upload ? RECORD_UPLOAD : RECORD_DOWNLOAD},
          100000);
    busy_wait(busy_until - now_ns());
    end_call(call, "cudaMemcpy",
             &(Copy){.host = (uintptr_t)host,
                     .size = size,
                     .is_upload = is_upload,
                     .correlation = call.correlation,
                     .place = is_upload});
}
