#include "recording/import/processes.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "recording/import/reader.h"

enum { MOST_PROCESSES = 4 * MOST_RANKS, MOST_CHANGES_EACH = 4 };

static const FileProcess unseen = {.first = INT64_MAX, .rank = NONE};

Processes no_processes(void) {
    Processes processes = {.own.rank = NONE};
    PUSH(processes.at, processes.count, unseen);
    return processes;
}

void processes_free(Processes *processes) {
    ids_free(&processes->keys);
    free(processes->at);
}

void come_to_event(Processes *processes, const char *pid, const char *rank) {
    if (!pid && !*rank)
        return;
    uint64_t key = *rank ? ~key_of_bytes(rank, strlen(rank)) : key_of_bytes(pid, strlen(pid));
    int process = MIN(ids_add(&processes->keys, key), MOST_PROCESSES - 1);
    if (process == processes->count)
        PUSH(processes->at, processes->count, unseen);
    if (*rank)
        processes->at[process].rank = (int)MAX(0, MIN(strtol(rank, NULL, 10), INT32_MAX - 1));
    processes->changes += !*rank && process != processes->current;
    processes->current = (uint16_t)process;
}

uint16_t process_seen_at(Processes *processes, int64_t time) {
    FileProcess *own = &processes->at[processes->current];
    own->first = MIN(own->first, time);
    return processes->current;
}

void process_calls_cuda(Processes *processes, int64_t pid) {
    processes->at[processes->current].pid = pid ? pid : NONE;
}

static void describe(Recording *recording, int number, int64_t pid, RankInJob place) {
    recording_add(recording, (Record){.amount = MAX(0, pid),
                                      .process = (uint16_t)number,
                                      .kind = RECORD_PROCESS,
                                      .variety = PYTORCH});
    if (place.rank != NONE)
        recording_add(recording, (Record){.amount = place.rank,
                                          .id = (uint32_t)place.world,
                                          .process = (uint16_t)number,
                                          .kind = RECORD_RANK});
}

// Whatever other pids a file has, it is of one process if only one calls CUDA.
static void make_one(const Processes *processes, Recording *recording) {
    int64_t pid = 0;
    for (int i = 0; i < processes->count; i++)
        pid = MAX(pid, processes->at[i].pid);
    const Records lists[] = {recording->calls, recording->work, recording->ranges,
                             recording->facts};
    for (int list = 0; list < COUNT_OF(lists) && processes->count > 1; list++)
        for (int i = 0; i < lists[list].count; i++)
            lists[list].at[i].process = 0;
    recording->processes = 1;
    describe(recording, 0, pid, processes->own);
}

bool settle_processes(const Processes *processes, Recording *recording, Error *error) {
    int callers = 0;
    int64_t first = INT64_MAX;
    for (const FileProcess *own = processes->at; own < processes->at + processes->count; own++) {
        callers += own->pid != 0;
        first = MIN(first, own->first);
    }
    recording->zero = first < INT64_MAX ? first + CLOCK_OFFSET : 0;
    if (callers <= 1) {
        make_one(processes, recording);
        return true;
    }
    if (processes->changes > MOST_CHANGES_EACH * processes->count)
        return FAIL(error, "it merges several processes, whose kernels cannot be told apart; "
                           "explain their own files together");
    recording->processes = processes->count;
    for (int i = 0; i < processes->count; i++) {
        const FileProcess *own = &processes->at[i];
        describe(recording, i, own->pid,
                 (RankInJob){.rank = own->rank, .world = processes->own.world});
        recording_add(recording,
                      (Record){.start = own->first < INT64_MAX ? own->first + CLOCK_OFFSET : 0,
                               .owner = (uint32_t)i,
                               .process = (uint16_t)i,
                               .kind = RECORD_CLOCK});
    }
    return true;
}
