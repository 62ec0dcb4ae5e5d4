// Explaining, for the commands that take a profile or a trace's folder.
// streamlab explain

#include "base/alloc.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "report/recording/recording.h"
#include "results/store.h"
#include "results/traced.h"

WindowChoice possible_window(Recording *recording, WindowChoice asked) {
    Error error;
    if (window_is_possible(recording, asked, &error))
        return asked;
    recording_note(recording, "the usual window is used, since %.600s", error.text);
    return (WindowChoice){0};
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
    ExplainOptions options = {.window = possible_window(&traced->recording, arguments->window),
                              .what_ifs = arguments->what_ifs};
    Explanation *explanation =
        made ? store_recording(folder->text, &traced->recording, meta, profile, options, &error)
             : NULL;
    ExitStatus status = EXIT_DONE;
    bool is_answered = !explanation || what_ifs_are_answered(&explanation->what_ifs, &error);
    if (!is_answered && arguments->is_of_a_live_job)
        tell("%s", error.text);
    if (!is_answered && !arguments->is_of_a_live_job) {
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

static ExitStatus load_and_store(Traced *traced, char *const *inputs, int count, const char *out,
                                 const Arguments *arguments, Path *folder) {
    Error error;
    Profile profile;
    if (!profile_load(arguments_profile(arguments), &profile, &error) ||
        !load_inputs(inputs, count, &profile, arguments->profile, traced, &error) ||
        (!arguments->is_of_a_live_job &&
         !window_is_possible(&traced->recording, arguments->window, &error)))
        return give_up(&error, EXIT_BAD_INPUT);
    Meta *meta = &traced->meta;
    meta->points = recording_gpu_count(&traced->recording);
    SET_TEXT(meta->profile, "%s", arguments_profile(arguments));
    return store(traced, out, profile, arguments, folder);
}

ExitStatus explain_into(char *const *inputs, int count, const char *out, const Arguments *arguments,
                        Path *folder) {
    Traced traced = {0};
    ExitStatus status = load_and_store(&traced, inputs, count, out, arguments, folder);
    recording_free(&traced.recording);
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
        explain_into(arguments->words, arguments->word_count, arguments->out, arguments, &folder);
    if (status != EXIT_DONE)
        return status;
    Results results;
    status = results_read(&results, folder.text, &error)
                 ? report_recording(stdout, &results, arguments_report_options(arguments))
                 : give_up(&error, EXIT_FAILED);
    results_free(&results);
    return status;
}
