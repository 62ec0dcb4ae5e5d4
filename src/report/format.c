#include "report/format.h"

#include "base/json.h"
#include "report/machine.h"
#include "report/prose.h"
#include "results/row.h"

enum { MOST_ROWS = 60 };

const char *const format_names[] = {"text", "csv", "json", "markdown", "brief", NULL};

void print_and_free(FILE *out, Format format, Document *document) {
    (format == FORMAT_MARKDOWN ? print_markdown : print_text)(out, document);
    document_free(document);
}

static void print_sweep(FILE *out, Format format, const Sweep *sweep) {
    Document document = {0};
    add_heading(&document, 1, "%s: %s", sweep->name, provenance(&sweep->results->meta).text);
    add_gap(&document);
    tell_points(&document, sweep, MOST_ROWS);
    add_gap(&document);
    tell_conclusion(&document, sweep);
    add_gap(&document);
    print_and_free(out, format, &document);
}

static json_t *sweep_in_brief(const Sweep *sweep) {
    Document document = {0};
    tell_points(&document, sweep, MOST_ROWS);
    tell_conclusion(&document, sweep);
    json_t *brief = json_object();
    json_put(brief, "experiment", json_text(sweep->name));
    json_put(brief, "source", json_text(provenance(&sweep->results->meta).text));
    json_put(brief, "points", table_to_json(document.blocks->table));
    json_put(brief, "conclusions", paragraphs_to_json(&document));
    document_free(&document);
    return brief;
}

static void print_item(FILE *out, json_t *item, bool first) {
    fputs(first ? "\n" : ",\n", out);
    json_print(out, item, 0);
}

void format_begin(FILE *out, Format format) {
    if (format == FORMAT_CSV)
        row_write_header(out);
    if (format == FORMAT_JSON || format == FORMAT_BRIEF)
        fputc('[', out);
}

void format_sweep(FILE *out, Format format, const Sweep *sweep, bool first) {
    if (is_for_people(format))
        print_sweep(out, format, sweep);
    if (format == FORMAT_BRIEF)
        print_item(out, sweep_in_brief(sweep), first);
    for (int i = 0; format == FORMAT_CSV && i < sweep->all.count; i++)
        row_write(out, sweep->all.at[i]);
    for (int i = 0; format == FORMAT_JSON && i < sweep->all.count; i++)
        print_item(out, row_to_json(sweep->all.at[i]), first && i == 0);
}

void format_end(FILE *out, Format format) {
    if (format == FORMAT_JSON || format == FORMAT_BRIEF)
        fputs("\n]\n", out);
}
