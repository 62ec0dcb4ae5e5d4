// The command line, after the command's name.
#pragma once

#include "experiment/config/config.h"
#include "recording/period.h"
#include "report/report.h"

typedef enum {
    FLAG_ONLY = 1 << 0,
    FLAG_DEVICE = 1 << 1,
    FLAG_OUT = 1 << 2,
    FLAG_NO_RERUN = 1 << 3,
    FLAG_NO_GRAPHS = 1 << 4,
    FLAG_POINT = 1 << 5,
    FLAG_PLAN = 1 << 6,
    FLAG_HELP = 1 << 7,
    FLAG_PROFILE = 1 << 8,
    FLAG_FORMAT = 1 << 9,
    FLAG_THRESHOLD = 1 << 10,
    FLAG_RANGE = 1 << 11,
    FLAG_FROM = 1 << 12,
    FLAG_TO = 1 << 13,
    FLAG_WHOLE = 1 << 14,
    FLAG_PROVE = 1 << 15,
    FLAG_WHAT_IF = 1 << 16,
    FLAG_DELAY = 1 << 17,
    FLAG_DURATION = 1 << 18,
    FLAG_AWAIT_PROFILER = 1 << 19,
    FLAG_HOST_CODE = 1 << 20,
    FLAG_FULL = 1 << 21,
} Flag;

#define PERIOD_FLAGS (FLAG_DELAY | FLAG_DURATION | FLAG_AWAIT_PROFILER)
#define WINDOW_FLAGS (FLAG_RANGE | FLAG_FROM | FLAG_TO | FLAG_WHOLE)

typedef struct {
    char **whole; // as typed, ending with NULL
    char **words; // what is not a flag, also ending with NULL
    int word_count;
    unsigned flags; // those given
    const char *only;
    const char *out;
    const char *profile;
    int device;
    int point;
    Format format;
    double threshold; // a fraction
    WindowChoice window;
    Period period;
    WhatIfs *what_ifs;
    bool is_of_a_live_job; // it has just run, so a bad --what-if or window only gets a warning
} Arguments;

// argv[1] is the command. Free the arguments after a failure too.
bool arguments_parse(int argc, char **argv, unsigned allowed, Arguments *arguments, Error *error);
void arguments_free(Arguments *arguments);

ReportOptions arguments_report_options(const Arguments *arguments);
const char *arguments_profile(const Arguments *arguments);

// Reads the words as [CONFIG] [key=value ...]. Free the config after a failure too.
bool arguments_load_config(const Arguments *arguments, Config *config, Error *error);
