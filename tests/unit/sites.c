// From a stack to the line of the user's own code.
#include <execinfo.h>

#include <unistd.h>

#include "base/demangle.h"
#include "base/file.h"
#include "base/units.h"
#include "recording/tracer/stacks.h"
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

static Site site_numbered(const Recording *recording, int number) {
    return site_of_record(&recording->facts.at[number - 1], &recording->names);
}

TEST(a_native_stack_gives_the_line_within_an_inlined_function_and_its_caller) {
    Error error;
    char stack[256] = "";
    int line = inlined_caller(stack, sizeof stack);
    char *maps = file_read("/proc/self/maps", 16 * MIB, NULL, &error);
    Recording recording = {0};
    Stacks stacks = {.recording = &recording, .symbols = symbols_open(maps), .quotes_source = true};
    Site site = site_numbered(&recording, (int)site_of_stack(&stacks, stack));
    assert_string_equal(site.function, "inlined_caller");
    assert_int_equal(site.line, line);
    assert_string_equal(site.text, "take_stack(text, size);");
    assert_string_equal(site_numbered(&recording, site.caller).text,
                        "int line = inlined_caller(stack, sizeof stack);");
    assert_int_equal(site_of_stack(&stacks, (char[]){"1234 zz"}), 0);
    free(maps);
    stacks_close(&stacks);
    recording_free(&recording);
}

TEST(a_traceback_gives_a_site_for_each_frame) {
    char traceback[] =
        "Stack (most recent call first):\n"
        "  File \"/env/lib/python3.12/site-packages/torch/nn/module.py\", line 9 in _call\n"
        "  File \"/env/lib/python3.12/site-packages/timm/vit.py\", line 80 in forward\n"
        "  File \"/home/caf\\xe9/\\u4e2d\\xe9.py\", line 41 in load_batch\n"
        "  File \"/env/bin/serve\", line 3 in <module>\n";
    const Site expected[] = {{"torch/nn/module.py", "_call", .line = 9},
                             {"timm/vit.py", "forward", .line = 80, .authorship = OF_A_LIBRARY},
                             {"中é.py", "load_batch", .line = 41, .authorship = OF_THE_USER},
                             {"serve", "<module>", .line = 3}};
    Recording recording = {0};
    Stacks stacks = {.recording = &recording, .symbols = symbols_open("")};
    int number = (int)site_of_stack(&stacks, traceback);
    for (int i = 0; i < COUNT_OF(expected); i++) {
        Site site = site_numbered(&recording, number);
        assert_string_equal(site.file, expected[i].file);
        assert_string_equal(site.function, expected[i].function);
        assert_int_equal(site.line, expected[i].line);
        assert_int_equal(site.authorship, expected[i].authorship);
        number = site.caller;
    }
    assert_int_equal(number, 0);
    stacks_close(&stacks);
    recording_free(&recording);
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
        {"__main__::kick[abi:v1][abi:cw51cXTL_3d](Array<float, 2, C, mutable, aligned>)", "kick"},
        {"__main__::kick[abi:v1][abi:cw51...1a2b", "kick"},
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
        recording_add_site(&recording, (Site){.file = cases[i][0],
                                              .function = "",
                                              .text = "",
                                              .authorship = authorship_of_python(cases[i][0])});
        assert_string_equal(recording.names.at[recording.facts.at[i].name], cases[i][1]);
    }
    assert_int_equal(site_of_record(&recording.facts.at[1], &recording.names).authorship,
                     OF_A_LIBRARY);
    recording_free(&recording);
    free(own);
    free(here);
}
