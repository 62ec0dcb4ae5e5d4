#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

void error_set(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...) {
    Error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    APPEND(error->text, ": %s", cause.text);
}

void tell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("streamlab: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

ExitStatus give_up(const Error *error, ExitStatus status) {
    tell("%s", error->text);
    return status;
}
