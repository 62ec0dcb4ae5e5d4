// A recording's report.html.
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/memo.h"
#include "report/page.h"
#include "report/recording/recording.h"

enum { MOST_OF_A_KIND = 8 };

static void put_if_any(FILE *out, const char *tag, const char *style, const Sentence *sentence) {
    if (*sentence->text)
        html_element(out, tag, style, sentence->text);
}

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
            "<table class=\"shares steps\">\n<tr><th class=\"name\">step</th><th class=\"fold\">%s "
            "after it, as predicted</th></tr>\n",
            has_passes(gpu) ? "a pass" : "the window");
    put_step(out, gpu, "As it is, with no tracer", "outside", gpu->untraced);
    for (const Finding *step = first;
         step < first + explanation->finding_count && step->device == first->device; step++) {
        Sentence name;
        SET_TEXT(name.text, "%d. %s%s", (int)(step - first) + 1, step->title,
                 step->is_sure ? "" : " (a question)");
        put_step(out, gpu, name.text, step->is_sure ? "sure" : "asked", step->after);
    }
    if (gpu->floor > 0)
        put_step(out, gpu, "What its kernels alone need", "outside", gpu->floor);
    fputs("</table>\n", out);
}

// Lines that go are marked with a minus, and lines that come with a plus.
static void put_recipe(FILE *out, const Recipe *recipe) {
    fprintf(out,
            "<details class=\"recipe\">\n<summary>This change in a small program, as it was tested "
            "(%s)</summary>\n<pre>",
            recipe->name);
    for (const char *line = recipe->change; *line; line = strchr(line, '\n') + 1) {
        char *text = new_text("%.*s", (int)strcspn(line, "\n"), line);
        const char *tag = *line == '-' ? "del" : *line == '+' ? "ins" : "span";
        fprintf(out, "<%s>", tag);
        html_text(out, text);
        fprintf(out, "</%s>\n", tag);
        free(text);
    }
    fputs("</pre>\n</details>\n", out);
}

static void put_finding(FILE *out, const FindingWords *words, int number, bool is_question) {
    put_if_any(out, "p", "lead", &words->heading);
    fprintf(out, "<section class=\"finding%s\">\n<h3>%d. ", is_question ? " question" : "", number);
    html_text(out, words->title.text);
    fputs("</h3>\n", out);
    put_if_any(out, "p", "saving", &words->saving);
    put_if_any(out, "p", "proof", &words->proof);
    put_if_any(out, "p", NULL, &words->step);
    put_if_any(out, "p", "place", &words->place);
    put_if_any(out, "pre", NULL, &words->source);
    put_if_any(out, "p", NULL, &words->evidence);
    put_if_any(out, "p", "advice", &words->advice);
    put_if_any(out, "p", NULL, &words->condition);
    if (words->recipe)
        put_recipe(out, words->recipe);
    put_if_any(out, "p", "note", &words->other_lines);
    put_if_any(out, "p", "note", &words->culprits);
    put_if_any(out, "p", "note", &words->elsewhere);
    fputs("</section>\n", out);
}

// Its bar is split by cause, so the page needs no columns.
static void put_account_line(FILE *out, const GpuSummary *gpu, const AccountLine *line) {
    fprintf(out, "<tr><td class=\"name\"><div class=\"%s\" style=\"margin-left:%.1fem\">",
            line->is_place ? "leaf" : "place", 0.9 * line->depth);
    html_text(out, line->what.text);
    fputs("</div><div class=\"causes\">", out);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (line->by_cause[cause] > 0)
            fprintf(out, "<div class=\"meter by-%s\" style=\"width:%.1f%%\" title=\"%s %s\"></div>",
                    cause_names[cause], fmin(100, 100 * line->by_cause[cause] / gpu->untraced),
                    cause_names[cause], percent_text(gpu, line->by_cause[cause]).text);
    fprintf(out, "</div></td><td>%s</td><td>%s</td></tr>\n", line->amount.text, line->percent.text);
}

