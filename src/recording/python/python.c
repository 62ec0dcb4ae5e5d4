#include "recording/python/python.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/memory.h"
#include "base/text.h"

// Offsets in CPython's structs. One that a version lacks is 0.
typedef struct {
    int minor;
    int thread_frame, cframe_frame, thread_interpreter;
    int frame_previous, frame_code, frame_instruction, frame_owner, last_python_owner;
    int object_type, code_file, code_name, code_first_line, code_lines, code_instructions;
    int bytes_size, bytes_data;
    int text_length, text_state, text_width_bit, text_compact_bit, text_ascii_bit;
    int ascii_data, wide_data;
    int collecting, collector_callbacks;
    int runtime_gil, interpreter_gil, gil_holder, gil_locked, gil_size;
} Layout;

static const Layout layouts[] = {
#include "recording/python/layouts.h"
};

enum { LONGEST_WORD = 500, LARGEST_TABLE = 1 << 20, MOST_HEAD_BYTES = 256 };
enum { MOST_SEEN = 2 * MOST_PYTHON_FRAMES }; // with the interpreter's own frames

static const Layout *layout_of(PythonFacts facts) {
    for (int i = 0; i < COUNT_OF(layouts) && !facts.is_special && sizeof(void *) == 8; i++)
        if (layouts[i].minor == facts.minor_version)
            return &layouts[i];
    return NULL;
}

bool python_is_readable(PythonFacts facts) {
    return layout_of(facts) != NULL;
}

