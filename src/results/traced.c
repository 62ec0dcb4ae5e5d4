#include "results/traced.h"

#include "base/alloc.h"
#include "experiment/config/section.h"
#include "experiment/figures/trace.h"
#include "recording/from_timeline.h"
#include "recording/recording_file.h"
#include "results/store.h"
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
    {"proved_us", FIELD_REAL, MEMBER(Finding, proved), .optional = true},
    {"file", FIELD_TEXT, MEMBER(Finding, file), .optional = true},
    {"line", FIELD_INT, MEMBER(Finding, line), .optional = true},
    {"caller", FIELD_TEXT, MEMBER(Finding, caller), .optional = true},
    {"range", FIELD_TEXT, MEMBER(Finding, range), .optional = true},
    {"line_opens_caller", FIELD_INT, MEMBER(Finding, is_opening), .optional = true},
    {"line_text", FIELD_TEXT, MEMBER(Finding, source), .optional = true},
    {"other_lines", FIELD_TEXT, MEMBER(Finding, other_lines), .optional = true},
    {0},
};

static const Field phase_fields[] = {
    {"phase", FIELD_WORD, MEMBER(Phase, kind), .words = phase_names},
    {"start_us", FIELD_REAL, MEMBER(Phase, start)},
    {"end_us", FIELD_REAL, MEMBER(Phase, end)},
    {"pass_count", FIELD_INT, MEMBER(Phase, pass_count)},
    {"pass_us", FIELD_REAL, MEMBER(Phase, pass)},
    {"is_window", FIELD_INT, MEMBER(Phase, is_window)},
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

static const Field total_fields[] = {
    {"kind", FIELD_WORD, MEMBER(Total, kind), .words = total_kind_names},
    {"gpu", FIELD_INT, MEMBER(Total, gpu)},
    {"count", FIELD_INT, MEMBER(Total, count)},
    {"total_us", FIELD_REAL, MEMBER(Total, time)},
    {"share_percent", FIELD_REAL, MEMBER(Total, share)},
    {"pass_us", FIELD_REAL, MEMBER(Total, each_pass)},
    {"pass_spread_us", FIELD_REAL, MEMBER(Total, spread)},
    {"name", FIELD_TEXT, MEMBER(Total, name)},
    {0},
};

static const Field bar_fields[] = {
    {"version", FIELD_WORD, MEMBER(Bar, version), .words = version_names},
    {"kind", FIELD_WORD, MEMBER(Bar, kind), .words = bar_kind_names},
    {"lane", FIELD_INT, MEMBER(Bar, lane)},
    {"start_us", FIELD_REAL, MEMBER(Bar, start)},
    {"end_us", FIELD_REAL, MEMBER(Bar, end)},
    {"count", FIELD_INT, MEMBER(Bar, count)},
    {"at_fault", FIELD_INT, MEMBER(Bar, is_guilty)},
    {"name", FIELD_TEXT, MEMBER(Bar, name)},
    {0},
};

static const Field mark_fields[] = {
    {"finding", FIELD_INT, MEMBER(Marked, finding)}, {"thread", FIELD_INT, MEMBER(Marked, thread)},
    {"start_us", FIELD_REAL, MEMBER(Marked, start)}, {"end_us", FIELD_REAL, MEMBER(Marked, end)},
    {"name", FIELD_TEXT, MEMBER(Marked, name)},      {0},
};

#define LIST(items, count)                                           \
    offsetof(Explanation, items), sizeof *((Explanation *)0)->items, \
        COUNT_OF(((Explanation *)0)->items), offsetof(Explanation, count)

// Each list of an Explanation has a file.
static const struct {
    const char *name;
    const Field *fields;
    size_t items, size;
    int most;
    size_t count;
    bool is_optional; // an earlier release has none
} files[] = {
    {"findings.csv", finding_fields, LIST(findings, finding_count), false},
    {"concurrency.csv", level_fields, LIST(activity.levels, activity.level_count), false},
    {"activity.csv", slice_fields, LIST(activity.slices, activity.slice_count), false},
    {"totals.csv", total_fields, LIST(totals.at, totals.count), true},
    {"pass.csv", bar_fields, LIST(picture.bars, picture.count), true},
    {"marks.csv", mark_fields, LIST(marks.at, marks.count), true},
    {"phases.csv", phase_fields, LIST(phases.at, phases.count), true},
};

bool explanation_write(const char *folder, const Explanation *explanation, Error *error) {
    const char *base = (const char *)explanation;
    for (int i = 0; i < COUNT_OF(files); i++)
        if (!fields_save(path_in(folder, files[i].name), files[i].fields, base + files[i].items,
                         files[i].size, *(const int *)(base + files[i].count), error))
            return false;
    return true;
}

static bool has_its_words(const Explanation *explanation) {
    bool ok = true;
    for (int i = 0; i < explanation->finding_count; i++)
        ok &= (int)explanation->findings[i].limit != NONE;
    for (int i = 0; i < explanation->totals.count; i++)
        ok &= (int)explanation->totals.at[i].kind != NONE;
    for (int i = 0; i < explanation->picture.count; i++)
        ok &= (int)explanation->picture.bars[i].kind != NONE;
    for (int i = 0; i < explanation->phases.count; i++)
        ok &= (int)explanation->phases.at[i].kind != NONE;
    return ok;
}

bool explanation_read(const char *folder, Explanation *explanation, Error *error) {
    char *base = (char *)explanation;
    for (int i = 0; i < COUNT_OF(files); i++) {
        Path path = path_in(folder, files[i].name);
        if (files[i].is_optional && access(path.text, F_OK) != 0)
            continue;
        if (!fields_load(path, files[i].fields, base + files[i].items, files[i].size, files[i].most,
                         (int *)(base + files[i].count), error))
            return false;
        if (!has_its_words(explanation))
            return FAIL(error, "%s: a %s is empty", path.text,
                        files[i].fields[files[i].fields == bar_fields].name);
    }
    totals_sort(&explanation->totals); // an earlier release did not number them
    return true;
}

static Row row_of(const Explanation *explanation, int index, const Meta *meta) {
    const GpuSummary *gpu = &explanation->gpus[index];
    Point point = default_point(KIND_TRACE);
    SET_TEXT(point.experiment, "%s", meta->program);
    Row row = blank_row(index + 1, &point, SOURCE_TRACED, &meta->device);
    row.figures.wall.median = fmax(1e-3, interval_length(explanation->window));
    row.figures.peak = gpu->peak;
    memcpy(row.figures.own.of, gpu->of, sizeof gpu->of);
    Verdict verdict = gpu->verdict;
    memcpy(verdict.parts, row.verdict.parts, sizeof verdict.parts); // a recording has none
    row.verdict = verdict;
    return row;
}

Explanation *store_recording(const char *folder, Recording *recording, const Meta *meta,
                             Profile profile, WindowChoice window, Error *error) {
    if (!recording_save(recording, path_in(folder, RECORDING_FILE), error))
        return NULL;
    profile.device = meta->device;
    Explanation *explanation = NEW(Explanation, 1);
    explain(recording, &profile, &meta->trace_costs, window, explanation);
    return explanation;
}

bool store_explanation(const char *folder, Explanation *explanation, const Meta *meta,
                       const Error *note, Error *error) {
    bool ok = explanation_write(folder, explanation, error);
    for (int i = 0; ok && i < explanation->gpu_count; i++) {
        Row row = row_of(explanation, i, meta);
        row.note = *note;
        ok = store_row(folder, &row,
                       &(Outcome){.timeline = i == 0 ? &explanation->timeline : &(Timeline){0}},
                       error);
    }
    timeline_free(&explanation->timeline);
    free(explanation);
    return ok;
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
    recording_add_settings(recording, meta->environment); // a timeline does not hold them
    recording_note(recording, "the folder held no recording, so this is from its timeline, which "
                              "has at most 20000 operations and no graph's dependencies");
    return true;
}
