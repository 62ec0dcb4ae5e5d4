// streamlab explain
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "cli/commands.h"
#include "cli/explain.h"
#include "recording/import/assume.h"
#include "recording/import/input.h"
#include "recording/tracer/collect.h"
#include "report/recording/recording.h"
#include "results/earlier.h"
#include "results/store.h"
#include "results/traced.h"

// A profile or a trace's folder, as far as explaining needs it.
typedef struct {
    Path folder; // whose meta.json is to be copied, or empty
    Meta meta;
    Recording recording;
} Traced;

// "runs/rank0.pt.trace.json.gz" is rank0.
static void name_after(const char *path, Meta *meta) {
    static const char *const endings[] = {".gz",  ".zst",  ".xz",    ".bz2", ".zip",   ".tgz",
                                          ".tar", ".json", ".trace", ".pt",  ".sqlite"};
    SET_TEXT(meta->program, "%s", strcmp(path, STANDARD_INPUT) == 0 ? "profile" : basename(path));
    for (int i = 0; i < COUNT_OF(endings); i++) {
        char *dot = strrchr(meta->program, '.');
        if (dot && dot > meta->program && strcasecmp(dot, endings[i]) == 0)
            *dot = '\0';
    }
    // TensorBoard's handler names its files HOST_PID.TIME, and no page is to name the host.
    const char *pid = strrchr(meta->program, '_');
    int end = 0;
    if (pid && sscanf(pid, "_%*[0-9].%*[0-9]%n", &end) == 0 && end > 0 && !pid[end])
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
        return FAIL(error, "%s holds an experiment and not a trace; streamlab report shows it",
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
    return is_folder(path) && folder_has(path, "summary.csv") && folder_has(path, "cures.csv");
}

static bool is_streamlabs(const char *folder) {
    return folder_has(folder, RECORDING_FILE) || folder_has(folder, "timelines") ||
           holds_results(folder) || folder_holds_records(folder);
}

static bool load(const char *input, Traced *traced, const Profile *profile, bool is_chosen,
                 Error *error) {
    if (!is_folder(input))
        return load_profile(input, traced, profile, is_chosen, error);
    if (is_streamlabs(input))
        return load_folder(input, traced, profile, error);
    Path file;
    return find_profile(input, &file, error) &&
           load_profile(file.text, traced, profile, is_chosen, error);
}

// A question that matches nothing leaves no folder behind, so that it can be asked again.
static ExitStatus store(Traced *traced, const char *out, Profile profile,
                        const Arguments *arguments, Path *folder) {
    Error error;
    const Meta *meta = &traced->meta;
    bool was_there = out && is_folder(out);
    bool made = store_claim(out, meta->program, folder, &error) &&
                (*traced->folder.text ? meta_copy(traced->folder.text, folder->text, meta, &error)
                                      : meta_write(folder->text, meta, &(Config){0}, NULL, &error));
    ExplainOptions options = {.window = arguments->window, .what_ifs = arguments->what_ifs};
    Explanation *explanation =
        made ? store_recording(folder->text, &traced->recording, meta, profile, options, &error)
             : NULL;
    ExitStatus status = EXIT_DONE;
    if (explanation && !what_ifs_are_answered(&explanation->what_ifs, &error)) {
        store_abandon(folder->text, was_there);
        status = give_up(&error, EXIT_BAD_INPUT);
    } else if (!explanation || !store_explanation(folder->text, explanation, meta, &error)) {
        status = give_up(&error, EXIT_FAILED);
    } else if (!out) {
        store_as_latest(folder->text);
    }
    explanation_free(explanation);
    return status;
}

static ExitStatus load_and_store(Traced *traced, const char *input, const char *out,
                                 const Arguments *arguments, Path *folder) {
    Error error;
    Profile profile;
    if (!store_is_free(out, &error) ||
        !profile_load(arguments_profile(arguments), &profile, &error) ||
        !load(input, traced, &profile, arguments->profile, &error) ||
        !window_is_possible(&traced->recording, arguments->window, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    Meta *meta = &traced->meta;
    meta->points = recording_gpu_count(&traced->recording);
    SET_TEXT(meta->profile, "%s", arguments_profile(arguments));
    return store(traced, out, profile, arguments, folder);
}

ExitStatus explain_into(const char *input, const char *out, const Arguments *arguments,
                        Path *folder) {
    Traced traced = {0};
    ExitStatus status = load_and_store(&traced, input, out, arguments, folder);
    recording_free(&traced.recording);
    return status;
}

ExitStatus command_explain(const Arguments *arguments) {
    if (arguments->word_count != 1) {
        tell("explain takes one PyTorch or Nsight Systems profile, or a folder that streamlab "
             "trace wrote");
        return EXIT_BAD_INPUT;
    }
    Path folder;
    ExitStatus status = explain_into(arguments->words[0], arguments->out, arguments, &folder);
    if (status != EXIT_DONE)
        return status;
    Error error;
    Results results;
    status = results_read(&results, folder.text, &error)
                 ? report_recording(stdout, &results, arguments_report_options(arguments))
                 : give_up(&error, EXIT_FAILED);
    results_free(&results);
    return status;
}
