// A recording's folder from an earlier release is brought up to date as it is read. Nothing else
// knows how it differs.
#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "base/demangle.h"
#include "base/field.h"
#include "plan/blocking.h"
#include "recording/from_timeline.h"
#include "recording/recording_file.h"
#include "results/traced.h"

enum { WORK_DRAWN = 32 };

static int exit_status_in(const char *note) {
    const char *status = strstr(note, PROGRAM_LEFT_WITH);
    if (status)
        return (int)strtol(status + strlen(PROGRAM_LEFT_WITH), NULL, 10);
    return strstr(note, PROGRAM_WAS_KILLED) ? 128 + SIGKILL : 0;
}

static Bar bar_of(const Timeline *timeline, const Span *span, Interval shown) {
    bool holds = host_wait_of(span->action, span->host_memory, span->bytes) != WAITS_FOR_NOTHING;
    Interval when = interval_within(interval_of(span), shown);
    Bar bar = {.kind = span->place == ON_DEVICE ? bar_for_work(span->action)
                       : span->action == DO_CPU ? BAR_HOST_WORK
                       : holds                  ? BAR_WAIT
                                                : BAR_CALL,
               .lane = span->place == ON_DEVICE ? span->stream : span->thread,
               .start = when.from - shown.from,
               .end = when.to - shown.from};
    char *name = short_name(span_name(timeline, span));
    SET_TEXT(bar.name, "%s", name);
    free(name);
    return bar;
}

// In place of a pass, the work that follows its focus.
static bool draw_from_timeline(const char *folder, double focus, Picture *picture, Error *error) {
    Timeline timeline;
    if (!timeline_read(&timeline, timeline_path(folder, 1), error))
        return false;
    const Span *end = timeline.spans + timeline.count;
    Interval shown = NO_TIME;
    int count = 0;
    for (const Span *span = timeline.spans; span < end && count < WORK_DRAWN; span++)
        if (span_is_work(span) && !(span->end < focus)) {
            shown = interval_around(shown, interval_of(span));
            count++;
        }
    for (const Span *span = timeline.spans; span < end && picture->count < MOST_BARS; span++)
        if ((span->place == ON_HOST || span_is_work(span)) && span->end >= shown.from &&
            span->start <= shown.to)
            picture->bars[picture->count++] = bar_of(&timeline, span, shown);
    timeline_free(&timeline);
    return true;
}

static bool is_stack_of(const Stack *stack, const PathRow *row) {
    char *name = short_name(row->name);
    bool has_name = strstr(stack->frames, label("%s: %.24s", cause_names[row->cause], name).text);
    free(name);
    return has_name &&
           (row->line == NONE ||
            strstr(stack->frames, label("%.32s:%d)", basename(row->file), row->line).text));
}

// Stacks that do not say which row of the path they are part of. A row's longest gets its count.
static void join_stacks_to_rows(Account *account) {
    for (int i = 0; i < account->stack_count; i++)
        if (account->stacks[i].row != NONE)
            return;
    for (int row = 0; row < account->count; row++)
        for (Stack *stack = account->stacks; stack < account->stacks + account->stack_count;
             stack++)
            if (stack->row == NONE && is_stack_of(stack, &account->at[row])) {
                stack->row = row + 1;
                stack->count = account->at[row].count;
                break;
            }
}

// A limit that no finding removes had a verdict of its own, which becomes a remark.
static bool read_verdict(const Csv *csv, void *context, Error *error) {
    static const Field evidence[] = {
        {"evidence", FIELD_TEXT, MEMBER(Error, text), .optional = true}, {0}};
    Explanation *explanation = context;
    Limit limit = explanation->gpus->limit;
    const char *point = csv_cell(csv, "point");
    bool is_told = explanation->finding_count > 0 && explanation->findings->limit == limit;
    Error verdict = {0};
    if (!fields_read_cells(csv, evidence, &verdict, error))
        return false;
    if (strcmp(point, "1") != 0 || (int)limit <= LIMIT_NONE || is_told || !*verdict.text ||
        explanation->remarks.count == MOST_REMARKS)
        return true;
    Remark *remark = &explanation->remarks.at[explanation->remarks.count++];
    *remark = (Remark){.kind = REMARK_TRIED, .time = NAN};
    SET_TEXT(remark->text, "Limit: %s. In the window, %.580s", limit_names[limit], verdict.text);
    return true;
}

bool bring_up_to_date(const char *folder, Explanation *explanation, Meta *meta, Error *error) {
    GpuSummary *first = explanation->gpus;
    first->gpu = MAX(0, first->gpu);
    if (meta->exit_status <= 0)
        meta->exit_status = exit_status_in(explanation->note.text);
    if (isnan(meta->trace_costs.launch))
        meta->trace_costs.launch = first->tracing;
    for (Finding *finding = explanation->findings;
         finding < explanation->findings + explanation->finding_count; finding++)
        if (*finding->file == '/')
            memmove(finding->file, basename(finding->file), strlen(basename(finding->file)) + 1);
    join_stacks_to_rows(&explanation->account);
    if (!csv_read(path_in(folder, "summary.csv"), read_verdict, explanation, error))
        return false;
    AllTotals *totals = &explanation->totals;
    if (totals->count == 0)
        totals->at[totals->count++] = (Total){.kind = TOTAL_PASS,
                                              .gpu = first->gpu,
                                              .name = "pass",
                                              .time = first->wall,
                                              .share = 100,
                                              .each_pass = NAN,
                                              .spread = NAN};
    totals_sort(totals);
    return folder_has(folder, "pass.csv") ||
           draw_from_timeline(folder, first->focus, &explanation->picture, error);
}

bool stored_recording(const char *folder, const Meta *meta, Recording *recording, Error *error) {
    if (folder_has(folder, RECORDING_FILE))
        return recording_load(recording, path_in(folder, RECORDING_FILE), error);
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
