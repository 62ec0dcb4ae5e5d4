#include "recording/cupti/stacks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "recording/cupti/record_file.h"
#include "recording/native_stacks.h"

enum { MOST_PYTHON_STACKS = 1 << 17 }; // of one thread, which take 2.5 MiB

static Board *board;
static Python python;
static void *(*this_python_thread)(void);
static int (*python_is_running)(void);
static pthread_key_t thread_end;
static atomic_bool is_full;

// Each thread knows its own stacks, so that none waits for another.
typedef struct {
    bool is_seated;
    Seat *seat;
    pid_t number;
    NativeStacks native_stacks;
    Lookup python_stacks; // by fingerprint
} Thread;

static _Thread_local Thread this_thread;

static void forget_stacks(void *context) {
    Thread *thread = context;
    native_stacks_free(&thread->native_stacks);
    lookup_free(&thread->python_stacks);
}

void stacks_start(Board *new_board) {
    is_full = pthread_key_create(&thread_end, forget_stacks) != 0;
    board = new_board;
    python.facts = python_of_this_process();
    python_is_running = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    if (python.facts.minor_version && python_is_running)
        this_python_thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    if (board)
        board->python = python.facts;
    if (this_python_thread && python_is_running && python_is_running() && this_python_thread())
        stacks_note_issuer(); // JAX's threads issue all the work for it
    if (this_python_thread && !python_is_readable(python.facts))
        record_file_note(
            "the program's Python lines are missing, as only those of Python " PYTHONS_READ
            " can be read, in an ordinary build with a GIL");
}

// 0 for a thread that runs no Python. One that enters it from C can get a new state each time.
static uintptr_t python_thread(const Thread *thread) {
    uintptr_t state =
        this_python_thread && python_is_running() ? (uintptr_t)this_python_thread() : 0;
    if (thread->seat && thread->seat->thread == thread->number && thread->seat->python != state)
        thread->seat->python = state;
    return state;
}

void stacks_note_issuer(void) {
    Thread *thread = &this_thread;
    if (thread->is_seated || !board)
        return;
    thread->is_seated = true;
    thread->number = (pid_t)syscall(SYS_gettid); // glibc 2.28 has no gettid()
    Seat *seat = &board->seats[board->seats_taken++ % SEATS];
    seat->thread = 0;
    seat->owner = (uint32_t)pthread_self();
    seat->python = python_thread(thread);
    seat->thread = thread->number;
    thread->seat = seat;
}

static uint32_t put_stack(const uint64_t *frames, int count, const Names *texts) {
    uint32_t number = record_file_put_stack(frames, count, texts);
    if (count > 0 && number == 0 && !atomic_exchange(&is_full, true))
        record_file_note("the program has too many different stacks, so some calls have no line");
    return number;
}

static uint32_t add_python_stack(Thread *thread, uintptr_t state, uint64_t fingerprint) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uint64_t frames[MOST_PYTHON_FRAMES];
    pthread_mutex_lock(&lock);
    uint32_t number = put_stack(frames, python_stack(&python, state, frames), &python.frames);
    pthread_mutex_unlock(&lock);
    if (thread->python_stacks.keys.count == MOST_PYTHON_STACKS)
        lookup_free(&thread->python_stacks);
    lookup_set(&thread->python_stacks, fingerprint, (int)number);
    return number;
}

static uint32_t add_native_stack(Thread *thread, const void *top) {
    Unwound stack;
    unwind_from(top, &stack);
    uint32_t number = put_stack(stack.addresses, stack.count, NULL);
    native_stack_add(&thread->native_stacks, top, &stack, number);
    return number;
}

uint32_t stacks_take(bool *is_new) {
    Thread *thread = &this_thread;
    const void *top = __builtin_frame_address(0);
    uintptr_t state = python_thread(thread);
    uint64_t fingerprint = state ? python_fingerprint(&python, state) : 0;
    int known = fingerprint ? lookup_find(&thread->python_stacks, fingerprint) : NONE;
    uint32_t number = 0;
    *is_new = false;
    if (known != NONE)
        return (uint32_t)known;
    if (!fingerprint && native_stack_find(&thread->native_stacks, top, &number))
        return number;
    if (is_full || pthread_setspecific(thread_end, thread) != 0)
        return 0;
    *is_new = true;
    return fingerprint ? add_python_stack(thread, state, fingerprint)
                       : add_native_stack(thread, top);
}
