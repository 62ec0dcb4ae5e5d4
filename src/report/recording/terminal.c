// A recording's report as text or Markdown.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/memo.h"
#include "base/printable.h"
#include "report/format.h"
#include "report/prose.h"
#include "report/recording/recording.h"

enum { INDENT = 3, MOST_RANKS_SHOWN = 16 };
enum { TABLE_WIDTH = 88, DEEPEST_INDENT = 8 };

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
    int length = (int)strlen(text);
    const char *space = length > width ? memrchr(text, ' ', (size_t)width + 1) : NULL;
    return length <= width ? length : space ? (int)(space - text) : (int)strcspn(text, " ");
}

static int column_width(Cause cause) {
    return 2 + (int)strlen(cause_names[cause]);
}

// A place has no cells, so its words run on beneath them.
static void print_place(FILE *out, const char *what, int start) {
    for (int indent = 0; *what; indent = start + 2) {
        int length = line_length(what, TABLE_WIDTH - MAX(start, indent));
        fprintf(out, "%*s%.*s\n", indent, "", length, what);
        what += length + strspn(what + length, " ");
    }
}

// Gives how many columns it takes.
static int print_cut(FILE *out, const char *text, int width) {
    bool is_cut = (int)strlen(text) > width;
    int length = (int)whole_letters(text, (size_t)(is_cut ? width - (int)strlen("...") : width));
    int columns = fprintf(out, "%.*s%s", length, text, is_cut ? "..." : "");
    for (int i = 0; i < length; i++)
        columns -= (text[i] & 0xC0) == 0x80; // such a byte only continues a letter
    return columns;
}

static void print_line(FILE *out, const AccountTable *table, const AccountLine *line,
                       int cells_at) {
    int start = fprintf(out, "  %8s %4s  %*s", line->amount.text, line->percent.text,
                        2 * MIN(line->depth, DEEPEST_INDENT), "");
    if (line->is_place) {
        print_place(out, line->what.text, start);
        return;
    }
    int first_cell_room =
        table->column_count ? column_width(table->columns[0]) - (int)strlen(" 100%") : 0;
    int at = start + print_cut(out, line->what.text, MAX(8, cells_at + first_cell_room - start));
    for (int i = 0, end = cells_at; i < table->column_count; i++) {
        end += column_width(table->columns[i]);
        if (*line->shares[i].text)
            at += fprintf(out, "%*s", end - at, line->shares[i].text);
    }
    fputc('\n', out);
}

static void print_text_account(FILE *out, const char *heading, const AccountTable *table) {
    int cells_at = TABLE_WIDTH;
    for (int i = 0; i < table->column_count; i++)
        cells_at -= column_width(table->columns[i]);
    fprintf(out, "%-*s", table->column_count ? cells_at : 0,
            label("%s, as predicted", heading).text);
    for (int i = 0; i < table->column_count; i++)
        fprintf(out, "%*s", column_width(table->columns[i]), cause_names[table->columns[i]]);
    fputc('\n', out);
    for (int i = 0; i < table->count; i++)
        print_line(out, table, &table->lines[i], cells_at);
}

static void print_markdown_account(FILE *out, const char *heading, const AccountTable *table) {
    fprintf(out, "| time | share | %s, as predicted |", heading);
    for (int i = 0; i < table->column_count; i++)
        fprintf(out, " %s |", cause_names[table->columns[i]]);
    fputs("\n| ---: | ---: | --- |", out);
    for (int i = 0; i < table->column_count; i++)
        fputs(" ---: |", out);
    for (const AccountLine *line = table->lines; line < table->lines + table->count; line++) {
        fprintf(out, "\n| %s | %s | ", line->amount.text, line->percent.text);
        for (int i = 0; i < line->depth; i++)
            fputs("&emsp;", out);
        markdown_text(out, line->what.text);
        fputs(" |", out);
        for (int i = 0; i < table->column_count; i++)
            fprintf(out, " %s |", line->shares[i].text);
    }
    fputc('\n', out);
}

static void print_account(FILE *out, const Explanation *explanation, Format format) {
    AccountTable *table = account_table_of(explanation);
    if (table->count > 0 && format == FORMAT_TEXT)
        print_text_account(out, account_heading(explanation), table);
    else if (table->count > 0)
        print_markdown_account(out, account_heading(explanation), table);
    fputs(table->count > 0 ? "\n" : "", out);
    free(table);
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
