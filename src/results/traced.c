#include "results/traced.h"

#include "base/alloc.h"
#include "config/section.h"
#include "figures/trace.h"
#include "results/store.h"
#include "trace/from_timeline.h"
#include "trace/recording_file.h"
#include <string.h>
#include <unistd.h>

#define RECORDING_FILE "recording.bin"

static const Field finding_fields[] = {
    {"limit", FIELD_WORD, MEMBER(Finding, limit), .words = limit_names},
    {"detail", FIELD_WORD, MEMBER(Finding, detail), .words = detail_names},
    {"lost_us", FIELD_REAL, MEMBER(Finding, lost)},
    {"evidence", FIELD_TEXT, MEMBER(Finding, evidence)},
    {"calls", FIELD_TEXT, MEMBER(Finding, calls)},
    {"kernels", FIELD_TEXT, MEMBER(Finding, kernels)},
    {"advice", FIELD_TEXT, MEMBER(Finding, advice)},
    {"fix", FIELD_WORD, MEMBER(Finding, fix), NAMES_IN(fixes), .optional = true},
    {"saves_us", FIELD_REAL, MEMBER(Finding, saves), .optional = true},
    {"saves_lo_us", FIELD_REAL, MEMBER(Finding, low), .optional = true},
    {"saves_hi_us", FIELD_REAL, MEMBER(Finding, high), .optional = true},
    {"condition", FIELD_TEXT, MEMBER(Finding, condition), .optional = true},
    {"device", FIELD_INT, MEMBER(Finding, device), .optional = true},
    {"process", FIELD_INT, MEMBER(Finding, process), .optional = true},
    {"count", FIELD_INT, MEMBER(Finding, count), .optional = true},
    {"title", FIELD_TEXT, MEMBER(Finding, title), .optional = true},
    {0},
};

static const Field level_fields[] = {
    {"kernels", FIELD_INT, MEMBER(Level, kernels)},
    {"time_us", FIELD_REAL, MEMBER(Level, time)},
    {0},
};

static const Field slice_fields[] = {
    {"start_us", FIELD_REAL, MEMBER(Slice, start)},
    {"busy_percent", FIELD_REAL, MEMBER(Slice, busy)},
    {"kernels", FIELD_REAL, MEMBER(Slice, kernels)},
    {0},
};

bool explanation_write(const char *folder, const Explanation *explanation, Error *error) {
    const Activity *activity = &explanation->activity;
    return fields_save(path_in(folder, "findings.csv"), finding_fields, explanation->findings,
                       sizeof(Finding), explanation->finding_count, error) &&
           fields_save(path_in(folder, "concurrency.csv"), level_fields, activity->levels,
                       sizeof(Level), activity->level_count, error) &&
           fields_save(path_in(folder, "activity.csv"), slice_fields, activity->slices,
                       sizeof(Slice), activity->slice_count, error);
}

bool explanation_read(const char *folder, Explanation *explanation, Error *error) {
    Activity *activity = &explanation->activity;
    Path findings = path_in(folder, "findings.csv");
    bool ok = fields_load(findings, finding_fields, explanation->findings, sizeof(Finding),
                          MOST_FINDINGS, &explanation->finding_count, error) &&
              fields_load(path_in(folder, "concurrency.csv"), level_fields, activity->levels,
                          sizeof(Level), MOST_LEVELS, &activity->level_count, error) &&
              fields_load(path_in(folder, "activity.csv"), slice_fields, activity->slices,
                          sizeof(Slice), SLICES, &activity->slice_count, error);
    for (int i = 0; ok && i < explanation->finding_count; i++)
        ok = (int)explanation->findings[i].limit != NONE ||
             FAIL(error, "%s: a limit is empty", findings.text);
    return ok;
}

static Row row_of(const Explanation *explanation, const char *program, const Meta *meta) {
    Point point = default_point(KIND_TRACE);
    SET_TEXT(point.experiment, "%s", program);
    Row row = blank_row(1, &point, SOURCE_TRACED, &meta->device);
    row.figures.wall.median = fmax(1e-3, interval_length(explanation->window));
    row.figures.peak = explanation->activity.level_count - 1;
    double *of = row.figures.own.of;
    of[TRACE_START_UP] = explanation->window.from;
    of[TRACE_START_UP_LOADING] = explanation->loading;
    of[TRACE_BUSY] = explanation->activity.busy;
    of[TRACE_KERNELS] = explanation->activity.kernel_count;
    of[TRACE_TRACING] = meta->trace_costs.launch;
    of[TRACE_FOCUS] = explanation->focus;
    of[TRACE_REPLAY_ERROR] = explanation->replay_error;
    of[TRACE_UNTRACED] = explanation->untraced;
    of[TRACE_ALL_FIXES] = explanation->all_fixes;
    of[TRACE_PAGE_FAULTS] = explanation->page_faults;
    Verdict verdict = explanation->verdict;
    memcpy(verdict.parts, row.verdict.parts, sizeof verdict.parts); // a recording has none
    row.verdict = verdict;
    return row;
}

bool store_explained(const char *folder, Recording *recording, const char *program,
                     const Meta *meta, Profile profile, Error *error) {
    if (!recording_save(recording, path_in(folder, RECORDING_FILE), error))
        return false;
    profile.device = meta->device;
    Explanation *explanation = NEW(Explanation, 1);
    explain(recording, &profile, &meta->trace_costs, explanation);
    Row row = row_of(explanation, program, meta);
    row.note = recording->note;
    bool ok = explanation_write(folder, explanation, error) &&
              store_row(folder, &row, &(Outcome){.timeline = &explanation->timeline}, error);
    timeline_free(&explanation->timeline);
    free(explanation);
    return ok;
}

// A timeline does not hold the settings, but meta.json has the environment of the run.
static void add_settings(Recording *recording, const char *environment) {
    static const char variable[] = "CUDA_DEVICE_MAX_CONNECTIONS=";
    const char *connections = strstr(environment, variable);
    if (connections)
        recording_add(recording,
                      (Record){.kind = RECORD_CONNECTIONS,
                               .amount = strtol(connections + strlen(variable), NULL, 10)});
    if (strstr(environment, "CUDA_MODULE_LOADING=EAGER"))
        recording_add(recording, (Record){.kind = RECORD_EAGER_LOADING});
}

bool stored_recording(const char *folder, const Meta *meta, Recording *recording, Error *error) {
    Path path = path_in(folder, RECORDING_FILE);
    if (access(path.text, F_OK) == 0)
        return recording_load(recording, path, error);
    Timeline timeline;
    if (!timeline_read(&timeline, timeline_path(folder, 1), error))
        return false;
    *recording = recording_of_timeline(&timeline);
    timeline_free(&timeline);
    add_settings(recording, meta->environment);
    recording_note(recording, "the folder held no recording, so this is from its timeline, which "
                              "has at most 20000 operations and no graph's dependencies");
    return true;
}
