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
#include "run/rerun.h"
#include "trace/collect.h"
#include "trace/launcher.h"

static bool nothing_to_report(const Recording *recording, Error *error) {
    return FAIL(error, "there is nothing to report: %s%s%.800s",
                recording->processes == 0
                    ? "the program never used CUDA"
                    : "the program started CUDA, but no kernel or copy was recorded",
                *recording->note.text ? "; " : "", recording->note.text);
}

// An interpreter's run is named after its script or module.
static const char *program_name(char *const *command) {
    const char *name = basename(command[0]);
    for (int i = 1; strncmp(name, "python", strlen("python")) == 0 && command[i] &&
                    strcmp(command[i], "-c") != 0;
         i++)
        if (strstr(command[i], ".py") || strcmp(command[i - 1], "-m") == 0)
            return basename(command[i]);
    return name;
}

typedef struct {
    const Arguments *arguments;
    char **command; // ends with NULL
    Launched launched;
    Recording recording;
    Meta meta;
    Path folder;
} Job;

static bool start_folder(Job *job, Error *error) {
    Meta *meta = &job->meta;
    int device = recording_busiest_device(&job->recording);
    if (device == NONE)
        return nothing_to_report(&job->recording, error);
    *meta = (Meta){SOURCE_TRACED, .points = recording_gpu_count(&job->recording)};
    // Where the program chose its GPUs itself, this process may number them otherwise.
    if (!gpu_trace_costs(device, &meta->device, &meta->trace_costs, error) &&
        (device == 0 || !gpu_trace_costs(0, &meta->device, &meta->trace_costs, error)))
        return FAIL_IN(error, "cannot read the facts of GPU %d", device);
    SET_TEXT(meta->profile, "%s", arguments_profile(job->arguments));
    return store_create(job->arguments->out, program_name(job->command), &job->folder, error) &&
           meta_write(job->folder.text, meta, &(Config){0}, job->arguments->whole, error);
}

// A window that is not there must not cost the run.
static WindowChoice window_for(Job *job) {
    Error error;
    if (window_is_possible(&job->recording, job->arguments->window, &error))
        return job->arguments->window;
    recording_note(&job->recording, "the usual window is used, since %.600s", error.text);
    return (WindowChoice){0};
}

// An interrupt ends only the proof.
static void prove(Job *job, Explanation *explanation) {
    Error error;
    hold_interrupts(false);
    if (!prove_variables(&job->launched, job->command, explanation, &error))
        recording_note(&job->recording, "nothing was proved: %.600s", error.text);
    hold_interrupts(true);
}

static bool save_trace(Job *job, Error *error) {
    Recording *recording = &job->recording;
    Profile profile;
    recording->zero = job->launched.started;
    if (job->launched.signal)
        recording_note(recording, "the program was killed (%s)", strsignal(job->launched.signal));
    if (!recording_collect(recording, job->launched.folder.text, error) ||
        !start_folder(job, error) || !profile_load(job->meta.profile, &profile, error))
        return false;
    Explanation *explanation =
        store_recording(job->folder.text, recording, &job->meta, profile, window_for(job), error);
    if (explanation && (job->arguments->flags & FLAG_PROVE))
        prove(job, explanation);
    return explanation &&
           store_explanation(job->folder.text, explanation, program_name(job->command), &job->meta,
                             &recording->note, error);
}

// The program may have run for hours, so nothing stops us until its results are saved.
static void report_trace(Job *job) {
    Error error;
    Results results = {0};
    hold_interrupts(true);
    bool saved = save_trace(job, &error);
    recording_free(&job->recording);
    launcher_clean_up(&job->launched);
    catch_interrupts();
    hold_interrupts(false);
    if (saved && results_read(&results, job->folder.text, &error))
        report(stderr, &results, arguments_report_options(job->arguments));
    else
        tell("%s", error.text);
    results_free(&results);
}

static ExitStatus run_and_report(Job *job) {
    Error error;
    bool prepared = launcher_prepare(&job->launched, &error);
    if (!prepared || !launcher_run(&job->launched, job->command, &error)) {
        launcher_clean_up(&job->launched);
        return give_up(&error, prepared ? EXIT_BAD_INPUT : EXIT_FAILED);
    }
    report_trace(job);
    return (ExitStatus)job->launched.status;
}

ExitStatus command_trace(const Arguments *arguments) {
    Error error;
    if (!(arguments->word_count > 0 ||
          FAIL(&error, "trace needs a program: streamlab trace -- ./app")) ||
        !store_is_free(arguments->out, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    if (!recorder_is_available(&error))
        return give_up(&error, EXIT_FAILED);
    survive_signal(SIGPIPE); // whoever reads the report may have gone
    Job job = {arguments, .command = NEW(char *, arguments->word_count + 1)};
    memcpy(job.command, arguments->words, (size_t)arguments->word_count * sizeof *job.command);
    ExitStatus status = run_and_report(&job);
    free(job.command);
    return status;
}
