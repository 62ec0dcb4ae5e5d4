// What one screen shows, as a few KB of JSON for a script or a coding agent. Its times are for a
// pass where there are passes, as on the screen.
#include "base/json.h"
#include "report/machine.h"
#include "report/recording/recording.h"

enum { MOST_ROWS = 16, MOST_FIXES = 4, MOST_REMARKS_TOLD = 3, MOST_RANKS_TOLD = 8 };

static void put_number(json_t *object, const char *name, double value) {
    if (isfinite(value))
        json_put(object, name, json_real(round(10 * value) / 10));
}

static void put_time(json_t *object, const char *name, const GpuSummary *gpu, double time) {
    put_number(object, name, for_a_pass(gpu, time));
}

static void put_percent(json_t *object, const char *name, const GpuSummary *gpu, double time) {
    put_number(object, name, 100 * time / headline_time(gpu));
}

static void put_text(json_t *object, const char *name, const char *text) {
    if (*text)
        json_put(object, name, json_text(text));
}

// Empties the document.
static void put_paragraphs(json_t *object, const char *name, Document *document) {
    json_put(object, name, paragraphs_to_json(document));
    document_free(document);
}

static json_t *account_in_brief(const Explanation *explanation) {
    const GpuSummary *gpu = explanation->gpus;
    AccountTable *table = account_table_of(explanation, MOST_ROWS);
    json_t *rows = json_array();
    for (const AccountLine *line = table->lines; line < table->lines + table->count; line++) {
        Cause largest = 0;
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            largest = line->by_cause[cause] > line->by_cause[largest] ? cause : largest;
        json_t *row = json_object();
        json_put(row, "depth", json_integer(line->depth));
        put_time(row, "time_us", gpu, line->time);
        put_percent(row, "percent", gpu, line->time);
        put_text(row, "largest_cause", cause_names[largest]);
        put_text(row, "where", line->what.text);
        json_add(rows, row);
    }
    free(table);
    return rows;
}

static json_t *fix_in_brief(const GpuSummary *gpu, const Finding *finding) {
    json_t *fix = json_object();
    put_text(fix, "fix", finding->fix);
    put_text(fix, "title", finding->title);
    bool is_only_a_cause = !*finding->fix; // as in a folder of the first release
    put_text(fix, "limit", is_only_a_cause ? limit_names[finding->limit] : "");
    put_time(fix, is_only_a_cause ? "lost_us" : "saving_us", gpu, finding->lost);
    put_time(fix, "saving_lo_us", gpu, finding->low);
    put_time(fix, "saving_hi_us", gpu, finding->high);
    put_percent(fix, "saving_percent", gpu, is_only_a_cause ? NAN : finding->lost);
    put_time(fix, "time_after_this_and_earlier_fixes_us", gpu, finding->after);
    put_number(fix, "cost_once_us", finding->once);
    put_time(fix, "measured_saving_us", gpu, finding->proved);
    put_text(fix, "file", finding->file);
    if (finding->line > 0)
        json_put(fix, "line", json_integer(finding->line));
    put_text(fix, "source", finding->source);
    put_text(fix, "evidence", finding->evidence);
    put_text(fix, "advice", finding->advice);
    if (finding->is_sure != NONE)
        json_put(fix, "sure", json_boolean(finding->is_sure));
    put_text(fix, "only_if", finding->condition);
    put_text(fix, "check", finding->check);
    put_text(fix, "recipe", finding->recipe);
    return fix;
}

static json_t *fixes_in_brief(const Explanation *explanation) {
    json_t *fixes = json_array();
    for (int i = 0; i < explanation->finding_count && json_array_size(fixes) < MOST_FIXES; i++) {
        const Finding *finding = &explanation->findings[i];
        if (repeats_a_finding(explanation, i))
            continue;
        json_t *fix = fix_in_brief(gpu_or_first(explanation, finding->device), finding);
        put_text(fix, "needed_on", where_needed(explanation, finding).text);
        json_add(fixes, fix);
    }
    return fixes;
}

static void put_ranks(json_t *brief, const Explanation *explanation) {
    Document document = {0};
    tell_ranks(&document, explanation, MOST_RANKS_TOLD);
    for (int i = 0; i < document.count; i++)
        if (document.blocks[i].table)
            json_put(brief, "ranks", table_to_json(document.blocks[i].table));
    document_free(&document);
}

json_t *brief_report(const Results *results) {
    const Explanation *explanation = results->explanation;
    const GpuSummary *gpu = explanation->gpus;
    json_t *brief = json_object();
    Document document = {0};
    put_text(brief, "program", results->meta.program);
    put_text(brief, "source", provenance(&results->meta).text);
    tell_headline(&document, results);
    tell_lateness(&document, explanation);
    put_paragraphs(brief, "summary", &document);
    put_text(brief, "times_are_for", stretch_name(gpu));
    json_put(brief, "times_are_predicted", json_boolean(gpu->untraced > 0));
    json_put(brief, "pass_count", json_integer(has_passes(gpu) ? gpu->pass_count : 0));
    put_time(brief, "time_us", gpu, headline_time(gpu));
    json_put(brief, "account", account_in_brief(explanation));
    put_ranks(brief, explanation);
    tell_what_ifs(&document, explanation);
    put_paragraphs(brief, "what_if", &document);
    json_put(brief, "fixes", fixes_in_brief(explanation));
    put_time(brief, "all_fixes_saving_us", gpu, gpu->all_fixes);
    tell_remarks(&document, explanation, MOST_REMARKS_TOLD);
    put_paragraphs(brief, "remarks", &document);
    tell_notes(&document, results);
    put_paragraphs(brief, "notes", &document);
    return brief;
}
