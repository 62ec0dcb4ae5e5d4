#include "recording/import/import.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/printable.h"
#include "recording/import/reader.h"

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

static bool ask_for_export(const char *path, Error *error) {
    const char *dot = strrchr(path, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    Path database;
    SET_TEXT(database.text, "%.*s.sqlite", stem, path);
    return FAIL(
        error,
        "only Nsight Systems can open its reports. Export this one, and explain the result: "
        "nsys export --type sqlite --output %s %s",
        path_for_shell(database.text).text, path_for_shell(path).text);
}

static bool is_a_database(const Input *input) {
    return starts_with(input, "SQLite format 3");
}

static bool is_a_report(const Input *input) {
    return starts_with(input, "NVIDIA Tegra Profiler");
}

static bool mentions(const Input *input, const char *text) {
    return memmem(input->piece, (size_t)input->size, text, strlen(text));
}

// Among other files, where no refusal should say why it is not one.
static bool looks_like_a_profile(const Input *input) {
    return is_a_database(input) || (looks_like_json(input) && (mentions(input, "\"traceEvents\"") ||
                                                               mentions(input, "\"ph\"")));
}

// From the current member on. With none, the input is left past its last.
static bool go_to_profile(Input *input, Error *error) {
    while (input->member && !looks_like_a_profile(input)) {
        if (input->size > 0 && ends_with(input->name, ".sqlite-wal"))
            return FAIL(error, "part of its database is still in %.200s; unpack it first",
                        input->name);
        if (!input_next_member(input, error))
            return false;
    }
    return true;
}

static bool holds_several(const char *one, const char *another, Error *error) {
    return FAIL(error,
                "it holds several profiles, such as %.200s and %.200s; explain each by itself", one,
                another);
}

static bool read_by_format(Input *input, const char *path, Imported *imported, Device *devices,
                           Error *error) {
    imported->recorder = is_a_database(input) ? BY_NSIGHT : BY_PYTORCH;
    if (imported->recorder == BY_NSIGHT)
        return read_nsys(input, path, &imported->recording, devices, error);
    if (looks_like_json(input))
        return read_kineto(input, &imported->recording, devices, error);
    if (is_a_report(input) || ends_with(path, ".nsys-rep") || ends_with(path, ".qdrep"))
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

static bool read_from_archive(Input *input, const char *path, Imported *imported, Device *devices,
                              Error *error) {
    if (!go_to_profile(input, error))
        return false;
    if (!input->member)
        return FAIL(error, "it holds no PyTorch or Nsight Systems profile; if it holds a folder of "
                           "streamlab's, unpack it first");
    char name[sizeof input->name];
    SET_TEXT(name, "%s", input->name);
    return (read_by_format(input, path, imported, devices, error) || FAIL_IN(error, "%s", name)) &&
           input_next_member(input, error) && go_to_profile(input, error) &&
           (!input->member || holds_several(name, input->name, error));
}

bool import_profile(const char *path, Imported *imported, Error *error) {
    *imported = (Imported){0};
    Input input;
    Device *devices = NEW(Device, MOST_GPUS);
    bool ok = input_open(&input, path, error) &&
              (input_is_archive(&input) ? read_from_archive
                                        : read_by_format)(&input, path, imported, devices, error);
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
    return ok || FAIL_IN(error, "%s", strcmp(path, STANDARD_INPUT) == 0 ? "standard input" : path);
}

typedef struct {
    Path profile, report; // an Nsight Systems report serves where there is no profile
} Found;

static bool look_into(const char *path, Found *found, Error *error) {
    Input input;
    Error unreadable;
    bool is_open = input_open(&input, path, &unreadable);
    if (is_open && is_a_report(&input))
        SET_TEXT(found->report.text, "%s", path);
    bool is_profile =
        is_open && (input_is_archive(&input) ? go_to_profile(&input, &unreadable) && input.member
                                             : looks_like_a_profile(&input));
    input_close(&input);
    if (is_profile && *found->profile.text)
        return holds_several(printable_path(found->profile.text).text, printable_path(path).text,
                             error);
    if (is_profile)
        SET_TEXT(found->profile.text, "%s", path);
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool find_profile(const char *folder, Path *profile, Error *error) {
    enum { DEEPEST = 4, MOST_FILES = 2000 }; // TensorBoard's folders go down so far
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, by_name);
    if (!tree)
        return FAIL(error, "cannot read %s: %s", folder, strerror(errno));
    Found *found = NEW(Found, 1);
    bool ok = true;
    int files = 0;
    for (FTSENT *entry = NULL; ok && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && entry->fts_level == DEEPEST)
            fts_set(tree, entry, FTS_SKIP);
        ok = (++files <= MOST_FILES ||
              FAIL(error, "it holds over the limit of %d files; name the profile", MOST_FILES)) &&
             (entry->fts_info != FTS_F || look_into(entry->fts_path, found, error));
    }
    fts_close(tree);
    *profile = *found->profile.text ? found->profile : found->report;
    free(found);
    ok = ok &&
         (*profile->text || FAIL(error, "it holds no profile, and no meta.json of streamlab's"));
    return ok || FAIL_IN(error, "%s", folder);
}
