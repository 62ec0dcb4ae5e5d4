// meta.json: the format's version, and where and how the results were made.
#pragma once

#include "experiment/config/config.h"
#include "experiment/executor/executor.h"
#include "recording/costs.h"
#include "recording/import/import.h"

enum { RESULTS_FORMAT = 1 };

typedef struct {
    Source source;
    Device device;
    int points;                    // planned
    char predicted_for[NAME_SIZE]; // the device of the predictions beside measured points
    char profile[256];             // the model's, as the user named it
    TraceCosts trace_costs;        // for a traced program
    Recorder recorder;             // likewise
    char program[NAME_SIZE];       // likewise its name, or the profile's, with no folder
    int exit_status;               // likewise, as a shell would give it
    Error assumed;                 // what another tool's profile did not say; a list of clauses

    // meta_write() finds these out for itself.
    char version[32];
    char started[32];
    char host[NAME_SIZE];
    char command[1024];
    char environment[1024]; // CUDA's variables that affect timing
} Meta;

// `command` ends with NULL. A recording keeps none, and takes NULL.
bool meta_write(const char *folder, const Meta *meta, const Config *config, char *const *command,
                Error *error);
bool meta_read(const char *folder, Meta *meta, Error *error);
// For the same recording, explained again by this version, with the program, profile and points of
// `meta`.
bool meta_copy(const char *from, const char *to, const Meta *meta, Error *error);
