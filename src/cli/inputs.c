#include "cli/inputs.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/parallel.h"
#include "base/printable.h"
#include "recording/import/assume.h"
#include "recording/import/input.h"
#include "recording/merge.h"
#include "recording/rank.h"
#include "recording/tracer/collect.h"
#include "results/traced.h"

// "runs/rank0.pt.trace.json.gz" is rank0.
static void name_after(const char *path, Meta *meta) {
    static const char *const endings[] = {".gz",     ".zst",      ".xz",   ".bz2",   ".zip",
                                          ".tgz",    ".tar",      ".json", ".trace", ".pt",
                                          ".sqlite", ".nsys-rep", ".qdrep"};
    SET_TEXT(meta->program, "%s", strcmp(path, STANDARD_INPUT) == 0 ? "profile" : basename(path));
    for (int i = 0; i < COUNT_OF(endings); i++) {
        char *dot = strrchr(meta->program, '.');
        if (dot && dot > meta->program && strcasecmp(dot, endings[i]) == 0)
            *dot = '\0';
    }
    if (names_a_host(basename(path)))
        SET_TEXT(meta->program, "profile");
    make_printable(meta->program);
}

// The summary is not needed, so a folder whose first analysis was cut short can still be explained.
static void consult_summary(const char *folder, Traced *traced) {
    Results results;
    Error unused;
    if (!*traced->meta.program)
        name_after(traced->folder.text, &traced->meta);
    if (results_read(&results, folder, &unused))
        traced->meta = results.meta;
    results_free(&results);
}

// What trace leaves where it could not save its results. The folder may be a stranger's, so the
// files that it names are not quoted.
static bool load_records(const char *folder, Recording *recording, Error *error) {
    recording->zero = INT64_MAX;
    return recording_collect(recording, folder, false, error);
}

static bool load_meta(const char *folder, Traced *traced, Error *error) {
    if (!meta_read(folder, &traced->meta, error))
        return false;
    if (traced->meta.source != SOURCE_TRACED)
        return FAIL(error, "%s holds an experiment and not a recording; streamlab report shows it",
                    folder);
    if (!device_is_usable(&traced->meta.device, error))
        return FAIL_IN(error, "%s", path_in(folder, "meta.json").text);
    if (!realpath(folder, traced->folder.text))
        return FAIL(error, "cannot use %s: %s", folder, strerror(errno));
    consult_summary(folder, traced);
    return true;
}

static bool load_folder(const char *folder, Traced *traced, const Profile *profile, Error *error) {
    bool is_raw = folder_holds_records(folder);
    if (is_raw && !folder_has(folder, "meta.json")) {
        traced->meta = (Meta){.source = SOURCE_TRACED,
                              .device = profile->device,
                              .trace_costs = unknown_trace_costs(),
                              .program = "records"};
        SET_TEXT(traced->meta.assumed.text, "that the GPU was an %.100s, as the records do not say",
                 profile->device.name);
    } else if (!load_meta(folder, traced, error)) {
        return false;
    }
    return (is_raw ? load_records(folder, &traced->recording, error)
                   : stored_recording(folder, &traced->meta, &traced->recording, error)) &&
           (recording_busiest_device(&traced->recording) != NONE ||
            FAIL(error, "%s holds no kernel or copy", folder));
}

static bool load_profile(const char *path, Traced *traced, const Profile *profile, bool is_chosen,
                         Error *error) {
    Imported imported;
    bool ok = import_profile(path, &imported, error);
    Meta *meta = &traced->meta;
    *meta = (Meta){SOURCE_TRACED, .recorder = imported.recorder};
    if (ok)
        meta->trace_costs = assume_the_rest(&imported, profile, is_chosen, &meta->assumed);
    meta->device = imported.device;
    traced->recording = imported.recording;
    name_after(path, meta);
    return ok;
}

bool holds_results(const char *path) {
    return is_folder(path) && folder_has(path, "summary.csv") &&
           (folder_has(path, "cures.csv") || folder_has(path, "findings.csv"));
}

static bool is_streamlabs(const char *folder) {
    return folder_has(folder, RECORDING_FILE) || folder_has(folder, "timelines") ||
           holds_results(folder) || folder_holds_records(folder);
}

typedef struct {
    Traced traced;
    bool is_read, is_earlier_cycle;
    Error error;
} Loaded;

typedef struct {
    Names paths;
    const Profile *profile;
    bool is_chosen;
    Loaded *parts;
    atomic_long records; // read so far
} Loading;

// Sorting here spares sorting the whole job on one core.
static void load_part(void *context, int index) {
    Loading *loading = context;
    const char *path = loading->paths.at[index];
    Loaded *part = &loading->parts[index];
    if (loading->records >= MOST_RECORDS)
        return;
    part->is_read =
        is_folder(path)
            ? load_folder(path, &part->traced, loading->profile, &part->error)
            : load_profile(path, &part->traced, loading->profile, loading->is_chosen, &part->error);
    if (part->is_read && loading->paths.count > 1) {
        recording_sort(&part->traced.recording);
        loading->records += recording_size(&part->traced.recording);
    }
}

