// Reruns each finding's worst point with its cures.
#pragma once

#include "cli/run/run.h"
#include "results/results.h"

bool rerun_cures(Run *run, const Results *results, Error *error);
