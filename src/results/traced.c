#include "results/traced.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/json.h"
#include "base/printable.h"
#include "results/gpu_rows.h"

#define EXPLANATION_FILE "explanation.json"
#define DRAWINGS "drawings" // the member of that file which only a report needs
#define JSON_DIGITS JSON_REAL_PRECISION(14)
enum { EXPLANATION_FORMAT = 1 };

static const Field path_fields[] = {
    {"cause", FIELD_WORD, MEMBER(PathRow, cause), .words = cause_names, .filled = true},
    {"name", FIELD_TEXT, MEMBER(PathRow, name)},
    {"file", FIELD_TEXT, MEMBER(PathRow, file)},
    {"line", FIELD_INT, MEMBER(PathRow, line)},
    {"caller", FIELD_TEXT, MEMBER(PathRow, caller)},
    {"library_file", FIELD_TEXT, MEMBER(PathRow, library_file)},
    {"library_line", FIELD_INT, MEMBER(PathRow, library_line)},
    {"range", FIELD_TEXT, MEMBER(PathRow, range)},
    {"rank", FIELD_INT, MEMBER(PathRow, rank)},
    {"count", FIELD_INT, MEMBER(PathRow, count)},
    {"path_us", FIELD_REAL, MEMBER(PathRow, time)},
    {"at_most_us", FIELD_REAL, MEMBER(PathRow, at_most)},
    {"stalled_passes", FIELD_INT, MEMBER(PathRow, stalled_passes)},
    {"stalled_percent", FIELD_REAL, MEMBER(PathRow, stalled_percent)},
    {"sms_used_percent", FIELD_REAL, MEMBER(PathRow, sms_used)},
    {"line_opens_caller", FIELD_INT, MEMBER(PathRow, is_opening)},
    {"gathered", FIELD_INT, MEMBER(PathRow, gathered)},
    {"inner_file", FIELD_TEXT, MEMBER(PathRow, inner_file), .optional = true},
    {"inner_line", FIELD_INT, MEMBER(PathRow, inner_line), .optional = true},
    {"seen", FIELD_TEXT, MEMBER(PathRow, seen), .optional = true},
    {0},
};

static const Field what_if_fields[] = {
    {"question", FIELD_TEXT, MEMBER(WhatIf, question)},
    {"saves_us", FIELD_REAL, MEMBER(WhatIf, saves), .filled = true},
    {"device", FIELD_INT, MEMBER(WhatIf, device)},
    {0},
};

static const Field assumption_fields[] = {
    {"assumption", FIELD_WORD, MEMBER(Assumption, kind), .words = assumption_names, .filled = true},
    {"count", FIELD_INT, MEMBER(Assumption, count)},
    {"time_us", FIELD_REAL, MEMBER(Assumption, time)},
    {0},
};

static const Field finding_fields[] = {
    {"limit", FIELD_WORD, MEMBER(Finding, limit), .words = limit_names, .filled = true},
    {"detail", FIELD_WORD, MEMBER(Finding, detail), .words = detail_names},
    {"lost_us", FIELD_REAL, MEMBER(Finding, lost)},
    {"evidence", FIELD_TEXT, MEMBER(Finding, evidence)},
    {"calls", FIELD_TEXT, MEMBER(Finding, calls)},
    {"kernels", FIELD_TEXT, MEMBER(Finding, kernels)},
    {"advice", FIELD_TEXT, MEMBER(Finding, advice)},
    {"fix", FIELD_TEXT, MEMBER(Finding, fix), .optional = true},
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
    {"library_file", FIELD_TEXT, MEMBER(Finding, library_file), .optional = true},
    {"library_line", FIELD_INT, MEMBER(Finding, library_line), .optional = true},
    {"sure", FIELD_INT, MEMBER(Finding, is_sure), .optional = true},
    {"once_us", FIELD_REAL, MEMBER(Finding, once), .optional = true},
    {"after_us", FIELD_REAL, MEMBER(Finding, after), .optional = true},
    {"check", FIELD_TEXT, MEMBER(Finding, check), .optional = true},
    {"ranks", FIELD_TEXT, MEMBER(Finding, ranks), .optional = true},
    {"recipe", FIELD_TEXT, MEMBER(Finding, recipe), .optional = true},
    {0},
};

