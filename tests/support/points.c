#include "support/points.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

Point point_with(const char *format, ...) {
    char text[2 * STEPS_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *settings[KEY_COUNT];
    ConfigSource source = {.overrides = settings};
    for (char *rest = text; rest && source.override_count < KEY_COUNT;)
        settings[source.override_count++] = strsep(&rest, ";");
    Config config;
    Error error;
    if (!config_load(&config, &source, &error))
        exit(give_up(&error, EXIT_BAD_INPUT));
    Point point = experiment_point(&config.experiments[0], 0);
    config_free(&config);
    return point;
}
