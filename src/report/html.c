// HTML in which any text stays text.
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/prose.h"

void html_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

void html_element(FILE *out, const char *tag, const char *style, const char *text) {
    fprintf(out, "<%s%s>", tag, style ? label(" class=\"%s\"", style).text : "");
    html_text(out, text);
    fprintf(out, "</%s>\n", tag);
}

void html_prose(FILE *out, char *prose, const char *style) {
    for (char *rest = prose; rest;) {
        char *line = strsep(&rest, "\n");
        int indent = (int)strspn(line, " ");
        bool is_limit = strncmp(line, "Limit:", strlen("Limit:")) == 0;
        if (*line == COMMAND_MARK)
            html_element(out, "pre", "command", line + 1);
        else if (*line)
            html_element(out, "p",
                         indent > 2   ? "indent4"
                         : indent > 0 ? "indent2"
                         : is_limit   ? "limit"
                                      : style,
                         line + indent);
    }
    free(prose);
}
