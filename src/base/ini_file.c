#include "base/ini_file.h"

#include <ctype.h>
#include <string.h>

#include <ini.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"

enum { LONGEST_LINE = 16384 };
#define LARGEST_FILE ((size_t)MIB)

typedef struct {
    const IniVisitor *visitor;
    Error *error;
    char *rest;
    char *joined; // what follows a ';' that touches this line's value; or NULL
    int line;
    bool failed;
} Reader;

// Text pasted from a web page has no-break spaces.
static void plain_spaces(char *line) {
    while ((line = strstr(line, "\u00a0")))
        line[0] = line[1] = ' ';
}

// Lines end with LF, CRLF or CR.
static char *take_line(Reader *reader) {
    char *line = reader->rest;
    char *end = line + strcspn(line, "\r\n");
    reader->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    reader->line++;
    *end = '\0';
    plain_spaces(line);
    return trim(skip_bom(line));
}

static char *find_comment(char *line) {
    char quote = '\0';
    for (; *line && (quote || (*line != '#' && *line != ';')); line++) {
        if (*line == quote)
            quote = '\0';
        else if (!quote && (*line == '"' || *line == '\''))
            quote = *line;
    }
    return line;
}

static void cut_comment(Reader *reader, char *line) {
    char *comment = find_comment(line);
    bool touches = *comment == ';' && comment > line && !isspace((unsigned char)comment[-1]);
    reader->joined = touches ? comment + 1 : NULL;
    *comment = '\0';
    if (touches)
        *find_comment(reader->joined) = '\0';
}

// The first ']' that only a comment follows, so that a name may hold brackets.
static char *closing_bracket(char *line) {
    char *bracket = strchr(line, ']');
    while (bracket && !strchr("#;", bracket[1 + strspn(bracket + 1, " \t")]))
        bracket = strchr(bracket + 1, ']');
    return bracket;
}

// Sections do not go through inih, which cuts long names and hides empty sections.
static bool visit_section(Reader *reader, char *line) {
    char *bracket = closing_bracket(line);
    if (!bracket)
        return FAIL(reader->error, "a section's line must end with ']'");
    *bracket = '\0';
    const char *name = trim(line + 1);
    if (!*name)
        return FAIL(reader->error, "the section has no name");
    if (!is_utf8(name))
        return FAIL(reader->error, "the section's name is not UTF-8; save the file as UTF-8");
    for (const char *letter = name; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            return FAIL(reader->error, "the section's name holds a tab or control character");
    return !reader->visitor->section ||
           reader->visitor->section(reader->visitor->context, name, reader->line, reader->error);
}

static bool prepare_setting(Reader *reader, char *line) {
    cut_comment(reader, line);
    if (strlen(line) > LONGEST_LINE)
        return FAIL(reader->error, "the line is over the limit of %d characters", LONGEST_LINE);
    if (!is_utf8(line))
        return FAIL(reader->error, "the line is not UTF-8; save the file as UTF-8");
    if (*line && !strpbrk(line, "=:"))
        return FAIL(reader->error, "expected 'key = value' or '[section]', not '%.60s'", line);
    return true;
}

// inih's source of lines: it sees each setting trimmed, and a blank for everything else.
static char *feed_line(char *buffer, int size, void *context) {
    Reader *reader = context;
    if (reader->failed || !*reader->rest)
        return NULL;
    char *line = take_line(reader);
    bool is_section = line[0] == '[';
    reader->failed = !(is_section ? visit_section(reader, line) : prepare_setting(reader, line));
    snprintf(buffer, (size_t)size, "%s", is_section ? "" : line);
    return reader->failed ? NULL : buffer;
}

static bool comment_is_clear(const Reader *reader, const char *name) {
    const IniVisitor *visitor = reader->visitor;
    if (!reader->joined || !visitor->is_value || !visitor->is_value(name, reader->joined))
        return true;
    return FAIL(reader->error,
                "';' starts a comment, so '%.60s' would be dropped; put commas between values, or "
                "a space before the ';'",
                trim(reader->joined));
}

static int visit_setting(void *context, const char *section, const char *name, const char *value) {
    (void)section;
    Reader *reader = context;
    const IniVisitor *visitor = reader->visitor;
    reader->failed =
        !visitor->setting(visitor->context, name, value, reader->line, reader->error) ||
        !comment_is_clear(reader, name);
    return !reader->failed;
}

bool ini_text_read(const char *name, const char *text, const IniVisitor *visitor, Error *error) {
    char *copy = new_text("%s", text);
    Reader reader = {.visitor = visitor, .error = error, .rest = copy};
    ini_max_line = LONGEST_LINE + 3; // inih keeps room for CR, LF and NUL
    ini_allow_inline_comments = false;
    error_set(error, "the line cannot be read"); // unless the reader knows better
    int refused = ini_parse_stream(feed_line, &reader, visit_setting, &reader);
    free(copy);
    return (!refused && !reader.failed) ||
           FAIL_IN(error, "%s:%d", name, reader.failed ? reader.line : refused);
}

bool ini_file_read(const char *path, const IniVisitor *visitor, Error *error) {
    char *text = text_file_read(path, LARGEST_FILE, error);
    bool ok = text && ini_text_read(path, text, visitor, error);
    free(text);
    return ok;
}
