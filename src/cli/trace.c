// streamlab trace
#include <signal.h>
#include <string.h>

#include "base/alloc.h"
#include "base/interrupt.h"
#include "cli/commands.h"
#include "cupti/recorder.h"
#include "measure/measurer.h"
#include "report/report.h"
#include "results/store.h"
#include "results/traced.h"
#include "trace/collect.h"
#include "trace/launcher.h"

static bool nothing_to_report(const Recording *recording, Error *error) {
    return FAIL(error, "there is nothing to report: %s%s%.800s",
                recording->processes == 0
                    ? "the program never used CUDA"
                    : "the program started CUDA, but no kernel or copy was recorded",
                *recording->note.text ? "; " : "", recording->note.text);
}

static bool save_recording(Recording *recording, const Arguments *arguments, Path *folder,
                           Error *error) {

    int device = recording_busiest_device(recording);
    if (device == NONE)
        return nothing_to_report(recording, error);
    Meta meta = {SOURCE_TRACED, .points = recording_gpu_count(recording)};
    if (!gpu_trace_costs(device, &meta.device, &meta.trace_costs, error))
        return FAIL_IN(error, "cannot read the facts of GPU %d", device);
    SET_TEXT(meta.profile, "%s", arguments_profile(arguments));
    const char *program = arguments->words[0];
    const char *slash = strrchr(program, '/');
    WindowChoice window = arguments->window;
    if (!window_is_possible(recording, window, error)) { // which must not cost the run
        recording_note(recording, "the usual window is used, since %.600s", error->text);
        window = (WindowChoice){0};
    }
    Profile profile;
    return profile_load(meta.profile, &profile, error) &&
           store_create(arguments->out, program, folder, error) &&
           meta_write(folder->text, &meta, &(Config){0}, arguments->whole, error) &&
           store_explained(folder->text, recording, slash ? slash + 1 : program, &meta, profile,
                           window, error);
}

static bool save_trace(const Launched *launched, const Arguments *arguments, Path *folder,
                       Error *error) {
    Recording recording = {.zero = launched->started};
    if (launched->signal)
        recording_note(&recording, "the program was killed (%s)", strsignal(launched->signal));
    bool ok = recording_collect(&recording, launched->folder.text, error) &&
              save_recording(&recording, arguments, folder, error);
    recording_free(&recording);
    return ok;
}

// The program may have run for hours, so nothing stops us until its results are saved.
static void report_trace(const Launched *launched, const Arguments *arguments) {
    Error error;
    Path folder;
    Results results = {0};
    hold_interrupts(true);
    bool saved = save_trace(launched, arguments, &folder, &error);
    launcher_clean_up(launched);
    catch_interrupts();
    hold_interrupts(false);
    if (saved && results_read(&results, folder.text, &error))
        report(stderr, &results, arguments_report_options(arguments));
    else
        tell("%s", error.text);
    results_free(&results);
}

static bool run_program(Launched *launched, const Arguments *arguments, Error *error) {
    char **command = NEW(char *, arguments->word_count + 1);
    memcpy(command, arguments->words, (size_t)arguments->word_count * sizeof *command);
    bool ran = launcher_run(launched, command, error);
    free(command);
    return ran;
}

ExitStatus command_trace(const Arguments *arguments) {
    Error error;
    Launched launched;
    if (!(arguments->word_count > 0 ||
          FAIL(&error, "trace needs a program: streamlab trace -- ./app")) ||
        !store_is_free(arguments->out, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    if (!recorder_is_available(&error))
        return give_up(&error, EXIT_FAILED);
    survive_signal(SIGPIPE); // whoever reads the report may have gone
    bool prepared = launcher_prepare(&launched, &error);
    if (!prepared || !run_program(&launched, arguments, &error)) {
        launcher_clean_up(&launched);
        return give_up(&error, prepared ? EXIT_BAD_INPUT : EXIT_FAILED);
    }
    report_trace(&launched, arguments);
    return (ExitStatus)launched.status;
}