static const Field rank_fields[] = {
    {"rank", FIELD_INT, MEMBER(RankRow, rank)},
    {"world_size", FIELD_INT, MEMBER(RankRow, world)},
    {"gpu", FIELD_INT, MEMBER(RankRow, gpu)},
    {"process", FIELD_INT, MEMBER(RankRow, process)},
    {"collectives", FIELD_INT, MEMBER(RankRow, collectives)},
    {"last_count", FIELD_INT, MEMBER(RankRow, last_count)},
    {"late_us", FIELD_REAL, MEMBER(RankRow, late)},
    {"waiting_us", FIELD_REAL, MEMBER(RankRow, waiting)},
    {"moving_us", FIELD_REAL, MEMBER(RankRow, moving)},
    {"path_us", FIELD_REAL, MEMBER(RankRow, on_path)},
    {"alone_us", FIELD_REAL, MEMBER(RankRow, alone)},
    {"like_others_saves_us", FIELD_REAL, MEMBER(RankRow, if_usual)},
    {"excess_us", FIELD_REAL, MEMBER(RankRow, excess)},
    {"cause", FIELD_WORD, MEMBER(RankRow, cause), .words = cause_names},
    {"name", FIELD_TEXT, MEMBER(RankRow, name)},
    {"range", FIELD_TEXT, MEMBER(RankRow, range)},
    {"file", FIELD_TEXT, MEMBER(RankRow, file)},
    {"line", FIELD_INT, MEMBER(RankRow, line)},
    {"source", FIELD_TEXT, MEMBER(RankRow, source), .optional = true},
    {0},
};

static const Field remark_fields[] = {
    {"kind", FIELD_WORD, MEMBER(Remark, kind), .words = remark_names, .filled = true},
    {"path_us", FIELD_REAL, MEMBER(Remark, time)},
    {"text", FIELD_TEXT, MEMBER(Remark, text)},
    {0},
};

static const Field phase_fields[] = {
    {"phase", FIELD_WORD, MEMBER(Phase, kind), .words = phase_names, .filled = true},
    {"start_us", FIELD_REAL, MEMBER(Phase, start), .filled = true},
    {"end_us", FIELD_REAL, MEMBER(Phase, end), .filled = true},
    {"pass_count", FIELD_INT, MEMBER(Phase, pass_count)},
    {"pass_us", FIELD_REAL, MEMBER(Phase, pass)},
    {"is_window", FIELD_INT, MEMBER(Phase, is_window)},
    {"file", FIELD_TEXT, MEMBER(Phase, file), .optional = true},
    {"line", FIELD_INT, MEMBER(Phase, line), .optional = true},
    {0},
};

static const Field pass_fields[] = {
    {"phase", FIELD_WORD, MEMBER(PassRow, kind), .words = phase_names, .filled = true},
    {"start_us", FIELD_REAL, MEMBER(PassRow, start)},
    {"count", FIELD_INT, MEMBER(PassRow, count)},
    {"mean_us", FIELD_REAL, MEMBER(PassRow, mean)},
    {"longest_us", FIELD_REAL, MEMBER(PassRow, longest)},
    {"is_window", FIELD_INT, MEMBER(PassRow, is_window)},
    {0},
};

static const Field stack_fields[] = {
    {"cause", FIELD_WORD, MEMBER(Stack, cause), .words = cause_names, .filled = true},
    {"path_us", FIELD_REAL, MEMBER(Stack, time)},
    {"frames", FIELD_TEXT, MEMBER(Stack, frames)},
    {"count", FIELD_INT, MEMBER(Stack, count), .optional = true},
    {"path_row", FIELD_INT, MEMBER(Stack, row), .optional = true},
    {0},
};

static const Field line_fields[] = {
    {"frame", FIELD_TEXT, MEMBER(SourceLine, frame)},
    {"file", FIELD_TEXT, MEMBER(SourceLine, file)},
    {"line", FIELD_INT, MEMBER(SourceLine, line)},
    {"text", FIELD_TEXT, MEMBER(SourceLine, text)},
    {0},
};

static const Field level_fields[] = {
    {"kernels", FIELD_INT, MEMBER(Level, kernels)},
    {"time_us", FIELD_REAL, MEMBER(Level, time)},
    {0},
};

