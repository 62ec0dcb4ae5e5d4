// Takes the stack of some calls, as text that is worked out after the program has ended. A stack
// costs as much as several launches. So it is taken for a call that was slow, for the first of each
// kind, and for a random few of the rest.
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>

#include "base/clock.h"
#include "recording/cupti/callbacks.h"
#include "recording/cupti/python.h"

enum { MOST_FRAMES = 64, ONE_IN = 256, KINDS_KEPT = 1 << 16 };
#define SLOW_NS 100000
#define TIMES_ITS_COST 20 // a call is not slow until its stack would add little to it

void stacks_start(void) {
    void *frame = NULL;
    backtrace(&frame, 1); // which loads the unwinder, as must not happen within a call
    python_start();
}

// Its length is what it has cost the program.
static void put_stack(Record record, const char *text) {
    record.end = now_ns();
    callback_sink(record, text);
}

// False for a thread that runs no Python. It never waits for another thread.
static bool put_python_stack(Record record) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char text[LONGEST_NAME];
    void *thread = python_thread();
    if (thread && pthread_mutex_trylock(&lock) == 0) {
        if (python_traceback(thread, text, sizeof text))
            put_stack(record, text);
        pthread_mutex_unlock(&lock);
    }
    return thread != NULL;
}

static void put_native_stack(Record record) {
    void *frames[MOST_FRAMES];
    char text[2 * (sizeof(void *) + 1) * MOST_FRAMES];
    size_t length = 0;
    for (int i = 0, count = backtrace(frames, MOST_FRAMES); i < count; i++)
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "%lx ", (unsigned long)frames[i]);
    if (length > 0)
        put_stack(record, text);
}

void stacks_take(uint32_t correlation, uint64_t kind, int64_t took) {
    static _Thread_local struct {
        uint64_t last_kinds[2], random;
        int64_t cost; // the least that a stack has taken

        uint8_t seen[KINDS_KEPT / 8]; // a bit for each kind, after each pair of others
    } thread;
    uint64_t place = ((kind * 31 + thread.last_kinds[0]) * 31 + thread.last_kinds[1]) *
                             UINT64_C(0x9E3779B97F4A7C15) >>
                         40 &
                     (KINDS_KEPT - 1);
    bool is_new = !(thread.seen[place / 8] & 1 << place % 8);
    thread.seen[place / 8] |= (uint8_t)(1 << place % 8);
    thread.last_kinds[1] = thread.last_kinds[0];
    thread.last_kinds[0] = kind;
    thread.random = thread.random * UINT64_C(6364136223846793005) + 1;
    bool is_slow = took > SLOW_NS && took > TIMES_ITS_COST * thread.cost;
    if (!(is_new || is_slow || (thread.random >> 33) % ONE_IN == 0))
        return;
    int64_t start = now_ns();
    Record record = {start, .correlation = correlation, .kind = RECORD_STACK};
    if (!put_python_stack(record))
        put_native_stack(record);

    int64_t cost = now_ns() - start;
    thread.cost = thread.cost > 0 && cost > thread.cost ? thread.cost : cost;
}
