#include "recording/python/blocks.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define OPENER "record_function("

static char *name_in(const char *statement) {
    const char *call = memmem(statement, strcspn(statement, "\n#"), OPENER, strlen(OPENER));
    const char *quote = call ? call + strlen(OPENER) : "";
    if (*quote != '"' && *quote != '\'')
        return NULL;
    int length = (int)strcspn(quote + 1, *quote == '"' ? "\"\n" : "'\n");
    return length > 0 && quote[1 + length] == *quote ? new_text("%.*s", length, quote + 1) : NULL;
}

char *range_around(const char *source, const char *line) {
    for (size_t indent = strspn(line, " \t"); indent > 0 && line > source;) {
        const char *end = memrchr(source, '\n', (size_t)(line - 1 - source));
        line = end ? end + 1 : source;
        const char *statement = line + strspn(line, " \t");
        if (strchr("#\r\n)", *statement) || (size_t)(statement - line) >= indent)
            continue;
        if (starts_with(statement, "def ") || starts_with(statement, "async def "))
            break;
        indent = (size_t)(statement - line);
        char *name = starts_with(statement, "with ") ? name_in(statement) : NULL;
        if (name)
            return name;
    }
    return NULL;
}
