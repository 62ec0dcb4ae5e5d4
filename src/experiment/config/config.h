// A config file and the command line, merged into experiments that expand into points.
#pragma once

#include "experiment/config/experiment.h"
#include "experiment/config/section.h"

typedef struct {
    const char *path; // NULL with no file
    Section environment, global, command_line;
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
// Tells of what is allowed, but probably not meant.
void config_warn(const Config *config);
void config_free(Config *config);

// Puts the experiment's file, line and name before an error.
void experiment_locate(const Config *config, const Experiment *experiment, Error *error);

// "streams=4; steps=kernel sync": the defaults, with these keys. A mistake ends the program.
PRINTF_LIKE(1) Point point_with(const char *format, ...);

// shipped.c: the text of the config with this name, such as "fanout"; or NULL.
const char *shipped_config(const char *name);
