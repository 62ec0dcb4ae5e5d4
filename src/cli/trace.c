// streamlab trace
#include <signal.h>
#include <string.h>

#include "base/alloc.h"
#include "base/interrupt.h"
#include "cli/arguments.h"
#include "cupti/recorder.h"
#include "measure/measurer.h"
#include "report/report.h"
#include "results/store.h"
#include "results/traced.h"
#include "timeline/excerpt.h"
#include "trace/assemble.h"
#include "trace/launcher.h"

// What the timeline file and Perfetto get of a longer program. The findings cover all of it.
enum { MOST_OPERATIONS_KEPT = 20000 };

typedef struct {
    Device device;
    Diagnosis diagnosis;
    Timeline kept;
    Row row;
} Traced;

#define NOTE(note, ...) \
    (APPEND((note)->text, "%s", *(note)->text ? "; " : ""), APPEND((note)->text, __VA_ARGS__))

static Error notes_on(const Recording *recording, const Launched *launched, int other_devices) {
    Error note = {""};
    if (launched->signal)
        NOTE(&note, "the program was killed (%s)", strsignal(launched->signal));
    if (recording->unfinished > 0)
        NOTE(&note,
             "%d process%s did not end through exit(), so work from before that may be missing",
             recording->unfinished, recording->unfinished == 1 ? "" : "es");
    if (recording->dropped > 0)
        NOTE(&note, "CUPTI dropped %ld records, so the GPU looks less busy than it was",
             (long)recording->dropped);
    if (recording->untimed > 0)
        NOTE(&note,
             "CUPTI gave no times for %d kernel%s or cop%s, so the GPU looks less busy than it was",
             recording->untimed, plural(recording->untimed), recording->untimed == 1 ? "y" : "ies");
    if (recording->cut)
        NOTE(&note, "only the first %d records were read", MOST_RECORDS);
    if (*recording->trouble.text)
        NOTE(&note, "a process could not be traced: %.300s", recording->trouble.text);
    if (recording->processes > 1)
        NOTE(&note, "%d processes used CUDA, and on one GPU processes take turns unless MPS is on",
             recording->processes);
    if (other_devices > 0)
        NOTE(&note, "only the busiest of %d GPUs is shown", other_devices + 1);
    return note;
}

static bool nothing_to_report(const Recording *recording, const Error *note, Error *error) {
    return FAIL(error, "there is nothing to report: %s%s%.800s",
                recording->processes == 0
                    ? "the program never used CUDA"
                    : "the program started CUDA, but no kernel or copy was recorded",
                *note->text ? "; " : "", note->text);
}

static bool holds_work(const Timeline *timeline) {
    for (int i = timeline->count - 1; i >= 0; i--)
        if (span_is_work(&timeline->spans[i]))
            return true;
    return false;
}

static bool analyse(Traced *traced, Recording *recording, const Launched *launched,
                    const char *program, Error *error) {
    int others = 0;
    int device = recording_busiest_device(recording, &others);
    Error note = notes_on(recording, launched, others);
    double tracing_us = NAN;
    if (device == NONE)
        return nothing_to_report(recording, &note, error);
    if (!gpu_tracing_cost(device, &traced->device, &tracing_us, error))
        return FAIL_IN(error, "cannot read the facts of GPU %d", device);
    Timeline timeline = assemble_timeline(recording, device, &traced->device, launched->started);
    bool ok = holds_work(&timeline) || nothing_to_report(recording, &note, error);
    if (ok) {
        diagnose(&timeline, &traced->device, &traced->diagnosis);
        traced->kept = timeline_excerpt(&timeline, (Interval){-INFINITY, INFINITY},
                                        traced->diagnosis.focus, MOST_OPERATIONS_KEPT);
        int operations = timeline.count - timeline_call_count(&timeline);
        if (operations > MOST_OPERATIONS_KEPT)
            NOTE(&note, "the findings cover all %d operations, and the timeline's files keep %d",
                 operations, MOST_OPERATIONS_KEPT);
        const char *slash = strrchr(program, '/');
        traced->row =
            diagnosis_row(&traced->diagnosis, slash ? slash + 1 : program, &traced->device);
        traced->row.figures.metrics.of[METRIC_TRACING] = tracing_us;
        traced->row.note = note;
    }
    timeline_free(&timeline);
    return ok;
}

static bool save(const Traced *traced, const Arguments *arguments, Path *folder, Error *error) {
    Meta meta = {SOURCE_TRACED, traced->device, .points = 1};
    return store_create(arguments->out, arguments->words[0], folder, error) &&
           meta_write(folder->text, &meta, &(Config){0}, arguments->whole, error) &&
           diagnosis_write(folder->text, &traced->diagnosis, error) &&
           store_row(folder->text, &traced->row, &(Outcome){.timeline = &traced->kept}, error);
}

static bool save_trace(const Launched *launched, const Arguments *arguments, Path *folder,
                       Error *error) {
    Recording recording;
    Traced *traced = NEW(Traced, 1);
    bool ok = recording_read(&recording, launched->folder.text, error) &&
              analyse(traced, &recording, launched, arguments->words[0], error);
    recording_free(&recording);
    ok = ok && save(traced, arguments, folder, error);
    timeline_free(&traced->kept);
    free(traced);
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
