// A config file and the command line, merged into experiments that expand into points.
#pragma once

#include "config/values.h"

// Keys as one source gives them: the defaults, a section, or the command line.
typedef struct {
    char name[NAME_SIZE];
    int line;
    Values values[KEY_COUNT]; // none where the source is silent
    int lines[KEY_COUNT];
} Section;

typedef struct {
    const char *name;
    int line; // 0 when it comes from no file
    const Values *values[KEY_COUNT];
    int point_count;
} Experiment;

typedef struct {
    const char *path; // NULL with no file
    Section defaults, global, command_line;
    Section *sections;
    int section_count;
    Experiment *experiments;
    int experiment_count;
    int point_count;
} Config;

typedef struct {
    const char *path;
    const char *only; // one section's name, or NULL for all
    char *const *overrides;
    int override_count;
} ConfigSource;

// The config points into itself, so it must stay where it is. Free it after a failure too.
bool config_load(Config *config, const ConfigSource *source, Error *error);
void config_free(Config *config);

Point experiment_point(const Experiment *experiment, int index);
KeySet experiment_swept_keys(const Experiment *experiment);

// Puts the experiment's file, line and name before an error.
void experiment_locate(const Config *config, const Experiment *experiment, Error *error);

// "streams=4; steps=kernel sync": the defaults, with these keys. A mistake ends the program.
PRINTF_LIKE(1) Point point_with(const char *format, ...);
