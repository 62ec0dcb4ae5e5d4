// One line of progress on stderr, when that is a terminal.
#pragma once

#include "base/error.h"

PRINTF_LIKE(1) void progress_show(const char *format, ...);
void progress_clear(void);