static bool add_part(Traced *job, Loaded *part, const char *path, Error *error) {
    const Meta *meta = &part->traced.meta;
    if (job->recording.processes == 0) {
        job->folder = part->traced.folder;
        job->meta = *meta;
    }
    if (meta->recorder != job->meta.recorder)
        return FAIL(error, "%s was recorded by %s, and the others by %s", path,
                    recorder_names[meta->recorder], recorder_names[job->meta.recorder]);
    if (strcmp(meta->program, job->meta.program) != 0)
        SET_TEXT(job->meta.program, "job");
    job->meta.exit_status = MAX(job->meta.exit_status, meta->exit_status);
    return recording_append(&job->recording, &part->traced.recording, path, error);
}

static int64_t amount_of_fact(const Recording *recording, RecordKind kind) {
    const Record *fact = recording_fact(recording, kind);
    return fact ? fact->amount : NONE;
}

// A profiler that repeats writes a file for each cycle, under its worker's name and the time.
static bool is_later_cycle(const Loading *loading, int earlier, int later) {
    const char *a = loading->paths.at[earlier];
    const char *b = loading->paths.at[later];
    const Recording *first = &loading->parts[earlier].traced.recording;
    const Recording *second = &loading->parts[later].traced.recording;
    int stem = tensorboard_stem(basename(a));
    return stem > 0 && strncmp(a, b, (size_t)(basename(a) - a + stem + 1)) == 0 &&
           strverscmp(a, b) < 0 && loading->parts[later].is_read &&
           amount_of_fact(first, RECORD_PROCESS) == amount_of_fact(second, RECORD_PROCESS) &&
           amount_of_fact(first, RECORD_RANK) == amount_of_fact(second, RECORD_RANK);
}

static bool has_later_cycle(const Loading *loading, int part) {
    for (int other = 0; other < loading->paths.count; other++)
        if (is_later_cycle(loading, part, other))
            return true;
    return false;
}

// A rank that crashed may have left a file that is cut off, and the rest are still worth
// explaining.
static bool join_parts(const Loading *loading, Traced *job, Error *error) {
    const Names *paths = &loading->paths;
    if (!job_has_room_for(loading->records, error))
        return false;
    int read = 0;
    int earlier = 0;
    for (int i = 0; i < paths->count; i++) {
        Loaded *part = &loading->parts[i];
        part->is_earlier_cycle = part->is_read && has_later_cycle(loading, i);
        earlier += part->is_earlier_cycle;
    }
    for (int i = 0; i < paths->count; i++) {
        Loaded *part = &loading->parts[i];
        if (part->is_read && !part->is_earlier_cycle && !add_part(job, part, paths->at[i], error))
            return false;
        read += part->is_read;
    }
    if (read == 0) {
        *error = loading->parts->error;
        return false;
    }
    for (int i = 0; i < paths->count; i++)
        if (!loading->parts[i].is_read)
            tell("warning: left out %s", loading->parts[i].error.text);
    if (read < paths->count)
        recording_note(&job->recording, "%d of the %d files could not be read", paths->count - read,
                       paths->count);
    if (earlier > 0)
        recording_note(
            &job->recording,
            "only the profiler's latest cycle is explained, and %d earlier file%s left out",
            earlier, earlier == 1 ? " is" : "s are");
    return read - earlier == 1 ||
           recording_is_one_job(&job->recording, printable_path(paths->at[0]).text,
                                printable_path(paths->at[1]).text, error);
}

static bool list_inputs(char *const *inputs, int count, Names *paths, Error *error) {
    for (int i = 0; i < count; i++)
        if (!is_folder(inputs[i]) || is_streamlabs(inputs[i]))
            names_add(paths, inputs[i]);
        else if (!find_profiles(inputs[i], paths, error))
            return false;
    for (int i = 0; i < paths->count && paths->count > 1; i++)
        if (access(paths->at[i], R_OK) != 0)
            return FAIL(error, "cannot read %s: %s", paths->at[i], strerror(errno));
    return paths->count <= MOST_RANKS ||
           FAIL(error,
                "%d recordings are over the limit of %d ranks; name a whole group of ranks, such "
                "as one pipeline or one data-parallel group",
                paths->count, MOST_RANKS);
}

bool load_inputs(char *const *inputs, int count, const Profile *profile, bool is_chosen,
                 Traced *traced, Error *error) {
    Loading loading = {.profile = profile, .is_chosen = is_chosen};
    bool ok = list_inputs(inputs, count, &loading.paths, error);
    int parts = ok ? loading.paths.count : 0;
    loading.parts = NEW(Loaded, parts);
    in_parallel(parts, load_part, &loading);
    if (parts == 1) {
        *traced = loading.parts->traced;
        *error = loading.parts->error;
        ok = loading.parts->is_read;
    } else if (ok) {
        ok = join_parts(&loading, traced, error);
        Path folder;
        if (!*traced->folder.text && count == 1 && realpath(*inputs, folder.text))
            name_after(folder.text, &traced->meta);
        for (int i = 0; i < parts; i++)
            recording_free(&loading.parts[i].traced.recording);
    }
    free(loading.parts);
    names_free(&loading.paths);
    return ok;
}
