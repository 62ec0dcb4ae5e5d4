#include "base/error.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/printable.h"
#include "base/text.h"

void error_set(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_into(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...) {
    Error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    format_into(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    APPEND(error->text, ": %s", cause.text);
}

// Messages quote their input. They keep their line ends, for the sake of a compiler's log.
void tell(const char *format, ...) {
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    format_into(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *rest = message, *lead = "streamlab: "; rest; lead = "")
        fprintf(stderr, "%s%s\n", lead, make_printable(strsep(&rest, "\n")));
}

ExitStatus give_up(const Error *error, ExitStatus status) {
    tell("%s", error->text);
    return status;
}
