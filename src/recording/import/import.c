#include "recording/import/import.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/printable.h"
#include "recording/import/reader.h"
#include "recording/merge.h"
#include "recording/recording_file.h"

const char *const recorder_names[] = {"streamlab", "PyTorch's profiler", "Nsight Systems", NULL};

static bool input_starts_with(const Input *input, const char *text) {
    return (size_t)input->size >= strlen(text) && memcmp(input->piece, text, strlen(text)) == 0;
}

static bool looks_like_json(const Input *input) {
    int at = input_starts_with(input, "\xEF\xBB\xBF") ? 3 : 0;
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
    return input_starts_with(input, "SQLite format 3");
}

static bool is_a_report(const Input *input) {
    return input_starts_with(input, "NVIDIA Tegra Profiler");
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

static bool read_by_format(Input *input, const char *path, Imported *imported, Device *devices,
                           Error *error) {
    imported->recorder = is_a_database(input) ? BY_NSIGHT : BY_PYTORCH;
    if (imported->recorder == BY_NSIGHT)
        return read_nsys(input, path, &imported->recording, devices, error);
    if (looks_like_json(input))
        return read_kineto(input, &imported->recording, devices, error);
    if (is_a_report(input) || ends_with(path, ".nsys-rep") || ends_with(path, ".qdrep"))
        return ask_for_export(path, error);
    if (input_starts_with(input, "\xFF\xFE") || input_starts_with(input, "\xFE\xFF"))
        return FAIL(error, "it is UTF-16; save it as UTF-8");
    if (input_starts_with(input, "version https://git-lfs"))
        return FAIL(error, "it is only a Git LFS pointer; git lfs pull fetches the profile");
    return FAIL(
        error,
        "it is %s. streamlab explains PyTorch profiler JSON, Nsight Systems SQLite, and the "
        "folders of streamlab trace",
        input->size == 0 ? "empty" : "not a profile");
}

static bool read_member(Input *input, const char *path, Imported *imported, Device *devices,
                        char name[sizeof input->name], Error *error) {
    memcpy(name, input->name, sizeof input->name);
    return (read_by_format(input, path, imported, devices, error) || FAIL_IN(error, "%s", name)) &&
           input_next_member(input, error) && go_to_profile(input, error);
}

// Several profiles are the ranks of a job.
static bool read_from_archive(Input *input, const char *path, Imported *imported, Device *devices,
                              Error *error) {
    if (!go_to_profile(input, error))
        return false;
    if (!input->member)
        return FAIL(error, "it holds no PyTorch or Nsight Systems profile; if it holds a folder of "
                           "streamlab's, unpack it first");
    char first[sizeof input->name];
    if (!read_member(input, path, imported, devices, first, error))
        return false;
    if (!input->member)
        return true;
    Imported next = {.recording = imported->recording};
    imported->recording = (Recording){0};
    bool ok = recording_append(&imported->recording, &next.recording, first, error);
    char name[sizeof input->name] = "";
    while (ok && input->member)
        ok = read_member(input, path, &next, devices, name, error) &&
             recording_append(&imported->recording, &next.recording, name, error);
    recording_free(&next.recording);
    return ok && recording_is_one_job(&imported->recording, first, name, error);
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
    Names profiles, traces;
    Names
        reports; // Nsight Systems' own serve where there is nothing else, to say how to export them
} Found;

static void look_into(const char *path, Found *found) {
    Input input;
    Error unreadable;
    bool is_open = input_open(&input, path, &unreadable);
    if (is_open && is_a_report(&input) && found->reports.count == 0)
        names_add(&found->reports, path);
    if (is_open && (input_is_archive(&input) ? go_to_profile(&input, &unreadable) && input.member
                                             : looks_like_a_profile(&input)))
        names_add(&found->profiles, path);
    input_close(&input);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

// Results that were made of the profiles may lie among them.
static bool choose_found(Found *found, Names *inputs, Error *error) {
    Names *kinds[] = {&found->profiles, &found->traces, &found->reports};
    bool has_any = false;
    for (int kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (int i = 0; i < kinds[kind]->count && !has_any; i++)
            names_add(inputs, kinds[kind]->at[i]);
        has_any |= kinds[kind]->count > 0;
        names_free(kinds[kind]);
    }
    return has_any || FAIL(error, "it holds no profile, and no meta.json of streamlab's");
}

bool find_profiles(const char *folder, Names *inputs, Error *error) {
    enum { DEEPEST = 4, MOST_FILES = 2000 }; // TensorBoard's folders go down so far
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, by_name);
    if (!tree)
        return FAIL(error, "cannot read %s: %s", folder, strerror(errno));
    Found found = {0};
    int files = 0;
    for (FTSENT *entry = NULL; files <= MOST_FILES && (entry = fts_read(tree)); files++) {
        bool is_a_trace = entry->fts_info == FTS_D && folder_has(entry->fts_path, RECORDING_FILE);
        if (is_a_trace)
            names_add(&found.traces, entry->fts_path);
        if (is_a_trace || (entry->fts_info == FTS_D && entry->fts_level == DEEPEST))
            fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_info == FTS_F)
            look_into(entry->fts_path, &found);
    }
    fts_close(tree);
    bool ok = choose_found(&found, inputs, error);
    if (files > MOST_FILES)
        ok = FAIL(error, "it holds over the limit of %d files; name the profiles", MOST_FILES);
    return ok || FAIL_IN(error, "%s", folder);
}
