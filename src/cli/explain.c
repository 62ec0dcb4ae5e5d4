// streamlab explain, and the explaining that trace and compare share with it.
#include <errno.h>
#include <string.h>

#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "report/recording/recording.h"
#include "results/store.h"
#include "results/traced.h"

// Free the recording after a failure too.
static bool load(char *const *inputs, int count, const Arguments *arguments, Traced *traced,
                 Profile *profile, Error *error) {
    if (!profile_load(arguments_profile(arguments), profile, error) ||
        !load_inputs(inputs, count, profile, arguments->profile, traced, error) ||
        (!arguments->is_of_a_live_job &&
         !window_is_possible(&traced->recording, arguments->window, error)))
        return false;
    traced->meta.points = recording_gpu_count(&traced->recording);
    SET_TEXT(traced->meta.profile, "%s", arguments_profile(arguments));
    return true;
}

static bool start_folder(const Traced *traced, const char *out, Path *folder, Error *error) {
    const Meta *meta = &traced->meta;
    return store_claim(out, meta->program, folder, error) &&
           (*traced->folder.text ? meta_copy(traced->folder.text, folder->text, meta, error)
                                 : meta_write(folder->text, meta, &(Config){0}, NULL, error));
}

// A question that matches nothing leaves no folder behind, so that it can be asked again.
static ExitStatus store(Traced *traced, Profile profile, const Arguments *arguments, Path *folder) {
    Error error;
    const Meta *meta = &traced->meta;
    const char *out = arguments->out;
    bool was_there = out && is_folder(out);
    if (!start_folder(traced, out, folder, &error))
        return give_up(&error, EXIT_FAILED);
    ExplainOptions options = {.window = arguments->window, .what_ifs = arguments->what_ifs};
    Explanation *explanation =
        store_recording(folder->text, &traced->recording, meta, profile, options, &error);
    if (!explanation)
        return give_up(&error, EXIT_FAILED);
    ExitStatus status = EXIT_DONE;
    bool is_answered = what_ifs_are_answered(&explanation->what_ifs, &error);
    if (!is_answered)
        tell("%s", error.text);
    if (!is_answered && !arguments->is_of_a_live_job) {
        store_abandon(folder->text, was_there);
        status = EXIT_BAD_INPUT;
    } else if (!store_explanation(folder->text, explanation, meta, &error)) {
        status = give_up(&error, EXIT_FAILED);
    } else if (!out) {
        store_as_latest(folder->text);
    }
    explanation_free(explanation);
    return status;
}

ExitStatus explain_and_store(char *const *inputs, int count, const Arguments *arguments,
                             Path *folder) {
    Error error;
    Traced traced = {0};
    Profile profile;
    ExitStatus status = load(inputs, count, arguments, &traced, &profile, &error)
                            ? store(&traced, profile, arguments, folder)
                            : give_up(&error, EXIT_BAD_INPUT);
    recording_free(&traced.recording);
    return status;
}

// By way of a temporary folder, so that the results are just as a stored run's would be.
static ExitStatus make_results(const Traced *traced, const Explanation *explanation,
                               Results *results) {
    Error error;
    Path scratch = temporary_template();
    if (!mkdtemp(scratch.text)) {
        tell("cannot create %s: %s", scratch.text, strerror(errno));
        return EXIT_FAILED;
    }
    Path folder;
    ExitStatus status = EXIT_DONE;
    if (!start_folder(traced, scratch.text, &folder, &error) ||
        !store_explanation(folder.text, explanation, &traced->meta, &error))
        status = give_up(&error, EXIT_FAILED);
    else if (!results_read(results, folder.text, &error))
        status = give_up(&error, EXIT_BAD_INPUT);
    if (!remove_folder(scratch.text, &error))
        tell("warning: %s", error.text);
    return status;
}

// Reading and explaining can take minutes, so Ctrl-C is held only while the temporary folder
// exists.
ExitStatus explain_unstored(char *input, const Arguments *arguments, Results *results) {
    Error error;
    Traced traced = {0};
    Profile profile;
    if (!load(&input, 1, arguments, &traced, &profile, &error)) {
        recording_free(&traced.recording);
        return give_up(&error, EXIT_BAD_INPUT);
    }
    profile.device = traced.meta.device;
    Explanation *explanation = explain(&traced.recording, &profile, &traced.meta.trace_costs,
                                       (ExplainOptions){.window = arguments->window});
    hold_interrupts();
    ExitStatus status = make_results(&traced, explanation, results);
    release_interrupts();
    results->folder = input;
    explanation_free(explanation);
    recording_free(&traced.recording);
    return status;
}

ExitStatus report_explained(FILE *out, const char *folder, const Arguments *arguments) {
    Error error;
    Results results;
    ExitStatus status = results_read(&results, folder, &error)
                            ? report_recording(out, &results, arguments_report_options(arguments))
                            : give_up(&error, EXIT_FAILED);
    results_free(&results);
    return status;
}

ExitStatus command_explain(const Arguments *arguments) {
    if (arguments->word_count == 0) {
        tell("explain takes a PyTorch or Nsight Systems profile, or a folder that streamlab "
             "trace wrote, or one of those for each rank of a job");
        return EXIT_BAD_INPUT;
    }
    Error error;
    if (!store_is_free(arguments->out, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    Path folder;
    ExitStatus status =
        explain_and_store(arguments->words, arguments->word_count, arguments, &folder);
    return status == EXIT_DONE ? report_explained(stdout, folder.text, arguments) : status;
}
