// A recording's report as text or Markdown.
#include <string.h>

#include "base/alloc.h"
#include "base/memo.h"
#include "report/markdown.h"
#include "report/prose.h"
#include "report/recording/recording.h"
#include "report/terminal.h"

enum { INDENT = 3, LEAD_WIDTH = 16, WHAT_WIDTH = 52, MOST_RANKS_SHOWN = 16 };

char *prose_of(Teller *tell, const Results *results) {
    Memo memo;
    tell(memo_open(&memo), results);
    return memo_close(&memo);
}

static void tell_headline(FILE *out, const Results *results) {
    say(out, 0, "%s", headline(results).text);
    tell_prospects(out, results);
    tell_causes(out, results);
}

static void tell_findings(FILE *out, const Results *results, int indent) {
    FindingWords words;
    for (int i = 0, number = 0; i < results->explanation->finding_count; i++) {
        if (!word_finding(results->explanation, i, &words))
            continue;
        number++;
        fputs(number > 1 ? "\n" : "", out);
        if (*words.heading.text)
            say(out, 0, "%s\n", words.heading.text);
        say(out, 0, "%d. %s: %s", number, words.title.text, words.saving.text);
        if (*words.place.text)
            say(out, indent, "%s%s%s", words.place.text, *words.source.text ? ": " : ".",
                words.source.text);
        const Sentence *lines[] = {&words.proof,    &words.step,      &words.evidence,
                                   &words.advice,   &words.condition, &words.other_lines,
                                   &words.culprits, &words.elsewhere};
        for (int line = 0; line < COUNT_OF(lines); line++)
            if (*lines[line]->text)
                say(out, indent, "%s", lines[line]->text);
    }
}

static void tell_indented_findings(FILE *out, const Results *results) {
    tell_findings(out, results, INDENT);
}

static void tell_listed_findings(FILE *out, const Results *results) {
    tell_findings(out, results, 2);
}

// How much of the text goes on one line.
static int line_length(const char *text, int width) {
    int length = (int)strcspn(text, "\n");
    const char *space = length > width ? memrchr(text, ' ', (size_t)width + 1) : NULL;
    return length <= width ? length : space ? (int)(space - text) : (int)strcspn(text, " \n");
}

static void print_line(FILE *out, const AccountLine *line, int cause_width) {
    fprintf(out, "  %8s %4s  %-*s", line->amount.text, line->percent.text, cause_width,
            cause_names[line->cause]);
    const char *what = line->what.text;
    int width = WHAT_WIDTH + (int)strlen("framework") - cause_width;
    for (bool is_first = true; is_first || *what; is_first = false) {
        int length = line_length(what, width);
        fprintf(out, "%*s%.*s", is_first ? 2 : LEAD_WIDTH + cause_width + 3, "", length, what);
        if (is_first && *line->at_most.text)
            fprintf(out, "%*s %7s", length < width ? width - length : 0, "", line->at_most.text);
        fputc('\n', out);
        what += length + strspn(what + length, " \n");
    }
}

static void print_text_account(FILE *out, const char *heading, AccountLine *lines, int count) {
    int cause_width = (int)strlen("framework");
    for (int i = 0; i < count; i++)
        cause_width = (int)fmax(cause_width, (double)strlen(cause_names[lines[i].cause]));
    fprintf(out, "%-*s%s\n", LEAD_WIDTH + WHAT_WIDTH + 7, label("%s, as predicted", heading).text,
            "saves at most");
    for (int i = 0; i < count; i++)
        print_line(out, &lines[i], cause_width);
}

static void print_markdown_account(FILE *out, const char *heading, AccountLine *lines, int count) {
    fprintf(out, "| time | share | cause | %s, as predicted | saves at most |\n", heading);
    fputs("| ---: | ---: | --- | --- | ---: |\n", out);
    for (AccountLine *line = lines; line < lines + count; line++) {
        fprintf(out, "| %s | %s | %s | ", line->amount.text, line->percent.text,
                cause_names[line->cause]);
        char *place = line->what.text;
        markdown_text(out, strsep(&place, "\n"));
        fputs(place ? "; " : "", out);
        markdown_text(out, place ? place : "");
        fprintf(out, " | %s |\n", line->at_most.text);
    }
}

static void print_account(FILE *out, const Explanation *explanation, Format format) {
    AccountLine lines[MOST_ACCOUNT_LINES];
    int count = account_lines(explanation, lines);
    if (count == 0)
        return;
    if (format == FORMAT_TEXT)
        print_text_account(out, account_heading(explanation), lines, count);
    else
        print_markdown_account(out, account_heading(explanation), lines, count);
    fputc('\n', out);
}

static void print_cells(FILE *out, const Label *cells, Format format) {
    for (int i = 0; i < RANK_COLUMNS; i++)
        if (format == FORMAT_TEXT)
            fprintf(out, "%*s", i == 0 ? 6 : 13, cells ? cells[i].text : rank_headings[i]);
        else
            fprintf(out, "| %s ", cells ? cells[i].text : rank_headings[i]);
    fputs(format == FORMAT_TEXT ? "\n" : "|\n", out);
    for (int i = 0; i < RANK_COLUMNS && !cells && format != FORMAT_TEXT; i++)
        fputs(i + 1 < RANK_COLUMNS ? "| ---: " : "| ---: |\n", out);
}

static void print_ranks(FILE *out, const Explanation *explanation, Format format) {
    int count = explanation->ranks.count;
    if (count == 0)
        return;
    fprintf(out, "%s%s, as predicted%s\n",
            count > MOST_RANKS_SHOWN ? label("The %d latest of the ranks", MOST_RANKS_SHOWN).text
                                     : "Each rank",
            has_passes(explanation->gpus) ? " in a pass" : "", format == FORMAT_TEXT ? "" : ":\n");
    print_cells(out, NULL, format);
    Label cells[RANK_COLUMNS];
    for (int i = 0; i < count; i++)
        if (rank_cells(explanation, i, MOST_RANKS_SHOWN, cells))
            print_cells(out, cells, format);
    fputc('\n', out);
}

static void print_paragraphs(FILE *out, Teller *tell, const Results *results, Format format) {
    char *prose = prose_of(tell, results);
    bool is_empty = !*prose;
    if (format == FORMAT_TEXT)
        print_wrapped(out, prose);
    else
        markdown_prose(out, prose);
    fputs(is_empty ? "" : "\n", out);
    free(prose);
}

void print_recording(FILE *out, const Results *results, Format format) {
    if (format == FORMAT_MARKDOWN)
        markdown_heading(out, results->meta.program, &results->meta);
    print_paragraphs(out, tell_warnings, results, format);
    print_paragraphs(out, tell_headline, results, format);
    print_paragraphs(out, tell_lateness, results, format);
    print_account(out, results->explanation, format);
    print_ranks(out, results->explanation, format);
    Teller *const parts[] = {tell_what_ifs,
                             format == FORMAT_TEXT ? tell_indented_findings : tell_listed_findings,
                             sum_up_findings, tell_gpus, tell_method};
    for (int i = 0; i < COUNT_OF(parts); i++)
        print_paragraphs(out, parts[i], results, format);
}
