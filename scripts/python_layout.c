// Prints one row of src/recording/python/layouts.h, from the headers that it is compiled with.
#define Py_BUILD_CORE
#include <Python.h>

#include <stddef.h>

#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#define PUT(name, value) printf(" ." #name " = %d,", (int)(value))
#define AT(name, type, member) PUT(name, offsetof(type, member))

static void put_frames(void) {
#if PY_MINOR_VERSION <= 10
    AT(thread_frame, PyThreadState, frame);
    AT(frame_previous, PyFrameObject, f_back);
    AT(frame_code, PyFrameObject, f_code);
    AT(frame_instruction, PyFrameObject, f_lasti);
#elif PY_MINOR_VERSION <= 12
    AT(thread_frame, PyThreadState, cframe);
    AT(cframe_frame, _PyCFrame, current_frame);
    AT(frame_code, _PyInterpreterFrame, f_code);
    AT(frame_instruction, _PyInterpreterFrame, prev_instr);
#else
    AT(thread_frame, PyThreadState, current_frame);
    AT(frame_code, _PyInterpreterFrame, f_executable);
    AT(frame_instruction, _PyInterpreterFrame, instr_ptr);
#endif
#if PY_MINOR_VERSION >= 11
    AT(frame_previous, _PyInterpreterFrame, previous);
    AT(frame_owner, _PyInterpreterFrame, owner);
    PUT(last_python_owner, FRAME_OWNED_BY_FRAME_OBJECT);
    AT(code_instructions, PyCodeObject, co_code_adaptive);
#endif
}

static void put_code(void) {
    AT(object_type, PyObject, ob_type);
    AT(code_file, PyCodeObject, co_filename);
#if PY_MINOR_VERSION >= 11
    AT(code_name, PyCodeObject, co_qualname);
#else
    AT(code_name, PyCodeObject, co_name);
#endif
    AT(code_first_line, PyCodeObject, co_firstlineno);
#if PY_MINOR_VERSION == 9
    AT(code_lines, PyCodeObject, co_lnotab);
#else
    AT(code_lines, PyCodeObject, co_linetable);
#endif
    AT(bytes_size, PyVarObject, ob_size);
    AT(bytes_data, PyBytesObject, ob_sval);
}

static int bits_of(PyASCIIObject text) {
    int bits = 0;
    memcpy(&bits, &text.state, sizeof bits);
    return bits;
}

static void put_text(void) {
    AT(text_length, PyASCIIObject, length);
    AT(text_state, PyASCIIObject, state);
    PUT(text_width_bit, bits_of((PyASCIIObject){.state.kind = 1}));
    PUT(text_compact_bit, bits_of((PyASCIIObject){.state.compact = 1}));
    PUT(text_ascii_bit, bits_of((PyASCIIObject){.state.ascii = 1}));
    PUT(ascii_data, sizeof(PyASCIIObject));
    PUT(wide_data, sizeof(PyCompactUnicodeObject));
}

static void put_interpreter(void) {
    AT(thread_interpreter, PyThreadState, interp);
    AT(collecting, PyInterpreterState, gc.collecting);
    AT(collector_callbacks, PyInterpreterState, gc.callbacks);
#if PY_MINOR_VERSION <= 11
    AT(runtime_gil, _PyRuntimeState, ceval.gil);
#else
    AT(interpreter_gil, PyInterpreterState, ceval.gil);
#endif
    AT(gil_holder, struct _gil_runtime_state, last_holder);
    AT(gil_locked, struct _gil_runtime_state, locked);
    PUT(gil_size, sizeof(struct _gil_runtime_state));
}

int main(void) {
    printf("{");
    PUT(minor, PY_MINOR_VERSION);
    put_frames();
    put_code();
    put_text();
    put_interpreter();
    printf("},\n");
    return 0;
}
