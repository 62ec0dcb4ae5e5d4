#include "results/traced.h"

#include "config/section.h"

static const Field finding_fields[] = {
    {"limit", FIELD_WORD, MEMBER(Finding, limit), .words = limit_names},
    {"detail", FIELD_WORD, MEMBER(Finding, detail), .words = detail_names},
    {"lost_us", FIELD_REAL, MEMBER(Finding, cost)},
    {"evidence", FIELD_TEXT, MEMBER(Finding, evidence)},
    {"calls", FIELD_TEXT, MEMBER(Finding, calls)},
    {"kernels", FIELD_TEXT, MEMBER(Finding, kernels)},
    {"advice", FIELD_TEXT, MEMBER(Finding, advice)},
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

bool diagnosis_write(const char *folder, const Diagnosis *diagnosis, Error *error) {
    const Activity *activity = &diagnosis->activity;
    return fields_save(path_in(folder, "findings.csv"), finding_fields, diagnosis->findings,
                       sizeof(Finding), diagnosis->finding_count, error) &&
           fields_save(path_in(folder, "concurrency.csv"), level_fields, activity->levels,
                       sizeof(Level), activity->level_count, error) &&
           fields_save(path_in(folder, "activity.csv"), slice_fields, activity->slices,
                       sizeof(Slice), activity->slice_count, error);
}

bool diagnosis_read(const char *folder, Diagnosis *diagnosis, Error *error) {
    Activity *activity = &diagnosis->activity;
    Path findings = path_in(folder, "findings.csv");
    bool ok = fields_load(findings, finding_fields, diagnosis->findings, sizeof(Finding),
                          LIMIT_COUNT, &diagnosis->finding_count, error) &&
              fields_load(path_in(folder, "concurrency.csv"), level_fields, activity->levels,
                          sizeof(Level), MOST_LEVELS, &activity->level_count, error) &&
              fields_load(path_in(folder, "activity.csv"), slice_fields, activity->slices,
                          sizeof(Slice), SLICES, &activity->slice_count, error);
    for (int i = 0; ok && i < diagnosis->finding_count; i++)
        ok = (int)diagnosis->findings[i].limit != NONE ||
             FAIL(error, "%s: a limit is empty", findings.text);
    return ok;
}

static void set_verdict(Verdict *verdict, const Diagnosis *diagnosis) {
    const Finding *first = diagnosis->findings;
    verdict->ideal = diagnosis->ideal;
    verdict->limit = diagnosis->finding_count > 0 ? first->limit : LIMIT_NONE;
    verdict->second = diagnosis->finding_count > 1 ? first[1].limit : LIMIT_NONE;
    verdict->lost = first->cost;
    if (diagnosis->finding_count == 0)
        return;
    verdict->detail = first->detail;
    SET_TEXT(verdict->evidence, "%s lost: %s.", about_time(first->cost).text, first->evidence);
}

Row diagnosis_row(const Diagnosis *diagnosis, const char *program, const Device *device) {
    Point point = default_point(KIND_TRACE);
    SET_TEXT(point.experiment, "%s", program);
    Row row = blank_row(1, &point, SOURCE_TRACED, device);
    row.figures.wall.median = fmax(1e-3, interval_length(diagnosis->steady));
    row.figures.peak = diagnosis->activity.level_count - 1;
    double *of = row.figures.metrics.of;
    of[METRIC_START_UP] = diagnosis->steady.from;
    of[METRIC_START_UP_LOADING] = diagnosis->loading;
    of[METRIC_BUSY] = diagnosis->activity.busy;
    of[METRIC_KERNELS] = diagnosis->kernel_count;
    of[METRIC_FOCUS] = diagnosis->focus;
    set_verdict(&row.verdict, diagnosis);
    return row;
}
