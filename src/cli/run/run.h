// A run: a config's points, through an executor, into a results folder.
#pragma once

#include "base/error.h"
#include "experiment/config/config.h"
#include "experiment/executor/executor.h"
#include "model/profile.h"
#include "results/results.h"

// A batch shares its processes, each of which takes a while to start. It also finishes together, so
// these bound what a kill can lose.
enum { BATCH_POINTS = 128 };
#define BATCH_ROUND_US 2e6

typedef struct {
    const Config *config;
    Executor *executor;
    const Profile *beside; // to predict each point with too, or NULL
    const char *folder;
    bool rerun; // prove the cures
    int finished;
} Run;

// Fails when some experiment has no point that can work.
bool config_is_runnable(const Config *config, Error *error);

// A failed point is no failure here: it is saved as one.
bool run_config(Run *run, Error *error);

// estimate.c
// "about 3 min (predicted)", for a sweep that is long enough to mention; or else empty.
Label long_sweep_time(const Config *config, Source source);

// progress.c
PRINTF_LIKE(1) void progress_show(const char *format, ...);
void progress_clear(void);

// rerun.c
bool rerun_cures(Run *run, const Results *results, Error *error);
