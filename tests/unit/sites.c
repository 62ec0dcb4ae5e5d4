// From a stack to the line of the user's own code.
#include <execinfo.h>

#include <unistd.h>

#include "base/demangle.h"
#include "base/file.h"
#include "base/units.h"
#include "recording/tracer/symbols.h"
#include "support/testing.h"

// From its caller outwards.
__attribute__((noinline)) static void take_stack(char *text, size_t size) {
    void *frames[8];
    int count = backtrace(frames, COUNT_OF(frames));
    bool is_past = false;
    for (int i = 0; i < count; i++) {
        is_past |= frames[i] == __builtin_return_address(0);
        if (is_past)
            append(text, size, "%lx ", (unsigned long)frames[i]);
    }
}

static inline __attribute__((always_inline)) int inlined_caller(char *text, size_t size) {
    take_stack(text, size);
    return __LINE__ - 1;
}

TEST(a_native_stack_gives_the_line_within_an_inlined_function) {
    Error error;
    char stack[256] = "";
    int line = inlined_caller(stack, sizeof stack);
    char *maps = file_read("/proc/self/maps", 16 * MIB, NULL, &error);
    Symbols *symbols = symbols_open(maps);
    Site site;
    assert_true(native_site(symbols, stack, &site));
    assert_string_equal(site.function, "inlined_caller");
    assert_int_equal(site.line, line);
    char *text = source_line(site.file, site.line);
    assert_string_equal(text, "take_stack(text, size);");
    assert_false(native_site(symbols, "1234 zz", &site));
    free(text);
    free(maps);
    symbols_close(symbols);
}

TEST(a_traceback_gives_the_users_frame_or_else_a_librarys) {
    char own[] =
        "Stack (most recent call first):\n"
        "  File \"/env/lib/python3.12/site-packages/torch/nn/module.py\", line 9 in _call\n"
        "  File \"/env/lib/python3.12/site-packages/timm/vit.py\", line 80 in forward\n"
        "  File \"/home/caf\\xe9/\\u4e2d.py\", line 41 in load_batch\n"
        "  File \"/home/main.py\", line 3 in <module>\n";
    char library[sizeof own];
    SET_TEXT(library, "%.*s", (int)(strstr(own, "  File \"/home") - own), own);
    Site site;
    assert_true(python_site(own, &site));
    assert_string_equal(site.file, "/home/café/中.py");
    assert_string_equal(site.function, "load_batch");
    assert_int_equal(site.line, 41);
    assert_true(python_site(library, &site));
    assert_int_equal(site.line, 80);
    assert_false(python_site(
        (char[]){"  File \"/usr/lib/python3.11/threading.py\", line 1 in run\n"}, &site));
}

TEST(a_file_is_the_users_unless_it_lies_in_a_known_package) {
    const char *const users[] = {"train.py", "torch_model.py", "/home/me/torch/train.py",
                                 "<string>", "jax.py"};
    for (int i = 0; i < COUNT_OF(users); i++)
        assert_int_equal(authorship_of_python(users[i]), OF_THE_USER);
    assert_int_equal(authorship_of_python("torch/nn/linear.py"), OF_THE_FRAMEWORK);
    assert_int_equal(authorship_of_python("<frozen runpy>"), OF_THE_FRAMEWORK);
    assert_int_equal(authorship_of_python("transformers/bert.py"), OF_A_LIBRARY);
}

TEST(a_short_name_has_no_namespace_return_type_or_parameters) {
    const char *const cases[][2] = {
        {"void at::native::(anonymous namespace)::k<(int)4, at::Add<float> >(int, char*)",
         "k<4, Add<float> >"},
        {"std::enable_if<(8 > 0), void>::type a::norm<int>(float const*, fl...1a2b", "norm<int>"},
        {"a whole graph", "a whole graph"},
        {"(", "("}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char *name = short_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

TEST(a_stored_path_starts_at_the_working_folder_or_the_package) {
    char *here = getcwd(NULL, 0);
    char *own = new_text("%s/models/net.py", here);
    const char *const cases[][2] = {
        {own, "models/net.py"},
        {"/home/me/.venv/lib/python3.11/site-packages/timm/data.py", "timm/data.py"},
        {"/home/me/elsewhere/util.cu", "util.cu"},
        {"C:\\Users\\me\\net.py", "net.py"}};
    Recording recording = {0};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        recording_add_site(&recording, (Site){.file = cases[i][0], .function = "", .text = ""});
        assert_string_equal(recording.names.at[recording.facts.at[i].name], cases[i][1]);
    }
    assert_int_equal(site_of_record(&recording.facts.at[1], &recording.names).authorship,
                     OF_A_LIBRARY);
    recording_free(&recording);
    free(own);
    free(here);
}
