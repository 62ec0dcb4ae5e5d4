#include "report/format.h"

#include "base/json.h"
#include "results/row.h"

const char *const format_names[] = {"text", "csv", "json", "markdown", NULL};

void format_begin(FILE *out, Format format) {
    if (format == FORMAT_CSV)
        row_write_header(out);
    if (format == FORMAT_JSON)
        fputc('[', out);
}

void format_sweep(FILE *out, Format format, const Sweep *sweep, bool first) {
    if (format == FORMAT_TEXT)
        print_sweep(out, sweep);
    if (format == FORMAT_MARKDOWN)
        print_markdown(out, sweep);
    for (int i = 0; format == FORMAT_CSV && i < sweep->all.count; i++)
        row_write(out, sweep->all.at[i]);
    for (int i = 0; format == FORMAT_JSON && i < sweep->all.count; i++) {
        fputs(first && i == 0 ? "\n" : ",\n", out);
        json_print(out, row_to_json(sweep->all.at[i]), 0);
    }
}

void format_end(FILE *out, Format format) {
    if (format == FORMAT_JSON)
        fputs("\n]\n", out);
}