static const Field slice_fields[] = {
    {"start_us", FIELD_REAL, MEMBER(Slice, start), .filled = true},
    {"busy_percent", FIELD_REAL, MEMBER(Slice, busy), .filled = true},
    {"kernels", FIELD_REAL, MEMBER(Slice, kernels), .filled = true},
    {0},
};

static const Field total_fields[] = {
    {"kind", FIELD_WORD, MEMBER(Total, kind), .words = total_kind_names, .filled = true},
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
    {"kind", FIELD_WORD, MEMBER(Bar, kind), .words = bar_kind_names, .filled = true},
    {"lane", FIELD_INT, MEMBER(Bar, lane)},
    {"start_us", FIELD_REAL, MEMBER(Bar, start)},
    {"end_us", FIELD_REAL, MEMBER(Bar, end)},
    {"count", FIELD_INT, MEMBER(Bar, count)},
    {"at_fault", FIELD_INT, MEMBER(Bar, finding)},
    {"name", FIELD_TEXT, MEMBER(Bar, name)},
    {"lane_name", FIELD_TEXT, MEMBER(Bar, lane_name), .optional = true},
    {"on_path", FIELD_INT, MEMBER(Bar, is_on_path), .optional = true},
    {0},
};

static const Field mark_fields[] = {
    {"finding", FIELD_INT, MEMBER(Bar, finding)}, {"thread", FIELD_INT, MEMBER(Bar, lane)},
    {"start_us", FIELD_REAL, MEMBER(Bar, start)}, {"end_us", FIELD_REAL, MEMBER(Bar, end)},
    {"name", FIELD_TEXT, MEMBER(Bar, name)},      {0},
};

#define LIST(items, count)                                           \
    offsetof(Explanation, items), sizeof *((Explanation *)0)->items, \
        COUNT_OF(((Explanation *)0)->items), offsetof(Explanation, count)

// Each list of an Explanation has a file.
typedef struct {
    const char *name;
    const Field *fields;
    size_t items, size;
    int most;
    size_t count;
    bool is_required; // every release has it
    bool is_drawing;  // so --format json leaves it out
} List;

static const List lists[] = {
    {"phases", phase_fields, LIST(phases.at, phases.count), .is_required = false},
    {"path", path_fields, LIST(account.at, account.count), .is_required = false},
    {"ranks", rank_fields, LIST(ranks.at, ranks.count), .is_required = false},
    {"what_if", what_if_fields, LIST(what_ifs.at, what_ifs.count), .is_required = false},
    {"findings", finding_fields, LIST(findings, finding_count), .is_required = true},
    {"remarks", remark_fields, LIST(remarks.at, remarks.count), .is_required = false},
    {"assumptions", assumption_fields, LIST(assumptions, assumption_count), .is_required = false},
    {"totals", total_fields, LIST(totals.at, totals.count), .is_required = false},
    {"concurrency", level_fields, LIST(activity.levels, activity.level_count), .is_required = true},
    {"activity", slice_fields, LIST(activity.slices, activity.slice_count), .is_required = true,
     .is_drawing = true},
    {"passes", pass_fields, LIST(phases.passes, phases.pass_row_count), .is_drawing = true},
    {"stacks", stack_fields, LIST(account.stacks, account.stack_count), .is_drawing = true},
    {"lines", line_fields, LIST(account.lines, account.line_count), .is_drawing = true},
    {"pass", bar_fields, LIST(picture.bars, picture.count), .is_drawing = true},
    {"marks", mark_fields, LIST(marks.bars, marks.count), .is_drawing = true},
};

static Path file_of(const char *folder, const List *list) {
    return path_in(folder, label("%s.csv", list->name).text);
}

static int count_of(const Explanation *explanation, const List *list) {
    return *(const int *)((const char *)explanation + list->count);
}

static const char *item_of(const Explanation *explanation, const List *list, int index) {
    return (const char *)explanation + list->items + (size_t)index * list->size;
}

static bool read_csv_list(const char *folder, const List *list, Explanation *explanation,
                          Error *error) {
    char *base = (char *)explanation;
    Path path = file_of(folder, list);
    return (!list->is_required && access(path.text, F_OK) != 0) ||
           fields_load(path, list->fields, base + list->items, list->size, list->most,
                       (int *)(base + list->count), error);
}

