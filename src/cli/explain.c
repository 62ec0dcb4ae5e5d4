// streamlab explain
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <sys/stat.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "cli/commands.h"
#include "cli/explain.h"
#include "figures/trace.h"
#include "import/assume.h"
#include "results/store.h"
#include "results/traced.h"

// A profile or a trace's folder, as far as explaining needs it.
typedef struct {
    const char *folder; // NULL for a profile
    Path resolved;      // making the new folder may move results/latest
    Meta meta;
    Recording recording;
    char program[NAME_SIZE];
} Traced;

// "runs/rank0.pt.trace.json.gz" is rank0.
static void name_after(const char *path, char *name, size_t size) {
    static const char *const endings[] = {".gz", ".json", ".trace", ".pt", ".sqlite"};
    append(emptied(name), size, "%s", strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    for (int i = 0; i < COUNT_OF(endings); i++) {
        char *dot = strrchr(name, '.');
        if (dot && dot > name && strcasecmp(dot, endings[i]) == 0)
            *dot = '\0';
    }
    make_printable(name);
}

// The summary is not needed, so a folder whose first analysis was cut short can still be explained.
static void consult_summary(Traced *traced) {
    Results results;
    Error unused;
    name_after(traced->resolved.text, traced->program, sizeof traced->program);
    if (results_read(&results, traced->folder, &unused) && results.row_count > 0) {
        SET_TEXT(traced->program, "%s", results.rows->point.experiment);
        double *launch = &traced->meta.trace_costs.launch; // the first release kept it there
        *launch = isnan(*launch) ? own_figure(results.rows, TRACE_TRACING) : *launch;
    }
    results_free(&results);
}

static bool load_folder(Traced *traced, Error *error) {
    const char *folder = traced->folder;
    if (!meta_read(folder, &traced->meta, error))
        return false;
    if (traced->meta.source != SOURCE_TRACED)
        return FAIL(error, "%s holds an experiment and not a trace; streamlab report shows it",
                    folder);
    if (!device_is_usable(&traced->meta.device, error))
        return FAIL_IN(error, "%s", path_in(folder, "meta.json").text);
    if (!realpath(folder, traced->resolved.text))
        return FAIL(error, "cannot use %s: %s", folder, strerror(errno));
    consult_summary(traced);

    return stored_recording(folder, &traced->meta, &traced->recording, error) &&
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
    name_after(path, traced->program, sizeof traced->program);
    return ok;
}

bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static ExitStatus load_and_store(Traced *traced, const char *input, const char *out,
                                 const Arguments *arguments, Path *folder) {
    Error error;
    Profile profile;
    if (!store_is_free(out, &error) ||
        !profile_load(arguments_profile(arguments), &profile, &error) ||
        !(traced->folder ? load_folder(traced, &error)
                         : load_profile(input, traced, &profile, arguments->profile, &error)) ||
        !window_is_possible(&traced->recording, arguments->window, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    Meta *meta = &traced->meta;
    meta->points = recording_gpu_count(&traced->recording);
    SET_TEXT(meta->profile, "%s", arguments_profile(arguments));
    bool made =
        store_create(out, traced->program, folder, &error) &&
        (traced->folder ? meta_copy(traced->resolved.text, folder->text, meta, &error)
                        : meta_write(folder->text, meta, &(Config){0}, arguments->whole, &error));
    Explanation *explanation = made ? store_recording(folder->text, &traced->recording, meta,
                                                      profile, arguments->window, &error)
                                    : NULL;
    return explanation && store_explanation(folder->text, explanation, traced->program, meta,
                                            &traced->recording.note, &error)
               ? EXIT_DONE
               : give_up(&error, EXIT_FAILED);
}

ExitStatus explain_into(const char *input, const char *out, const Arguments *arguments,
                        Path *folder) {
    Traced traced = {.folder = is_folder(input) ? input : NULL};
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
                 ? report(stdout, &results, arguments_report_options(arguments))
                 : give_up(&error, EXIT_FAILED);
    results_free(&results);
    return status;
}
