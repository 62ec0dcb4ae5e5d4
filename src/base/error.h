// How a failure travels: a function returns false and leaves one sentence for the user.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum { EXIT_DONE, EXIT_FAILED, EXIT_BAD_INPUT, EXIT_NO_GPU } ExitStatus;

typedef struct {
    char text[1024];
} Error;

PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);
PRINTF_LIKE(2) void error_prefix(Error *error, const char *format, ...);

// `return FAIL(error, ...)` states the cause; `return FAIL_IN(error, ...)` adds where it happened.
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_IN(...) (error_prefix(__VA_ARGS__), false)

// One line on stderr, after the program's name.
PRINTF_LIKE(1) void tell(const char *format, ...);

// Tells the error and hands `status` back, for a command to return.
ExitStatus give_up(const Error *error, ExitStatus status);
