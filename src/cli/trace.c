// streamlab trace
#include <signal.h>
#include <string.h>

#include "base/alloc.h"
#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/shared_folder.h"
#include "experiment/measure/measurer.h"
#include "recording/cupti/recorder.h"
#include "recording/rank.h"
#include "recording/tracer/collect.h"
#include "recording/tracer/launcher.h"
#include "recording/tracer/signals.h"
#include "results/store.h"
#include "results/traced.h"

static const char *why_nothing(const Recording *recording, const Arguments *arguments) {
    if (recording->processes == 0)
        return "the program never used CUDA";
    if (recording->calls.count == 0 && (arguments->flags & FLAG_AWAIT_PROFILER))
        return "the program did not call cudaProfilerStart before it used CUDA for the last time";
    if (recording->calls.count == 0 && (arguments->flags & FLAG_DELAY))
        return "the program made no CUDA call in the time that --delay leaves";
    return "the program started CUDA, but no kernel or copy was recorded. " OWN_PROFILER_HINT;
}

static bool is_a_script(const char *word) {
    const char *dot = strrchr(word, '.');
    return *word != '-' && dot && starts_with(dot, ".py");
}

static bool starts_ranks(const char *name) {
    static const char *const launchers[] = {"torchrun",
                                            "torch.distributed.run",
                                            "torch.distributed.launch",
                                            "mpirun",
                                            "mpiexec",
                                            "srun",
                                            "accelerate",
                                            "deepspeed",
                                            NULL};
    return find_word(launchers, name) != NONE;
}

// An interpreter's run is named after its script or module, and a launcher's after its script.
static const char *program_name(char *const *command) {
    const char *name = basename(command[0]);
    for (int i = 0, launches = false; command[i]; i++) {
        if (launches && is_a_script(command[i]))
            return basename(command[i]);
        launches |= starts_ranks(basename(command[i]));
    }
    for (int i = 1; starts_with(name, "python") && command[i] && strcmp(command[i], "-c") != 0; i++)
        if (is_a_script(command[i]) || strcmp(command[i - 1], "-m") == 0)
            return basename(command[i]);
    return name;
}

typedef struct {
    const Arguments *arguments;
    Launched launched;
    Recording recording;
    Meta meta;
    Path folder;
    bool folder_was_there, has_costs;
    bool is_a_rank; // and `folder` its own, within one that other ranks may have been given too
} TracedJob;

// Where the program chose its GPUs itself, this process may number them otherwise.
static bool measure_costs(TracedJob *job, int device, Error *error) {
    Meta *meta = &job->meta;
    job->has_costs = gpu_trace_costs(device, &meta->device, &meta->trace_costs, error) ||
                     (device > 0 && gpu_trace_costs(0, &meta->device, &meta->trace_costs, error));
    return job->has_costs || FAIL_IN(error, "cannot read the facts of GPU %d", device);
}

static bool describe_run(TracedJob *job, Error *error) {
    Meta *meta = &job->meta;
    meta->source = SOURCE_TRACED;
    meta->points = recording_gpu_count(&job->recording);
    meta->exit_status = job->launched.status;
    SET_TEXT(meta->program, "%s", program_name(job->arguments->words));
    SET_TEXT(meta->profile, "%s", arguments_profile(job->arguments));
    return job->has_costs || measure_costs(job, recording_busiest_device(&job->recording), error);
}

// A folder that was asked for has been made already.
static bool start_folder(TracedJob *job, Error *error) {
    if (!describe_run(job, error))
        return false;
    Error unused; // the records can be explained without the GPU's facts too
    meta_write(job->launched.folder.text, &job->meta, &(Config){0}, NULL, &unused);
    return (job->arguments->out || store_create(NULL, job->meta.program, &job->folder, error)) &&
           meta_write(job->folder.text, &job->meta, &(Config){0}, NULL, error);
}

// An interrupt ends only the proof.
static void prove(TracedJob *job, Explanation *explanation) {
    Error error;
    signals_hold(false);
    if (!prove_variables(&job->launched, job->arguments->words, explanation, &error))
        recording_note(&job->recording, "nothing was proved: %.600s", error.text);
    signals_hold(true);
}

static bool save_trace(TracedJob *job, Error *error) {
    Recording *recording = &job->recording;
    Profile profile;
    if (!start_folder(job, error) || !profile_load(job->meta.profile, &profile, error))
        return false;
    if (job->is_a_rank)
        return recording_save(recording, path_in(job->folder.text, RECORDING_FILE), WITH_SOURCE,
                              error);
    ExplainOptions options = {.window = job->arguments->window,
                              .what_ifs = job->arguments->what_ifs};
    Explanation *explanation =
        store_recording(job->folder.text, recording, &job->meta, profile, options, error);
    if (!explanation)
        return false;
    Error unanswered; // which must not cost the run either
    if (!what_ifs_are_answered(&explanation->what_ifs, &unanswered))
        tell("%s", unanswered.text);
    if (job->arguments->flags & FLAG_PROVE)
        prove(job, explanation);
    explanation->note = recording->note;
    bool stored = store_explanation(job->folder.text, explanation, &job->meta, error);
    explanation_free(explanation);
    return stored;
}

// The folder of records whose results have not been saved yet, or NULL.
static const char *unsaved_records;

// Running out of memory ends in exit() too.
static void tell_of_unsaved_records(void) {
    if (unsaved_records)
        tell("the program's records are kept. Where there is room for the results, run: streamlab "
             "explain %s",
             path_for_shell(unsaved_records).text);
    unsaved_records = NULL;
}

static void give_up_folder(const TracedJob *job) {
    if (job->arguments->out && !job->is_a_rank)
        store_abandon(job->folder.text, job->folder_was_there);
}

