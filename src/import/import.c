#include "import/import.h"

#include <string.h>

#include "base/alloc.h"
#include "import/reader.h"

const char *const recorder_names[] = {"streamlab", "PyTorch's profiler", "Nsight Systems", NULL};

static bool starts_with(const Input *input, const char *text) {
    return (size_t)input->size >= strlen(text) && memcmp(input->piece, text, strlen(text)) == 0;
}

static bool looks_like_json(const Input *input) {
    int at = starts_with(input, "\xEF\xBB\xBF") ? 3 : 0;
    while (at < input->size && input->piece[at] && strchr(" \t\r\n", input->piece[at]))
        at++;
    return at < input->size && (input->piece[at] == '{' || input->piece[at] == '[');
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

// As a shell must be given it. Free the text.
static char *quoted(const char *path, int length, const char *suffix) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-";
    const char *quote = (int)strspn(path, plain) < length ? "'" : "";
    size_t size = 4 * (size_t)length + 32;
    char *text = NEW(char, size);
    append(text, size, "%s%s", quote, *path == '-' ? "./" : "");
    for (int i = 0; i < length; i++)
        append(text, size, path[i] == '\'' ? "'\\'%c" : "%c", path[i]);
    append(text, size, "%s%s", suffix, quote);
    return text;
}

static bool ask_for_export(const char *path, Error *error) {
    const char *dot = strrchr(path, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    char *report = quoted(path, (int)strlen(path), "");
    char *database = quoted(path, stem, ".sqlite");
    error_set(error,
              "only Nsight Systems can open its reports. Export this one, and explain the result: "
              "nsys export --type sqlite --output %s %s",
              database, report);
    free(report);
    free(database);
    return false;
}

static bool read_by_format(Input *input, const char *path, Imported *imported, Device *devices,
                           Error *error) {
    imported->recorder = starts_with(input, "SQLite format 3") ? BY_NSIGHT : BY_PYTORCH;
    if (imported->recorder == BY_NSIGHT)
        return read_nsys(input, path, &imported->recording, devices, error);
    if (looks_like_json(input))
        return read_kineto(input, &imported->recording, devices, error);
    if (starts_with(input, "NVIDIA Tegra Profiler") || ends_with(path, ".nsys-rep") ||
        ends_with(path, ".qdrep"))
        return ask_for_export(path, error);
    if (starts_with(input, "\xFF\xFE") || starts_with(input, "\xFE\xFF"))
        return FAIL(error, "it is UTF-16; save it as UTF-8");
    if (starts_with(input, "version https://git-lfs"))
        return FAIL(error, "it is only a Git LFS pointer; git lfs pull fetches the profile");
    return FAIL(
        error,
        "it is %s. streamlab explains PyTorch profiler JSON, Nsight Systems SQLite, and the "
        "folders of streamlab trace",
        input->size == 0 ? "empty" : "not a profile");
}

bool import_profile(const char *path, Imported *imported, Error *error) {
    *imported = (Imported){0};
    Input input;
    Device *devices = NEW(Device, MOST_GPUS);
    bool ok =
        input_open(&input, path, error) && read_by_format(&input, path, imported, devices, error);
    int busiest = recording_busiest_device(&imported->recording);
    if (ok && busiest == NONE)
        ok = FAIL(error, "it holds no GPU work. %s",
                  imported->recorder == BY_NSIGHT
                      ? "Record it with nsys profile --trace=cuda,nvtx"
                      : "If the program uses a GPU, add ProfilerActivity.CUDA to the profiler's "
                        "activities");
    if (ok)
        imported->device = devices[busiest];
    input_close(&input);
    free(devices);
    return ok || FAIL_IN(error, "%s", path);
}
