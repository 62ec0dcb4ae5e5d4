// A run: a config's points, through an executor, into a results folder.
#pragma once

#include "experiment/config/config.h"
#include "experiment/executor/executor.h"
#include "model/profile.h"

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
