#include "experiment/config/defines.h"

#include <ctype.h>
#include <string.h>

#include "base/memo.h"
#include "base/text.h"
#include "experiment/config/types.h"

#define SPACES " \t"

static int name_length(const char *text) {
    int length = 0;
    while (text[length] == '_' ||
           (length > 0 ? isalnum((unsigned char)text[length]) : isalpha((unsigned char)*text)))
        length++;
    return length;
}

// A value ends at a space, unless that is within brackets or a type such as "unsigned int".
static int value_length(const char *text) {
    const Type *type = type_at(text);
    int length = type ? (int)strlen(type->name) : 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(SPACES, text[length])); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

// Moves past one macro. With no value it is 1, as with the compiler's -D.
static bool write_define(FILE *out, const char **text, Error *error) {
    const char *name = *text + (starts_with(*text, "-D") ? strlen("-D") : 0);
    int length = name_length(name);
    const char *after = name + length + strspn(name + length, SPACES);
    if (length == 0 || (*after != '=' && *after && after == name + length))
        return FAIL(
            error,
            "expected NAME=VALUE, not '%.60s'. A sweep repeats the name, as in TILE=16, TILE=32. A "
            "value with a space needs parentheses, unless it is a type, as in T=unsigned int",
            *text);
    const char *value =
        *after == '=' ? after + 1 + (after > name + length ? strspn(after + 1, SPACES) : 0) : "1";
    int size = value_length(value);
    fprintf(out, "#define %.*s %.*s\n", length, name, size, value);
    *text = *after == '=' ? value + size : after;
    return true;
}

char *define_lines(const char *text, Error *error) {
    Memo lines;
    memo_open(&lines);
    bool ok = !(strpbrk(text, "\\\r\n") || strstr(text, "/*")) ||
              FAIL(error, "a macro cannot hold a backslash, a comment or a line end");
    while (ok && *(text += strspn(text, SPACES)))
        ok = write_define(lines.out, &text, error);
    memo_close(&lines);
    if (!ok)
        free(lines.text);
    return ok ? lines.text : NULL;
}
