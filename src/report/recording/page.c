#include "report/recording/page.h"

#include "base/demangle.h"
#include "base/memo.h"
#include "report/html.h"
#include "report/recording/wording.h"

enum { MOST_OF_A_KIND = 8 };

static void put_if_any(FILE *out, const char *tag, const char *style, const Sentence *sentence) {
    if (*sentence->text)
        html_element(out, tag, style, sentence->text);
}

static void put_finding(FILE *out, const ToldFinding *told, int number) {
    fprintf(out, "<section class=\"finding\">\n<h3>%d. ", number);
    html_text(out, told->title.text);
    fputs("</h3>\n", out);
    put_if_any(out, "p", "saving", &told->saving);
    put_if_any(out, "p", "proof", &told->proof);
    put_if_any(out, "p", "place", &told->place);
    put_if_any(out, "pre", NULL, &told->source);
    put_if_any(out, "p", NULL, &told->evidence);
    put_if_any(out, "p", "advice", &told->advice);
    put_if_any(out, "p", NULL, &told->condition);
    put_if_any(out, "p", "note", &told->other_lines);
    put_if_any(out, "p", "note", &told->culprits);
    put_if_any(out, "p", "note", &told->elsewhere);
    fputs("</section>\n", out);
}

static void put_told(FILE *out, const Sweep *sweep, void (*tell_part)(FILE *, const Sweep *)) {
    Memo memo;
    tell_part(memo_open(&memo), sweep);
    html_prose(out, memo_close(&memo), NULL);
}

static void put_portions(FILE *out, const Row *row) {
    Portion portions[MOST_PORTIONS];
    int count = portions_of(row, portions);
    if (count == 0)
        return;
    fprintf(out, "<h2>Where %s goes</h2>\n<table class=\"shares\">\n",
            has_passes(row) ? "a pass" : "the window");
    for (const Portion *part = portions; part < portions + count; part++)
        fprintf(out,
                "<tr><td class=\"name\"><b>%s</b>: %s<div class=\"meter\" "
                "style=\"width:%.1f%%\"></div></td><td>%s</td><td>%.0f%%</td></tr>\n",
                part->name, part->meaning, fmin(100, part->percent), about_time(part->time).text,
                part->percent);
    fputs("</table>\n", out);
    if (own_figure(row, TRACE_COMMUNICATION) > 0)
        fprintf(out, "<p>Communication takes %s, and %.0f%% of it overlaps compute.</p>\n",
                about_time(for_a_pass(row, own_figure(row, TRACE_COMMUNICATION))).text,
                own_figure(row, TRACE_COMMUNICATION_OVERLAP));
}

static void put_totals(FILE *out, Totals totals, TotalKind kind, const char *heading) {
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
        fprintf(out, "</td><td>%d</td><td>%s</td><td>%.1f%%</td></tr>\n", total->count,
                about_time(total->time).text, total->share);
        free(name);
    }
    fputs(shown > 0 ? "</table>\n" : "", out);
}

void put_recording(FILE *out, const Sweep *sweep) {
    const Explanation *explanation = sweep->results->explanation;
    html_element(out, "p", "headline", headline(sweep).text);
    ToldFinding told;
    for (int i = 0, number = 0; i < explanation->finding_count; i++)
        if (tell_finding(sweep, i, &told))
            put_finding(out, &told, ++number);
    put_told(out, sweep, sum_up_findings);
    put_pass(out, sweep);
    put_portions(out, sweep->good.at[0]);
    Totals totals = totals_of_row(sweep->results, sweep->good.at[0]);
    if (totals.count > 1)
        fputs("<p class=\"note\">The tables below are for the whole window. Work that runs side by "
              "side can add up to more than 100%.</p>\n",
              out);
    put_totals(out, totals, TOTAL_KERNEL, "Kernels");
    put_totals(out, totals, TOTAL_COPY, "Copies");
    put_totals(out, totals, TOTAL_CALL, "CUDA calls");
    fputs("<h2>How this was reached</h2>\n", out);
    put_told(out, sweep, tell_method);
}
