// What run and predict share: a config goes through an executor, into a folder and a report.
#pragma once

#include "cli/arguments.h"
#include "experiment/executor/executor.h"
#include "model/profile.h"

// Everything that can be refused before any work. Free the config after a failure too.
bool load_runnable(const Arguments *arguments, Config *config, Error *error);

// Closes the executor, so that the GPU is free while the graphs are drawn. With a profile `beside`,
// each point gets its prediction too.
ExitStatus execute(const Arguments *arguments, const Config *config, Executor *executor,
                   const Profile *beside);