PythonFacts python_of_this_process(void) {
    const char *(*version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (!version || strncmp(version(), "3.", strlen("3.")) != 0)
        return (PythonFacts){0};
    return (PythonFacts){.minor_version = (int32_t)strtol(version() + strlen("3."), NULL, 10),
                         .is_special = strstr(version(), "free-threading") ||
                                       dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount"),
                         .runtime = (uintptr_t)dlsym(RTLD_DEFAULT, "_PyRuntime"),
                         .code_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type"),
                         .list_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyList_Type")};
}

void python_free(Python *python) {
    names_free(&python->frames);
    ids_free(&python->places);
    free(python->frame_at);
}

static bool fetch(const Python *python, uintptr_t address, void *bytes, size_t size) {
    if (python->process)
        return memory_read(python->process, address, bytes, size);
    return address && memcpy(bytes, as_pointer(address), size);
}

// 0 if it cannot be read.
static uintptr_t fetch_word(const Python *python, uintptr_t object, int offset) {
    uintptr_t word = 0;
    return object && fetch(python, object + (size_t)offset, &word, sizeof word) ? word : 0;
}

// The start of an object, read at once.
typedef struct {
    uint8_t bytes[MOST_HEAD_BYTES];
} Head;

static uintptr_t word_in(const Head *head, int offset) {
    uintptr_t word = 0;
    memcpy(&word, head->bytes + offset, sizeof word);
    return word;
}

static int int_in(const Head *head, int offset) {
    int number = 0;
    memcpy(&number, head->bytes + offset, sizeof number);
    return number;
}

// What is not ASCII is written as a traceback would write it.
static bool append_word(const Python *python, uintptr_t object, char *text, size_t size) {
    const Layout *layout = layout_of(python->facts);
    Head head;
    if (!fetch(python, object, &head, (size_t)layout->ascii_data))
        return false;
    int state = int_in(&head, layout->text_state) & UINT16_MAX; // the other bits may be anything
    size_t width = (size_t)(state / layout->text_width_bit & 7);
    size_t length = MIN(word_in(&head, layout->text_length), LONGEST_WORD);
    int data = state & layout->text_ascii_bit ? layout->ascii_data : layout->wide_data;
    uint8_t letters[sizeof(uint32_t) * LONGEST_WORD];
    if (!(state & layout->text_compact_bit)) // a subclass of str
        length = 0;
    if (width > sizeof(uint32_t) || !fetch(python, object + (size_t)data, letters, length * width))
        return false;
    for (size_t i = 0; i < length; i++) {
        uint32_t letter = 0;
        memcpy(&letter, letters + i * width, width);
        append(text, size, letter >= ' ' && letter < 0x7F ? "%c" : "\\U%08x", letter);
    }
    return true;
}

// 0 if the table cannot be read.
static int line_at(const Python *python, const Head *code, long offset) {
    const Layout *layout = layout_of(python->facts);
    uintptr_t object = word_in(code, layout->code_lines);
    size_t size = MIN(fetch_word(python, object, layout->bytes_size), LARGEST_TABLE);
    uint8_t *table = NEW(uint8_t, size);
    int line =
        fetch(python, object + (size_t)layout->bytes_data, table, size)
            ? python_line(layout->minor, table, size, int_in(code, layout->code_first_line), offset)
            : 0;
    free(table);
    return line;
}

// NONE if it cannot be read.
static int describe(Python *python, const Head *code, long offset) {
    const Layout *layout = layout_of(python->facts);
    char text[4 * LONGEST_WORD] = "  File \"";
    if (!append_word(python, word_in(code, layout->code_file), text, sizeof text / 2))
        return NONE;
    APPEND(text, "\", line %d in ", MAX(0, line_at(python, code, offset)));
    if (!append_word(python, word_in(code, layout->code_name), text, sizeof text))
        return NONE;
    return names_add(&python->frames, text);
}

static uintptr_t code_of(const Layout *layout, const Head *frame) {
    return word_in(frame, layout->frame_code) & ~(uintptr_t)3; // these bits are tags
}

static bool is_the_interpreters(const Layout *layout, const Head *frame) {
    return layout->frame_owner && frame->bytes[layout->frame_owner] > layout->last_python_owner;
}

static long offset_in(const Layout *layout, const Head *frame, uintptr_t code) {
    if (layout->code_instructions)
        return (long)(word_in(frame, layout->frame_instruction) - code -
                      (size_t)layout->code_instructions);
    return (long)int_in(frame, layout->frame_instruction) * (layout->minor == 9 ? 1 : 2);
}

enum { UNREADABLE = NONE, OF_THE_INTERPRETER = -2 };

// Python has frames of its own, as between a call of a class and its __init__. That one's code has
// its name for a file.
static int number_of(Python *python, const Layout *layout, const Head *frame) {
    if (is_the_interpreters(layout, frame))
        return OF_THE_INTERPRETER;
    uintptr_t address = code_of(layout, frame);
    Head code;
    if (!fetch(python, address, &code, (size_t)layout->code_lines + sizeof address) ||
        word_in(&code, layout->object_type) != python->facts.code_type)
        return UNREADABLE;
    long offset = offset_in(layout, frame, address);
    // Another code object can take a freed one's address.
    uintptr_t place[] = {word_in(&code, layout->code_file),
                         word_in(&code, layout->code_name),
                         word_in(&code, layout->code_lines),
                         (uintptr_t)int_in(&code, layout->code_first_line),
                         (uintptr_t)offset,
                         address};
    if (place[0] == place[1])
        return OF_THE_INTERPRETER;
    uint64_t key = key_of_bytes(place, sizeof place);
    int index = ids_find(&python->places, key);
    if (index != NONE)
        return python->frame_at[index];
    int number = describe(python, &code, offset);
    if (number != UNREADABLE) {
        index = ids_add(&python->places, key);
        PUSH(python->frame_at, index, number);
    }
    return number;
}

static uintptr_t innermost_frame(const Python *python, const Layout *layout, uintptr_t thread) {
    uintptr_t address = fetch_word(python, thread, layout->thread_frame);
    bool has_cframes = layout->minor == 11 || layout->minor == 12;
    return has_cframes ? fetch_word(python, address, layout->cframe_frame) : address;
}

int python_stack(Python *python, uintptr_t thread, uint64_t frames[MOST_PYTHON_FRAMES]) {
    const Layout *layout = layout_of(python->facts);
    if (!layout)
        return 0;
    uintptr_t address = innermost_frame(python, layout, thread);
    size_t size =
        (size_t)MAX(layout->frame_instruction + (int)sizeof(int), layout->frame_owner + 1);
    int count = 0;
    for (int seen = 0; address && seen < MOST_SEEN && count < MOST_PYTHON_FRAMES; seen++) {
        Head frame;
        int number =
            fetch(python, address, &frame, size) ? number_of(python, layout, &frame) : UNREADABLE;
        if (number == UNREADABLE)
            return 0;
        if (number != OF_THE_INTERPRETER)
            frames[count++] = (uint64_t)number;
        address = word_in(&frame, layout->frame_previous);
    }
    return count;
}

// A code object's names are part of it, since another can take a freed one's address.
static uint64_t fingerprint_of_frame(const Layout *layout, const Head *frame) {
    uintptr_t address = code_of(layout, frame);
    const Head *code = as_pointer(address);
    return address + (uint64_t)offset_in(layout, frame, address) * UINT64_C(0x9E3779B97F4A7C15) +
           word_in(code, layout->code_file) * UINT64_C(0xC2B2AE3D27D4EB4F) +
           word_in(code, layout->code_name) * UINT64_C(0x165667B19E3779F9);
}

uint64_t python_fingerprint(const Python *python, uintptr_t thread) {
    const Layout *layout = layout_of(python->facts);
    uintptr_t address = layout ? innermost_frame(python, layout, thread) : 0;
    uint64_t print = 0;
    for (int seen = 0; address && seen < MOST_SEEN; seen++) {
        const Head *frame = as_pointer(address);
        if (!is_the_interpreters(layout, frame))
            print = (print ^ print >> 29) * UINT64_C(0xBF58476D1CE4E5B9) +
                    fingerprint_of_frame(layout, frame);
        address = word_in(frame, layout->frame_previous);
    }
    return print;
}

static uintptr_t gil_of(const Python *python, const Layout *layout, uintptr_t thread) {
    if (layout->runtime_gil)
        return python->facts.runtime + (size_t)layout->runtime_gil;
    return fetch_word(python, fetch_word(python, thread, layout->thread_interpreter),
                      layout->interpreter_gil);
}

// The GIL still names its last holder after that has let go.
Gil python_gil(const Python *python, uintptr_t thread) {
    const Layout *layout = layout_of(python->facts);
    uintptr_t gil = layout ? gil_of(python, layout, thread) : 0;
    uintptr_t holder = gil ? fetch_word(python, gil, layout->gil_holder) : 0;
    if (!holder)
        return GIL_NOT_SEEN;
    bool is_locked = (int32_t)fetch_word(python, gil, layout->gil_locked) == 1;
    return holder == thread && is_locked ? GIL_HELD : GIL_FREE;
}

// The interpreter's struct may change within a version. The list beside the flag shows that it has
// not.
bool python_is_collecting(const Python *python, uintptr_t thread) {
    const Layout *layout = layout_of(python->facts);
    uintptr_t interpreter = layout ? fetch_word(python, thread, layout->thread_interpreter) : 0;
    return interpreter && (int32_t)fetch_word(python, interpreter, layout->collecting) == 1 &&
           fetch_word(python, fetch_word(python, interpreter, layout->collector_callbacks),
                      layout->object_type) == python->facts.list_type;
}

bool python_is_gil(const Python *python, uintptr_t thread, uintptr_t futex) {
    const Layout *layout = layout_of(python->facts);
    return layout && thread && futex - gil_of(python, layout, thread) < (size_t)layout->gil_size;
}
