// A recording's report.html.
#include "report/page.h"
#include "base/demangle.h"
#include "base/embed.h"
#include "base/memo.h"
#include "report/recording/recording.h"

enum { MOST_OF_A_KIND = 8 };

EMBED(page_script, "plots/page.js");

static void put_step(FILE *out, const GpuSummary *gpu, const char *name, const char *style,
                     double time) {
    fputs("<tr><td class=\"name\">", out);
    html_text(out, name);
    fprintf(out, "<div class=\"meter %s\" style=\"width:%.1f%%\"></div></td><td>%s</td></tr>\n",
            style, fmin(100, 100 * time / gpu->untraced), about_time(for_a_pass(gpu, time)).text);
}

// Those of the first GPU come first.
static void put_steps(FILE *out, const Explanation *explanation) {
    const GpuSummary *gpu = explanation->gpus;
    const Finding *first = explanation->findings;
    if (explanation->finding_count == 0 || isnan(first->after) || !(gpu->untraced > 0) ||
        first->device != gpu->gpu)
        return;
    fprintf(out,
            "<table class=\"steps\">\n<tr><th class=\"name\">fix</th><th>%s "
            "after it, as predicted</th></tr>\n",
            stretch_name(gpu));
    put_step(out, gpu, "As it is, with no tracer", "outside", gpu->untraced);
    for (const Finding *step = first;
         step < first + explanation->finding_count && step->device == first->device; step++) {
        Sentence name;
        SET_TEXT(name.text, "%d. %s%s", (int)(step - first) + 1, step->title,
                 step->is_sure ? "" : " (on a condition)");
        put_step(out, gpu, name.text, step->is_sure ? "is-sure" : "is-asked", step->after);
    }
    if (gpu->floor > 0)
        put_step(out, gpu, "What its kernels alone need", "outside", gpu->floor);
    fputs("</table>\n", out);
}

static void add_picture(Document *page, void (*put)(FILE *, const Explanation *),
                        const Explanation *explanation) {
    Memo memo;
    put(memo_open(&memo), explanation);
    add_block(page, BLOCK_HTML, memo_close(&memo));
}

static void add_account(Document *page, const Explanation *explanation) {
    if (explanation->account.stack_count == 0 || !(explanation->gpus->untraced > 0))
        return;
    add_heading(page, 1, "Where %s goes, as predicted", stretch_name(explanation->gpus));
    add_picture(page, put_flame, explanation);
    add_picture(page, put_tree, explanation);
}

static void add_totals(Document *page, const Explanation *explanation, TotalKind kind,
                       const char *heading) {
    Totals totals = totals_of(&explanation->totals, explanation->gpus->gpu);
    Table *table = NULL;
    for (const Total *total = totals.at; total < totals.at + totals.count; total++) {
        if (total->kind != kind || (table && table->row_count == MOST_OF_A_KIND))
            continue;
        if (!table) {
            table = add_table(page);
            add_column(table, heading, ALIGN_TREE, NULL);
            add_column(table, "count", ALIGN_RIGHT, NULL);
            add_column(table, "total", ALIGN_RIGHT, NULL);
            add_column(table, "share", ALIGN_RIGHT, NULL);
        }
        char *name = short_name(total->name);
        add_row(table, 0);
        add_cell(table, name);
        add_cell(table, label("%d", total->count).text);
        add_cell(table, about_time(total->time).text);
        add_cell(table, percent_text(explanation->gpus, total->time).text);
        free(name);
    }
}

static void add_window(Document *page, const Explanation *explanation, const char *activity) {
    add_heading(page, 1, "The whole window");
    tell_gpus(page, explanation);
    if (activity)
        add_graph(page, "activity", false, activity);
    if (explanation->totals.count > 1)
        say(page, 0,
            "These tables count all the work, on the critical path or off it, so they can add up "
            "to more than 100%%.")
            ->style = "note";
    add_totals(page, explanation, TOTAL_KERNEL, "Kernels");
    add_totals(page, explanation, TOTAL_COPY, "Copies");
    add_totals(page, explanation, TOTAL_CALL, "CUDA calls, with the tracer's cost");
}

bool write_recording_page(const Results *results, const char *activity, Error *error) {
    const Explanation *explanation = results->explanation;
    Document page = {0};
    tell_headline(&page, results);
    tell_lateness(&page, explanation);
    tell_what_ifs(&page, explanation);
    add_picture(&page, put_steps, explanation);
    add_account(&page, explanation);
    tell_ranks(&page, explanation, MOST_RANKS);
    add_heading(&page, 1, "Fixes, with their predicted savings");
    tell_fixes(&page, explanation, EVERY_FIX);
    tell_remarks(&page, explanation, MOST_REMARKS);
    add_picture(&page, put_pass, explanation);
    add_picture(&page, put_run, explanation);
    add_window(&page, explanation, activity);
    add_heading(&page, 1, "How this was reached");
    tell_notes(&page, results);
    tell_method(&page, results);
    return page_write(results, results->meta.program, &page, page_script, error);
}
