#include "recording/sampling/sampled.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "recording/record_log.h"
#include "recording/sampling/snapshots.h"
#include "recording/sampling/thread_state.h"

enum { TICKS_A_NATIVE_SAMPLE = 4, SAMPLES_BEFORE_SLOWING = 200000, PAGE_WORDS = 512 };

typedef struct {
    pid_t number; // 0 for an empty seat
    uint32_t owner;
    int state_file;
    Snapshots snapshots;
} Thread;

struct Sampled {
    const Board *board;
    pid_t id;
    bool is_readable, is_gone;
    RecordLog *log;
    Python python;
    Unwinder *unwinder;
    Names notes;
    Thread threads[SEATS];
    int64_t ticks, stride; // a sample is due at every so many
    int samples;           // at this stride
    Snapshot snapshot;
};

static void note_missing(Sampled *process, const char *what) {
    int known = process->notes.count;
    if (names_add(&process->notes, what) == known)
        record_log_put(process->log, (Record){.kind = RECORD_TROUBLE, .variety = 1}, what);
}

static const Board *map_board(Path path) {
    struct stat facts;
    int file = open(path.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    Board *board = fstat(file, &facts) == 0 && facts.st_size == sizeof *board
                       ? mmap(NULL, sizeof *board, PROT_READ, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    if (board != MAP_FAILED && board->address)
        return board;
    if (board != MAP_FAILED)
        munmap(board, sizeof *board);
    return NULL;
}

// In another namespace its number may be a stranger's, so its board must be found where it says. A
// process that has ended, and has not been waited for, has no memory to read.
static bool can_read_board(const Sampled *process) {
    uintptr_t expected = process->board->address;
    uintptr_t address = 0;
    errno = 0;
    return memory_read(process->id, expected + offsetof(Board, address), &address,
                       sizeof address) &&
           address == expected;
}

Sampled *sampled_open(Path records) {
    const Board *board = map_board(path_with_suffix(records, BOARD_SUFFIX));
    if (!board)
        return NULL;
    Sampled *process = NEW(Sampled, 1);
    process->board = board;
    process->id = process->python.process = board->process;
    process->stride = 1;
    process->log =
        record_log_open(open(path_with_suffix(records, SAMPLES_SUFFIX).text,
                             O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    process->is_readable = can_read_board(process);
    if (!process->is_readable && errno != ESRCH && board->progress != LEFT)
        note_missing(process, "what the host does between its calls was not sampled, as this "
                              "machine forbids process_vm_readv");
    return process;
}

Progress sampled_progress(const Sampled *process) {
    return process->is_gone && process->board->progress != RAN_ON ? LEFT : process->board->progress;
}

static int64_t native_period(const Sampled *process) {
    return process->stride * TICKS_A_NATIVE_SAMPLE * SAMPLE_PERIOD_NS;
}

static void leave(Thread *thread) {
    if (thread->number && thread->state_file >= 0)
        close(thread->state_file);
    snapshots_close(&thread->snapshots);
    thread->state_file = -1;
}

static bool is_alive(const Sampled *process, pid_t thread) {
    // glibc 2.28 has no tgkill().
    return syscall(SYS_tgkill, process->id, thread, 0) == 0 || errno != ESRCH;
}

static void take_seat(Sampled *process, Thread *thread, const Seat *seat, pid_t number) {
    leave(thread);
    *thread = (Thread){.number = number,
                       .owner = seat->owner,
                       .state_file = thread_state_open(process->id, number),
                       .snapshots = snapshots_open(number, native_period(process))};
    bool lacks_state = thread_state_read(thread->state_file).state == STATE_UNKNOWN;
    bool is_there = is_alive(process, number) && can_read_board(process);
    if (lacks_state && is_there)
        note_missing(process, "a blocked thread was not told from a running one, as this machine "
                              "does not show /proc/PID/syscall");
    if (thread->snapshots.why_not && is_there) {
        Error note;
        error_set(
            &note,
            "running C and C++ code was not sampled, nor the tracer's cost in this program, as %s",
            thread->snapshots.why_not);
        note_missing(process, note.text);
    }
    if (!process->unwinder)
        process->unwinder = unwinder_open(process->id);
}

static uint32_t add_native_frames(Sampled *process, const NativeStack *stack) {
    return record_log_put_stack(process->log, stack->at, stack->count, NULL);
}

static void put(Sampled *process, const Thread *thread, Record sample) {
    sample.owner = thread->owner;
    sample.end = sample.start;
    sample.kind = RECORD_SAMPLE;
    record_log_put(process->log, sample, NULL);
    process->samples++;
}

// Of a thread that runs Python, they show only the tracer's cost.
static void take_snapshots(Sampled *process, const Thread *thread, bool is_python) {
    for (int64_t time = 0; snapshots_next(&thread->snapshots, &process->snapshot, &time);) {
        NativeStack stack = unwind(process->unwinder, &process->snapshot);
        Record sample = {.start = time, .amount = native_period(process), .variety = STATE_TRACING};
        if (!stack.is_tracing) {
            sample.variety = is_python ? STATE_COUNTED : STATE_RUNNING;
            sample.id = is_python ? 0 : add_native_frames(process, &stack);
        }
        put(process, thread, sample);
    }
}

static void sample_python(Sampled *process, const Thread *thread, uintptr_t state) {
    Python *python = &process->python;
    int64_t time = now_ns();
    ThreadStand stand = thread_state_read(thread->state_file);
    Gil gil = python_gil(python, state);
    uint64_t frames[MOST_PYTHON_FRAMES];
    int count = python_stack(python, state, frames);
    if (count == 0)
        return;
    if (stand.state == STATE_LOCK && python_is_gil(python, state, stand.futex))
        stand.state = STATE_GIL;
    else if (stand.state <= STATE_RUNNING && gil == GIL_HELD && python_is_collecting(python, state))
        stand.state = STATE_COLLECTING;
    put(process, thread,
        (Record){.start = time,
                 .amount = process->stride * SAMPLE_PERIOD_NS,
                 .id = record_log_put_stack(process->log, frames, count, &python->frames),
                 .gil = gil,
                 .variety = stand.state});
}

// A page at a time, since the stack may end before there is room for no more.
static void copy_stack(Sampled *process, ThreadStand stand) {
    Snapshot *snapshot = &process->snapshot;
    snapshot->address = stand.address;
    snapshot->stack = stand.stack;
    snapshot->frame = 0;
    size_t count = PAGE_WORDS - stand.stack / sizeof(uintptr_t) % PAGE_WORDS;
    for (snapshot->word_count = 0;
         snapshot->word_count + count <= STACK_WORDS &&
         memory_read(process->id, stand.stack + snapshot->word_count * sizeof(uintptr_t),
                     snapshot->words + snapshot->word_count, count * sizeof(uintptr_t));
         count = PAGE_WORDS)
        snapshot->word_count += count;
}

// A running thread is left to its snapshots, where it has them. One that woke meanwhile has spoilt
// the copy.
static void sample_native(Sampled *process, const Thread *thread) {
    Record sample = {.start = now_ns(), .amount = native_period(process)};
    ThreadStand stand = thread_state_read(thread->state_file);
    sample.variety = stand.state;
    if (stand.state >= STATE_SLEEP) {
        copy_stack(process, stand);
        if (thread_state_read(thread->state_file).stack != stand.stack)
            return;
        NativeStack stack = unwind(process->unwinder, &process->snapshot);
        sample.id = add_native_frames(process, &stack);
    }
    if (stand.state >= STATE_SLEEP || (stand.state == STATE_RUNNING && !thread->snapshots.ring))
        put(process, thread, sample);
}

static void sample_seat(Sampled *process, Thread *thread, const Seat *seat) {
    pid_t number = seat->thread;
    if (number && number != thread->number)
        take_seat(process, thread, seat, number);
    if (!number)
        return;
    uintptr_t state = python_is_readable(process->python.facts) ? seat->python : 0;
    bool is_native_due = process->ticks % (process->stride * TICKS_A_NATIVE_SAMPLE) == 0;
    if (state)
        sample_python(process, thread, state);
    else if (is_native_due && thread->state_file >= 0)
        sample_native(process, thread);
    take_snapshots(process, thread, state != 0);
    if (is_native_due && (thread->state_file >= 0 || thread->snapshots.ring) &&
        !is_alive(process, number))
        leave(thread);
}

static void slow_down(Sampled *process) {
    process->samples = 0;
    process->stride *= 2;
    for (int i = 0; i < SEATS; i++)
        snapshots_set_period(&process->threads[i].snapshots, native_period(process));
}

void sampled_tick(Sampled *process) {
    if (++process->ticks % process->stride != 0 || process->is_gone)
        return;
    process->is_gone = kill(process->id, 0) != 0 && errno == ESRCH;
    if (sampled_progress(process) != RECORDING || !process->is_readable)
        return;
    process->python.facts = process->board->python;
    for (uint32_t i = 0; i < process->board->seats_taken && i < SEATS; i++)
        sample_seat(process, &process->threads[i], &process->board->seats[i]);
    if (process->samples >= SAMPLES_BEFORE_SLOWING)
        slow_down(process);
}

void sampled_close(Sampled *process) {
    for (int i = 0; i < SEATS; i++)
        leave(&process->threads[i]);
    if (process->unwinder)
        unwinder_close(process->unwinder);
    record_log_end(process->log);
    record_log_free(process->log);
    munmap((void *)process->board, sizeof *process->board);
    python_free(&process->python);
    names_free(&process->notes);
    free(process);
}
