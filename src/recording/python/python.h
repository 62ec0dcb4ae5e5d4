// Reads CPython's frames without the GIL, from its own process or from another. It changes nothing.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/names.h"

#define PYTHONS_READ "3.9 to 3.15"
enum { MOST_PYTHON_FRAMES = 256 };

// Where a process's Python is. A version of 0 means that it has none.
typedef struct {
    int32_t minor_version;
    int32_t is_special; // a debug build, or one with no GIL
    uintptr_t runtime, code_type, list_type;
} PythonFacts;

PythonFacts python_of_this_process(void);
bool python_is_readable(PythonFacts facts);

typedef struct {
    PythonFacts facts;
    pid_t process; // 0 for the calling thread's own frames, which stand still
    Names frames;  // each is a line of a traceback:   File "train.py", line 41 in load_batch
    Ids places;    // a code object and an instruction
    int *frame_at; // by place
} Python;

void python_free(Python *python);

// Gives their count, and their numbers in `frames` with the innermost first. It gives 0 if they
// changed too much while they were read. `thread` is a PyThreadState.
int python_stack(Python *python, uintptr_t thread, uint64_t frames[MOST_PYTHON_FRAMES]);
// Stands for the calling thread's own stack, and is far quicker to get. 0 if it has no frames.
uint64_t python_fingerprint(const Python *python, uintptr_t thread);

// Whether a thread holds Python's lock. Recordings store these numbers.
typedef enum { GIL_NOT_SEEN, GIL_HELD, GIL_FREE } Gil;

Gil python_gil(const Python *python, uintptr_t thread);
// Whether any thread of that one's interpreter is.
bool python_is_collecting(const Python *python, uintptr_t thread);
// Whether a futex is one that a thread sleeps on while it waits for the GIL.
bool python_is_gil(const Python *python, uintptr_t thread, uintptr_t futex);

// lines.c: the line of the instruction at this many bytes into a code object.
int python_line(int minor_version, const uint8_t *table, size_t size, int first_line, long offset);