static void put_account(FILE *out, const Explanation *explanation) {
    AccountTable *table = account_table_of(explanation);
    if (table->count > 0) {
        fprintf(out, "<h2>%s, as predicted</h2>\n", account_heading(explanation));
        put_flame(out, explanation);
        fputs("<table class=\"shares\">\n<tr><th class=\"name\">line or place, and its causes</th>"
              "<th>time</th><th>share</th></tr>\n",
              out);
        for (int i = 0; i < table->count; i++)
            put_account_line(out, explanation->gpus, &table->lines[i]);
        fputs("</table>\n<p class=\"note\">Each moment counts for what the program was waiting on. "
              "A row is part of the one that it is indented under. path.csv has every place.</p>\n",
              out);
    }
    free(table);
}

static void put_ranks(FILE *out, const Explanation *explanation) {
    if (explanation->ranks.count == 0)
        return;
    fprintf(out, "<h2>Each rank%s, as predicted</h2>\n<div class=\"wide\"><table>\n<tr>",
            has_passes(explanation->gpus) ? " in a pass" : "");
    for (int i = 0; i < RANK_COLUMNS; i++)
        fprintf(out, "<th>%s</th>", rank_headings[i]);
    for (int rank = 0; rank < explanation->ranks.count; rank++) {
        Label cells[RANK_COLUMNS];
        rank_cells(explanation, rank, MOST_RANKS, cells);
        fputs("</tr>\n<tr>", out);
        for (int i = 0; i < RANK_COLUMNS; i++)
            fprintf(out, "<td>%s</td>", cells[i].text);
    }
    fputs("</tr>\n</table></div>\n", out);
}

static void put_totals(FILE *out, const Explanation *explanation, TotalKind kind,
                       const char *heading) {
    Totals totals = totals_of(&explanation->totals, explanation->gpus->gpu);
    int shown = 0;
    for (const Total *total = totals.at; total < totals.at + totals.count && shown < MOST_OF_A_KIND;
         total++) {
        if (total->kind != kind)
            continue;
        if (shown++ == 0)
            fprintf(out,
                    "<table class=\"shares\">\n<tr><th "
                    "class=\"name\">%s</th><th>count</th><th>total</th><th>share</th></tr>\n",
                    heading);
        char *name = short_name(total->name);
        fputs("<tr><td class=\"name\" title=\"", out);
        html_text(out, total->name);
        fputs("\">", out);
        html_element(out, "div", "brief", name);
        fprintf(out, "</td><td>%d</td><td>%s</td><td>%s</td></tr>\n", total->count,
                about_time(total->time).text, percent_text(explanation->gpus, total->time).text);
        free(name);
    }
    fputs(shown > 0 ? "</table>\n" : "", out);
}

bool write_recording_page(const Results *results, const char *activity, Error *error) {
    const Explanation *explanation = results->explanation;
    Output output;
    if (!page_open(&output, results, results->meta.program, error))
        return false;
    FILE *out = output.file;
    html_prose(out, prose_of(tell_warnings, results), "warning");
    html_element(out, "p", "headline", headline(results).text);
    html_prose(out, prose_of(tell_prospects, results), NULL);
    html_prose(out, prose_of(tell_causes, results), NULL);
    html_prose(out, prose_of(tell_lateness, results), "saving");
    put_steps(out, explanation);
    put_account(out, explanation);
    put_ranks(out, explanation);
    html_prose(out, prose_of(tell_what_ifs, results), "saving");
    fputs("<h2>Findings</h2>\n", out);
    FindingWords words;
    for (int i = 0, number = 0; i < explanation->finding_count; i++)
        if (word_finding(explanation, i, &words))
            put_finding(out, &words, ++number, explanation->findings[i].is_sure == 0);
    html_prose(out, prose_of(sum_up_findings, results), NULL);
    put_pass(out, explanation);
    put_run(out, explanation);
    fputs("<h2>The whole window</h2>\n", out);
    html_prose(out, prose_of(tell_gpus, results), NULL);
    if (activity)
        page_put_graph(out, "activity", false, activity);
    if (explanation->totals.count > 1)
        fputs("<p class=\"note\">These tables count all the work, on the critical path or off it, "
              "so they can add up to more than 100%.</p>\n",
              out);
    put_totals(out, explanation, TOTAL_KERNEL, "Kernels");
    put_totals(out, explanation, TOTAL_COPY, "Copies");
    put_totals(out, explanation, TOTAL_CALL, "CUDA calls, with the tracer's cost");
    fputs("<h2>How this was reached</h2>\n", out);
    html_prose(out, prose_of(tell_method, results), NULL);
    return page_close(&output, results, error);
}