// An earlier release's explanation.json lacks the drawings, or is missing.
static bool read_earlier(const char *folder, Explanation *explanation, Meta *meta, Error *error) {
    bool ok = gpu_rows_read(path_in(folder, "summary.csv"), explanation, meta, error);
    for (const List *list = lists; ok && list < lists + COUNT_OF(lists); list++)
        ok = read_csv_list(folder, list, explanation, error);
    return ok && bring_up_to_date(folder, explanation, meta, error);
}

static bool read_json_list(const json_t *root, const List *list, Explanation *explanation,
                           Error *error) {
    const json_t *items =
        json_object_get(list->is_drawing ? json_object_get(root, DRAWINGS) : root, list->name);
    if (!json_is_array(items) || json_array_size(items) > (size_t)list->most)
        return FAIL(error, "expected a list of at most %d", list->most);
    char *base = (char *)explanation;
    *(int *)(base + list->count) = (int)json_array_size(items);
    for (size_t i = 0; i < json_array_size(items); i++)
        if (!fields_from_json(json_array_get(items, i), list->fields,
                              base + list->items + i * list->size, error))
            return false;
    return true;
}

static bool read_json(const json_t *root, Explanation *explanation, Meta *meta, Error *error) {
    static const Field program[] = {{"program", FIELD_TEXT, MEMBER(Meta, program)}, {0}};
    if (!fields_from_json(root, program, meta, error) ||
        !gpus_from_json(json_object_get(root, "gpus"), explanation, error))
        return false;
    for (const List *list = lists; list < lists + COUNT_OF(lists); list++)
        if (!read_json_list(root, list, explanation, error))
            return FAIL_IN(error, "%s", list->name);
    const json_t *notes = json_object_get(root, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_is_string(json_array_get(notes, i)))
            APPEND(explanation->note.text, "%s%s", i > 0 ? "; " : "",
                   json_string_value(json_array_get(notes, i)));
    make_printable(explanation->note.text);
    totals_sort(&explanation->totals);
    return true;
}

bool explanation_read(const char *folder, Explanation *explanation, Meta *meta, Error *error) {
    if (!folder_has(folder, EXPLANATION_FILE))
        return read_earlier(folder, explanation, meta, error);
    Path path = path_in(folder, EXPLANATION_FILE);
    json_t *root = json_read(path, error);
    bool ok =
        root && (json_object_get(root, DRAWINGS)
                     ? read_json(root, explanation, meta, error) || FAIL_IN(error, "%s", path.text)
                     : read_earlier(folder, explanation, meta, error));
    json_decref(root);
    return ok;
}

static json_t *clauses_of(const char *text) {
    json_t *clauses = json_array();
    for (int length = 0; *text; text += length + strspn(text + length, "; ")) {
        length = (int)strcspn(text, ";");
        char *clause = new_text("%.*s", length, text);
        json_add(clauses, json_text(clause));
        free(clause);
    }
    return clauses;
}

// To the nanosecond, as the CSV files have them.
static void round_value(json_t *value) {
    if (json_is_real(value))
        json_real_set(value, round(1000 * json_real_value(value)) / 1000);
}

static json_t *rounded(json_t *item) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(item, name, value) {
        round_value(value);
    }
    for (size_t i = 0; i < json_array_size(item); i++)
        round_value(json_array_get(item, i));
    return item;
}

static void put_lists(json_t *object, const Explanation *explanation, bool drawings) {
    json_t *(*to_json)(const Field *, const void *) =
        drawings ? fields_to_json_row : fields_to_json;
    for (const List *list = lists; list < lists + COUNT_OF(lists); list++) {
        if (list->is_drawing != drawings)
            continue;
        json_t *items = json_array();
        for (int i = 0; i < count_of(explanation, list); i++)
            json_add(items, rounded(to_json(list->fields, item_of(explanation, list, i))));
        json_put(object, list->name, items);
    }
}

