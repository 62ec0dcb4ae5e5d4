#include "recording/sampling/snapshots.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>

#include "base/perf.h"

#ifdef __x86_64__
#include <asm/perf_regs.h>
#define REGISTERS (1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP)
#else
#define REGISTERS 0 // which Linux refuses
#endif

enum { RING_BYTES = 1 << 19 }; // what anyone may lock for each core

typedef struct {
    struct perf_event_header header;
    uint64_t time, abi;
    uint64_t frame, stack, address;
    uint64_t room; // the stack follows, and then how much of the room it fills
} Sample;

static size_t mapped_bytes(void) {
    return (size_t)getpagesize() + RING_BYTES;
}

// Only a privileged user may sample the time in system calls too.
Snapshots snapshots_open(pid_t thread, int64_t period) {
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = (uint64_t)period,
                                    .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                                                   PERF_SAMPLE_STACK_USER,
                                    .sample_regs_user = REGISTERS,
                                    .sample_stack_user = STACK_WORDS * sizeof(uintptr_t),
                                    .use_clockid = 1,
                                    .clockid = CLOCK_MONOTONIC};
    int file = perf_open(event, thread);
    event.exclude_kernel = 1;
    if (file < 0)
        file = perf_open(event, thread);
    if (file < 0)
        return (Snapshots){.why_not = errno == ESRCH   ? NULL
                                      : REGISTERS == 0 ? "that is done only on x86-64"
                                                       : perf_refusal(errno)};
    void *ring = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (ring != MAP_FAILED)
        return (Snapshots){.file = file, .ring = ring};
    close(file);
    return (Snapshots){.why_not = "locked memory ran out, which ulimit -l raises"};
}

void snapshots_close(Snapshots *snapshots) {
    if (!snapshots->ring)
        return;
    munmap(snapshots->ring, mapped_bytes());
    close(snapshots->file);
    snapshots->ring = NULL;
}

void snapshots_set_period(const Snapshots *snapshots, int64_t period) {
    if (snapshots->ring)
        ioctl(snapshots->file, PERF_EVENT_IOC_PERIOD, &period);
}

static void copy_out(const Snapshots *snapshots, uint64_t from, void *to, size_t size) {
    const char *data = (const char *)snapshots->ring + getpagesize();
    size_t first = MIN(size, RING_BYTES - from % RING_BYTES);
    memcpy(to, data + from % RING_BYTES, first);
    memcpy((char *)to + first, data, size - first);
}

bool snapshots_next(const Snapshots *snapshots, Snapshot *snapshot, int64_t *time) {
    struct perf_event_mmap_page *ends = snapshots->ring;
    bool found = false;
    while (!found && ends &&
           ends->data_tail < __atomic_load_n(&ends->data_head, __ATOMIC_ACQUIRE)) {
        Sample sample;
        uint64_t at = ends->data_tail;
        copy_out(snapshots, at, &sample, sizeof sample);
        found = sample.header.type == PERF_RECORD_SAMPLE && sample.abi == PERF_SAMPLE_REGS_ABI_64 &&
                sample.room == sizeof snapshot->words;
        if (found) {
            uint64_t filled = 0;
            copy_out(snapshots, at + sizeof sample + sample.room, &filled, sizeof filled);
            copy_out(snapshots, at + sizeof sample, snapshot->words, filled);
            snapshot->word_count = filled / sizeof *snapshot->words;
            snapshot->address = sample.address;
            snapshot->stack = sample.stack;
            snapshot->frame = sample.frame;
            *time = (int64_t)sample.time;
        }
        __atomic_store_n(&ends->data_tail, at + sample.header.size, __ATOMIC_RELEASE);
    }
    return found;
}
