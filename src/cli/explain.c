// streamlab explain
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "figures/trace.h"
#include "results/store.h"
#include "results/traced.h"

// A trace's folder, as far as explaining needs it.
typedef struct {
    const char *folder;
    Path resolved; // making the new folder may move results/latest
    Meta meta;
    Recording recording;
    char program[NAME_SIZE];
} Traced;

// The summary is not needed, so a folder whose first analysis was cut short can still be explained.
static void consult_summary(Traced *traced) {
    Results results;
    Error unused;
    SET_TEXT(traced->program, "program");
    if (results_read(&results, traced->folder, &unused) && results.row_count > 0) {
        SET_TEXT(traced->program, "%s", results.rows->point.experiment);
        double *launch = &traced->meta.trace_costs.launch; // the first release kept it there
        *launch = isnan(*launch) ? own_figure(results.rows, TRACE_TRACING) : *launch;
    }
    results_free(&results);
}

static bool load(Traced *traced, Error *error) {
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
    int others = 0;
    return stored_recording(folder, &traced->meta, &traced->recording, error) &&
           (recording_busiest_device(&traced->recording, &others) != NONE ||
            FAIL(error, "%s holds no kernel or copy", folder));
}

static ExitStatus explain_folder(const Arguments *arguments, Traced *traced) {
    Error error;
    Profile profile;
    if (!store_is_free(arguments->out, &error) ||
        !profile_load(arguments_profile(arguments), &profile, &error) || !load(traced, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    Path folder;
    Results results = {0};
    bool saved =
        store_create(arguments->out, traced->program, &folder, &error) &&
        meta_copy(traced->resolved.text, folder.text, arguments_profile(arguments), &error) &&
        store_explained(folder.text, &traced->recording, traced->program, &traced->meta, profile,
                        &error) &&
        results_read(&results, folder.text, &error);
    ExitStatus status = saved ? report(stdout, &results, arguments_report_options(arguments))
                              : give_up(&error, EXIT_FAILED);
    results_free(&results);
    return status;
}

ExitStatus command_explain(const Arguments *arguments) {
    if (arguments->word_count != 1) {
        tell("explain takes one folder that streamlab trace wrote, such as results/latest");
        return EXIT_BAD_INPUT;
    }
    Traced traced = {.folder = arguments->words[0]};
    ExitStatus status = explain_folder(arguments, &traced);
    recording_free(&traced.recording);
    return status;
}
