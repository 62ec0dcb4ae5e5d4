// Takes the stack of some calls, as text that is worked out after the program has ended. A stack
// costs as much as several launches. So it is taken for a call that was slow, for the first of each
// kind, and for a random few of the rest.
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "cupti/callbacks.h"

enum { MOST_FRAMES = 64, ONE_IN = 256, KINDS_KEPT = 1 << 14 };
#define SLOW_NS 100000
#define TIMES_ITS_COST 20 // a call is not slow until its stack would add little to it

// CPython's own crash handler uses these. They need no GIL, and a thread's frames stand still while
// it is in a call.
static struct {
    void *(*thread_state)(void);
    void (*dump)(int file, void *thread_state);
    int (*is_running)(void);
    int file;
    pthread_mutex_t lock;
    char text[LONGEST_NAME];
} python = {.lock = PTHREAD_MUTEX_INITIALIZER};

void stacks_start(void) {
    void *frame = NULL;
    backtrace(&frame, 1); // which loads the unwinder, as must not happen within a call
    python.thread_state = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    python.is_running = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    python.dump = dlsym(RTLD_DEFAULT, "_Py_DumpTraceback");
    python.file = python.thread_state && python.is_running && python.dump
                      ? memfd_create("streamlab-stack", MFD_CLOEXEC)
                      : -1;
}

// False for a thread that runs no Python. It never waits for another thread.
static bool put_python_stack(Record record) {
    void *state = python.file >= 0 && python.is_running() ? python.thread_state() : NULL;
    if (!state || pthread_mutex_trylock(&python.lock) != 0)
        return state != NULL;
    python.dump(python.file, state);
    off_t length = lseek(python.file, 0, SEEK_CUR);
    length = length < LONGEST_NAME ? length : LONGEST_NAME - 1;
    if (lseek(python.file, 0, SEEK_SET) == 0 && length > 0 &&
        pread(python.file, python.text, (size_t)length, 0) == length) {
        python.text[length] = '\0';
        callback_sink(record, python.text);
    }
    pthread_mutex_unlock(&python.lock);
    return true;
}

static void put_native_stack(Record record) {
    void *frames[MOST_FRAMES];
    char text[MOST_FRAMES * 2 * (sizeof(void *) + 1)];
    size_t length = 0;
    for (int i = 0, count = backtrace(frames, MOST_FRAMES); i < count; i++)
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "%lx ", (unsigned long)frames[i]);
    if (length > 0)
        callback_sink(record, text);
}

void stacks_take(uint32_t correlation, uint64_t kind, int64_t took) {
    static _Thread_local struct {
        uint64_t last_kind, random;
        int64_t cost; // the least that a stack has taken
        uint32_t last_taken;
        uint8_t seen[KINDS_KEPT / 8]; // a bit for each kind, after each other kind
    } thread;
    uint64_t pair =
        (kind * 31 + thread.last_kind) * UINT64_C(0x9E3779B97F4A7C15) >> 40 & (KINDS_KEPT - 1);
    bool is_new = !(thread.seen[pair / 8] & 1 << pair % 8);
    thread.seen[pair / 8] |= (uint8_t)(1 << pair % 8);
    thread.last_kind = kind;
    thread.random = thread.random * UINT64_C(6364136223846793005) + 1;
    bool is_slow = took > SLOW_NS && took > TIMES_ITS_COST * thread.cost;
    if (correlation == thread.last_taken ||
        !(is_new || is_slow || (thread.random >> 33) % ONE_IN == 0))
        return;
    int64_t start = now_ns();
    Record record = {.correlation = correlation, .kind = RECORD_STACK};
    if (!put_python_stack(record))
        put_native_stack(record);
    thread.last_taken = correlation;
    int64_t cost = now_ns() - start;
    thread.cost = thread.cost > 0 && cost > thread.cost ? thread.cost : cost;
}
