#include "recording/cupti/python.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"

enum { MOST_FRAMES = 100, LONGEST_WORD = 500 };

// Python 3.13 and 3.14 hide faulthandler's function, so their frames are read by these offsets.
// They hold for 64-bit builds that have a GIL.
enum {
    CURRENT_FRAME = 72,
    FRAME_CODE = 0,
    FRAME_PREVIOUS = 8,
    OBJECT_TYPE = 8,
    CODE_FILE = 112,
    CODE_NAME = 120
};
enum {
    TEXT_LENGTH = 16,
    TEXT_STATE = 32,
    ASCII_TEXT = 40,
    WIDE_TEXT = 56,
    IS_COMPACT = 1 << 5,
    IS_ASCII = 1 << 6
};

static struct {
    void *(*thread)(void);
    int (*is_running)(void);
    void (*dump)(int file, void *thread); // until 3.12
    int file;                             // for it to write to
    int (*line_of)(const void *frame);    // after that
    const void *code_type;
} python;

static bool has_known_layout(void) {
    const char *(*version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    return version && sizeof(void *) == 8 && !strstr(version(), "free-threading") &&
           !dlsym(RTLD_DEFAULT, "_Py_RefTotal") &&
           (strncmp(version(), "3.13.", strlen("3.13.")) == 0 ||
            strncmp(version(), "3.14.", strlen("3.14.")) == 0);
}

void python_start(void) {
    python.is_running = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    python.code_type = dlsym(RTLD_DEFAULT, "PyCode_Type");
    python.dump = dlsym(RTLD_DEFAULT, "_Py_DumpTraceback");
    python.file = python.dump ? memfd_create("streamlab-stack", MFD_CLOEXEC) : -1;
    python.line_of =
        has_known_layout() ? dlsym(RTLD_DEFAULT, "PyUnstable_InterpreterFrame_GetLine") : NULL;
    if (python.is_running && (python.file >= 0 || python.line_of))
        python.thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
}

void *python_thread(void) {
    return python.thread && python.is_running() ? python.thread() : NULL;
}

static const char *pointer_at(const char *object, int offset) {
    const char *pointer = NULL;
    memcpy((void *)&pointer, object + offset, sizeof pointer);
    return pointer - (uintptr_t)pointer % sizeof pointer; // its low bits may be tags
}

static void append_string(char *text, size_t size, const char *string) {
    int64_t length = 0;
    memcpy(&length, string + TEXT_LENGTH, sizeof length);
    int state = (unsigned char)string[TEXT_STATE];
    size_t width = (size_t)(state >> 2 & 7);
    if ((state & IS_COMPACT) && (state & IS_ASCII))
        append(text, size, "%.*s", LONGEST_WORD, string + ASCII_TEXT);
    for (int i = 0; (state & IS_COMPACT) && !(state & IS_ASCII) && width <= 4 && i < length &&
                    i < LONGEST_WORD;
         i++) {
        uint32_t letter = 0;
        memcpy(&letter, string + WIDE_TEXT + (size_t)i * width, width);
        append(text, size, letter < 0x80 ? "%c" : "\\U%08x", letter);
    }
}

// The frames by which C enters Python have no code.
static void walk_frames(const char *thread, char *text, size_t size) {
    const char *frame = pointer_at(thread, CURRENT_FRAME);
    for (int i = 0; frame && i < MOST_FRAMES; i++, frame = pointer_at(frame, FRAME_PREVIOUS)) {
        const char *code = pointer_at(frame, FRAME_CODE);
        if (!code || pointer_at(code, OBJECT_TYPE) != python.code_type)
            continue;
        append(text, size, "  File \"");
        append_string(text, size, pointer_at(code, CODE_FILE));
        append(text, size, "\", line %d in ", python.line_of(frame));
        append_string(text, size, pointer_at(code, CODE_NAME));
        append(text, size, "\n");
        size -= strlen(text);
        text += strlen(text);
    }
}

bool python_traceback(void *thread, char *text, size_t size) {
    *text = '\0';
    if (python.file < 0) {
        walk_frames(thread, text, size);
        return *text != '\0';
    }
    python.dump(python.file, thread);
    off_t written = lseek(python.file, 0, SEEK_CUR);
    size_t length = written <= 0 ? 0 : (size_t)written < size ? (size_t)written : size - 1;
    bool ok = lseek(python.file, 0, SEEK_SET) == 0 &&
              pread(python.file, text, length, 0) == (ssize_t)length;
    text[ok ? length : 0] = '\0';
    return *text != '\0';
}
