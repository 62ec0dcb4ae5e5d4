// Reruns each finding's worst point with its cures.
#pragma once

#include "results/results.h"
#include "run/run.h"

bool prove_cures(Run *run, const Results *results, Error *error);
