// What a report says of the samples that met a busy core.
#pragma once

#include "results/results.h"

// Prose, which is empty where the host was quiet. Free it.
char *busy_host_note(const Results *results);
