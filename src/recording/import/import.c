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

static bool looks_like_json(const Input *input) {
    int at = input_starts_with(input, "\xEF\xBB\xBF") ? 3 : 0;
    while (at < input->size && input->piece[at] && strchr(" \t\r\n", input->piece[at]))
        at++;
    return at < input->size && (input->piece[at] == '{' || input->piece[at] == '[');
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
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

static bool read_by_format(Input *input, Imported *imported, Device *devices, Error *error) {
    imported->recorder = looks_like_json(input) ? BY_PYTORCH : BY_NSIGHT;
    if (imported->recorder == BY_PYTORCH)
        return read_kineto(input, &imported->recording, devices, error);
    if (input_starts_with(input, "\xFF\xFE") || input_starts_with(input, "\xFE\xFF"))
        return FAIL(error, "it is UTF-16; save it as UTF-8");
    if (input_starts_with(input, "version https://git-lfs"))
        return FAIL(error, "it is only a Git LFS pointer; git lfs pull fetches the profile");
    bool is_named_a_report =
        ends_with(input->path, ".nsys-rep") || ends_with(input->path, ".qdrep");
    if (is_a_database(input) || is_a_report(input) || (is_named_a_report && input->size > 0))
        return read_nsys(input, &imported->recording, devices, error);
    return FAIL(error,
                "it is %s. streamlab explains PyTorch profiler JSON, Nsight Systems reports and "
                "their SQLite, and the folders of streamlab trace",
                input->size == 0 ? "empty" : "not a profile");
}

static bool read_member(Input *input, Imported *imported, Device *devices,
                        char name[sizeof input->name], Error *error) {
    memcpy(name, input->name, sizeof input->name);
    return (read_by_format(input, imported, devices, error) || FAIL_IN(error, "%s", name)) &&
           input_next_member(input, error) && go_to_profile(input, error);
}

// Several profiles are the ranks of a job.
static bool read_from_archive(Input *input, Imported *imported, Device *devices, Error *error) {
    if (!go_to_profile(input, error))
        return false;
    if (!input->member)
        return FAIL(error,
                    "it holds no PyTorch or Nsight Systems profile that can be read in an archive; "
                    "if it holds .nsys-rep files or a folder of streamlab's, unpack it first");
    char first[sizeof input->name];
    if (!read_member(input, imported, devices, first, error))
        return false;
    if (!input->member)
        return true;
    Imported next = {.recording = imported->recording};
    imported->recording = (Recording){0};
    bool ok = recording_append(&imported->recording, &next.recording, first, error);
    char name[sizeof input->name] = "";
    while (ok && input->member)
        ok = read_member(input, &next, devices, name, error) &&
             recording_append(&imported->recording, &next.recording, name, error);
    recording_free(&next.recording);
    return ok && recording_is_one_job(&imported->recording, first, name, error);
}

bool import_profile(const char *path, Imported *imported, Error *error) {
    *imported = (Imported){0};
    Input input;
    Device *devices = NEW(Device, MOST_GPUS);
    bool ok = input_open(&input, path, error) &&
              (input_is_archive(&input) ? read_from_archive(&input, imported, devices, error)
                                        : read_by_format(&input, imported, devices, error));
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
    return ok || FAIL_IN(error, "%s", input_shown_as(&input));
}

typedef struct {
    Names profiles, traces;
    Names reports; // of Nsight Systems, which have to be exported
} Found;

static void look_into(const char *path, Found *found) {
    Input input;
    Error unreadable;
    bool is_open = input_open(&input, path, &unreadable);
    if (is_open && !input_is_archive(&input) && is_a_report(&input))
        names_add(&found->reports, path);
    if (is_open && (input_is_archive(&input) ? go_to_profile(&input, &unreadable) && input.member
                                             : looks_like_a_profile(&input)))
        names_add(&found->profiles, path);
    input_close(&input);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

// "runs/rank0.sqlite.gz" and "runs/rank0.nsys-rep" both have the stem "runs/rank0".
static size_t stem_length(const char *path) {
    static const char *const endings[] = {".sqlite", ".nsys-rep", ".qdrep"};
    const char *end = path + strlen(path);
    for (int i = 0; i < COUNT_OF(endings); i++) {
        const char *ending = strstr(basename(path), endings[i]);
        end = ending && ending < end ? ending : end;
    }
    return (size_t)(end - path);
}

// The first of the files with the same stem, or NULL.
static const char *namesake(const Names *files, const char *path) {
    size_t length = stem_length(path);
    for (int i = 0; i < files->count; i++)
        if (strncmp(files->at[i], path, length) == 0 && stem_length(files->at[i]) == length)
            return files->at[i];
    return NULL;
}

static const char *first_with_no_namesake(const Names *files, const Names *others) {
    for (int i = 0; i < files->count; i++)
        if (!namesake(others, files->at[i]))
            return files->at[i];
    return NULL;
}

// Results that were made of the profiles may lie among them, and so may the reports that those were
// exported from. Reports are read only where there is nothing else, and each of one name once.
static bool choose_found(Found *found, Names *inputs, Error *error) {
    const Names *reports = &found->reports;
    const Names *ready = found->profiles.count > 0 ? &found->profiles : &found->traces;
    bool has_any = ready->count + reports->count > 0;
    for (int i = 0; i < ready->count; i++)
        names_add(inputs, ready->at[i]);
    for (int i = 0; i < reports->count && ready->count == 0; i++)
        names_add(inputs, namesake(reports, reports->at[i]));
    const char *unexported = first_with_no_namesake(reports, ready);
    if (ready->count > 0 && unexported)
        tell("warning: left out reports such as %s, since the folder also holds %s; name the files "
             "that you want",
             printable_path(unexported).text, printable_path(ready->at[0]).text);
    names_free(&found->profiles);
    names_free(&found->reports);
    names_free(&found->traces);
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
