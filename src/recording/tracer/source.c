// Python's tracebacks, and lines of source.
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"
#include "recording/tracer/symbols.h"

#define LARGEST_SOURCE ((size_t)(16 * MIB))

// A traceback has \xe9, \u4e2d and \U0001f600 for what is not ASCII. Works in place.
static char *unescape(char *text) {
    char *to = text;
    for (const char *at = text; *at;) {
        int digits = *at != '\\' ? 0 : at[1] == 'x' ? 2 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
        if (digits > 0 && (int)strspn(at + 2, "0123456789abcdef") >= digits) {
            to = put_utf8(to, strtoul(label("%.*s", digits, at + 2).text, NULL, 16));
            at += 2 + digits;
        } else {
            *to++ = *at++;
        }
    }
    *to = '\0';
    return text;
}

// Each line is such as:   File "train.py", line 41 in load_batch
bool python_site(char *traceback, Site *site) {
    Authorship most = OF_THE_FRAMEWORK;
    while (traceback && most != OF_THE_USER) {
        char *file = strstr(strsep(&traceback, "\n"), "File \"");
        char *line = file ? strstr(file, "\", line ") : NULL;
        char *function = line ? strstr(line, " in ") : NULL;
        if (!function)
            continue;
        *line = '\0';
        file = unescape(file + strlen("File \""));
        if (authorship_of_python(file) <= most)
            continue;
        most = authorship_of_python(file);
        *site = (Site){file, unescape(function + strlen(" in ")), "",
                       .line = (int)strtol(line + strlen("\", line "), NULL, 10)};
    }
    return most != OF_THE_FRAMEWORK;
}

char *source_line(const char *file, int line) {
    Error unused;
    char *text = line > 0 ? stored_text_read(file, LARGEST_SOURCE, &unused) : NULL;
    char *rest = text ? skip_bom(text) : NULL;
    while (rest && --line > 0)
        strsep(&rest, "\n");
    char *found = new_text("%s", rest ? trim(strsep(&rest, "\n")) : "");
    free(text);
    return found;
}