static json_t *explanation_to_json(const Explanation *explanation, const Meta *meta) {
    json_t *root = json_object();
    json_put(root, "format", json_integer(EXPLANATION_FORMAT));
    json_put(root, "program", json_text(meta->program));
    json_put(root, "device", json_text(meta->device.name));
    json_put(root, "recorder", json_text(recorder_names[meta->recorder]));
    json_t *gpus = json_array();
    for (int i = 0; i < explanation->gpu_count; i++)
        json_add(gpus, rounded(gpu_to_json(&explanation->gpus[i])));
    json_put(root, "gpus", gpus);
    put_lists(root, explanation, false);
    json_put(root, "assumed", clauses_of(meta->assumed.text));
    json_put(root, "notes", clauses_of(explanation->note.text));
    Warnings warnings = warnings_about(explanation);
    json_t *clauses = json_array();
    for (int i = 0; i < warnings.count; i++)
        json_add(clauses, json_text(warnings.at[i].text));
    json_put(root, "warnings", clauses);
    return root;
}

void explanation_print_json(FILE *out, const Explanation *explanation, const Meta *meta) {
    json_print(out, explanation_to_json(explanation, meta), JSON_INDENT(1) | JSON_DIGITS);
    fputc('\n', out);
}

// The saved recording gains the lines of source that the page shows, and no others.
static bool add_quoted_lines(Path path, const Explanation *explanation, Error *error) {
    const Finding *findings = explanation->findings;
    const Account *account = &explanation->account;
    bool quotes = account->line_count > 0;
    for (int i = 0; i < explanation->finding_count; i++)
        quotes |= *findings[i].source != '\0';
    if (!quotes)
        return true;
    Recording saved;
    bool ok = recording_load(&saved, path, error);
    for (int i = 0; i < explanation->finding_count; i++)
        recording_quote(&saved, findings[i].file, findings[i].line, findings[i].source);
    for (const SourceLine *line = account->lines; line < account->lines + account->line_count;
         line++)
        recording_quote(&saved, line->file, line->line, line->text);
    ok = ok && recording_save(&saved, path, WITH_SOURCE, error);
    recording_free(&saved);
    return ok;
}

Explanation *store_recording(const char *folder, Recording *recording, const Meta *meta,
                             Profile profile, ExplainOptions options, Error *error) {
    Error why;
    if (!window_is_possible(recording, options.window, &why)) {
        recording_note(recording, "the usual window is used, since %.600s", why.text);
        options.window = (WindowChoice){0};
    }
    Path path = path_in(folder, RECORDING_FILE);
    if (!recording_save(recording, path, WITHOUT_SOURCE, error))
        return NULL;
    profile.device = meta->device;
    Explanation *explanation = explain(recording, &profile, &meta->trace_costs, options);
    if (add_quoted_lines(path, explanation, error))
        return explanation;
    explanation_free(explanation);
    return NULL;
}

static bool store_json(const char *folder, const Explanation *explanation, const Meta *meta,
                       Error *error) {
    json_t *root = explanation_to_json(explanation, meta);
    json_t *drawings = json_object();
    put_lists(drawings, explanation, true);
    json_put(root, DRAWINGS, drawings);
    return json_save(root, path_in(folder, EXPLANATION_FILE), JSON_COMPACT | JSON_DIGITS, error);
}

// For speedscope and flamegraph.pl, which want whole numbers: microseconds.
static bool store_folded(const char *folder, const Account *account, Error *error) {
    Output output;
    if (!output_open(&output, path_in(folder, "path.folded"), error))
        return false;
    for (const Stack *stack = account->stacks; stack < account->stacks + account->stack_count;
         stack++)
        if (stack->time >= 0.5)
            fprintf(output.file, "%s %.0f\n", stack->frames, stack->time);
    return output_close(&output, error);
}

bool store_explanation(const char *folder, const Explanation *explanation, const Meta *meta,
                       Error *error) {
    for (const List *list = lists; list < lists + COUNT_OF(lists); list++)
        if (!fields_save(file_of(folder, list), list->fields, item_of(explanation, list, 0),
                         list->size, count_of(explanation, list), error))
            return false;
    Output output;
    if (!store_folded(folder, &explanation->account, error) ||
        !timeline_write(&explanation->timeline, NULL, timeline_path(folder, 1), error) ||
        !output_open(&output, path_in(folder, "summary.csv"), error))
        return false;
    gpu_rows_print(output.file, explanation, meta, NONE);
    return output_close(&output, error) && store_json(folder, explanation, meta, error);
}
