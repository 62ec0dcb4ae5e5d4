// One line of progress on stderr, when that is a terminal.
#include "cli/run/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void progress_clear(void) {
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void progress_show(const char *format, ...) {
    if (!isatty(STDERR_FILENO))
        return;
    progress_clear();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}