// By the time that a rank ends, all the others have begun.
static bool settle_folder(TracedJob *job, Error *error) {
    const char *out = job->arguments->out;
    if (!job->is_a_rank || shared_folder_has_others(out))
        return true;
    shared_folder_leave(out, &job->folder);
    job->is_a_rank = false;
    return store_create(out, "", &job->folder, error);
}

enum { MANY_RECORDS = 4000000 }; // about a gigabyte to explain

typedef enum { SAVED, NOTHING_TO_SAVE, NOT_SAVED } SaveOutcome;

// The program may have run for hours, so nothing stops us until its results are saved.
static SaveOutcome save_or_keep(TracedJob *job) {
    Error error;
    Recording *recording = &job->recording;
    recording->zero = job->launched.started;
    if (job->launched.runs_on || job->launched.signal)
        recording_add(recording, (Record){.kind = RECORD_CUT_SHORT});
    if (job->launched.signal)
        recording_note(recording, PROGRAM_WAS_KILLED " (%s)", strsignal(job->launched.signal));
    else if (job->launched.status)
        recording_note(recording, PROGRAM_LEFT_WITH "%d", job->launched.status);
    bool collected = settle_folder(job, &error) &&
                     recording_collect(recording, job->launched.folder.text, true, &error);
    if (collected && recording_busiest_device(recording) == NONE) {
        tell("there is nothing to report: %s%s%.800s", why_nothing(recording, job->arguments),
             *recording->note.text ? "; " : "", recording->note.text);
        give_up_folder(job);
        return NOTHING_TO_SAVE;
    }
    if (recording_size(recording) > MANY_RECORDS) // the kernel may kill us for the memory
        tell("explaining %d records, which stay in %s until that is done",
             recording_size(recording), path_for_shell(job->launched.folder.text).text);
    if (collected && save_trace(job, &error))
        return SAVED;
    tell("%s", error.text);
    tell_of_unsaved_records();
    return NOT_SAVED;
}

// Gives SAVED if there is a report to print.
static SaveOutcome end_rank(TracedJob *job, SaveOutcome own) {
    JobEnd end = shared_folder_end(job->arguments, &job->folder);
    SET_TEXT(job->folder.text, "%s", job->arguments->out);
    if (end == JOB_EXPLAINED)
        return SAVED;
    return end == JOB_NOT_EXPLAINED || own == NOT_SAVED ? NOT_SAVED : NOTHING_TO_SAVE;
}

// A job that will run on must have the GPU to itself, so the tracer's costs are measured before it.
static ExitStatus run_and_report(TracedJob *job) {
    Error error;
    Period period = job->arguments->period;
    bool prepared = (!period_may_end(period) || measure_costs(job, 0, &error)) &&
                    launcher_prepare(&job->launched, job->arguments->words, &error);
    if (!prepared || !launcher_run(&job->launched, job->arguments->words, period, &error)) {
        launcher_clean_up(&job->launched);
        if (job->is_a_rank)
            shared_folder_leave(job->arguments->out, &job->folder);
        give_up_folder(job);
        return give_up(&error, prepared ? EXIT_BAD_INPUT : EXIT_FAILED);
    }
    signals_hold(!job->launched.runs_on); // one that runs on must still get them
    unsaved_records = job->launched.folder.text;
    SaveOutcome outcome = save_or_keep(job);
    unsaved_records = NULL;
    recording_free(&job->recording);
    if (outcome != NOT_SAVED)
        launcher_clean_up(&job->launched);
    if (job->is_a_rank)
        outcome = end_rank(job, outcome);
    signals_hold(false);
    if (outcome == SAVED)
        report_explained(stderr, job->folder.text, job->arguments);
    if (job->launched.runs_on) {
        tell("the recording has ended, and the program runs on");
        if (!launcher_wait(&job->launched, &error))
            return give_up(&error, EXIT_FAILED);
    }
    return outcome == NOT_SAVED && job->launched.status == 0 ? EXIT_FAILED
                                                             : (ExitStatus)job->launched.status;
}

static bool makes_sense(const Arguments *arguments, bool is_a_rank, Error *error) {
    bool proves = arguments->flags & FLAG_PROVE;
    if (arguments->word_count == 0)
        return FAIL(error, "trace needs a program: streamlab trace -- ./app");
    if (proves && (arguments->flags & PERIOD_FLAGS))
        return FAIL(error,
                    "--prove needs the whole run, so it cannot go with --delay, --duration or "
                    "--await-profiler");
    return is_a_rank || store_is_free(arguments->out, error);
}

ExitStatus command_trace(const Arguments *arguments) {
    Error error;
    RankInJob own = {0};
    const char *out = arguments->out;
    TracedJob job = {.arguments = arguments,
                     .folder_was_there = out && is_folder(out),
                     .is_a_rank =
                         out && !(arguments->flags & FLAG_PROVE) && rank_from_environment(&own)};
    if (!makes_sense(arguments, job.is_a_rank, &error))
        return give_up(&error, EXIT_BAD_INPUT);
    if (!recorder_is_available(&error))
        return give_up(&error, EXIT_FAILED);
    if (atexit(tell_of_unsaved_records) != 0)
        must_exist(NULL);
    survive_signal(SIGPIPE); // whoever reads the report may have gone
    if (out && !(job.is_a_rank ? shared_folder_join(out, own.rank, &job.folder, &error)
                               : store_create(out, "", &job.folder, &error)))
        return give_up(&error, EXIT_BAD_INPUT);
    ExitStatus status = run_and_report(&job);
    if (job.launched.signal == SIGINT || signals_missed_ctrl_c())
        die_of_ctrl_c();
    return status;
}
