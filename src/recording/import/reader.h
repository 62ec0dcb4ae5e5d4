// What the readers share. Only src/recording/import includes this.
#pragma once

#include "plan/plan.h"
#include "recording/import/import.h"
#include "recording/import/input.h"

// A profile's clock may start at 0 or before it, and a record's does not.
#define CLOCK_OFFSET (INT64_C(1) << 50)

// Adds a record whose times are on the profile's own clock. Fails past the limit on records, or for
// times that make no sense.
bool add_timed(Recording *recording, Record record, Error *error);
bool add_untimed(Recording *recording, Record record, Error *error);

uint32_t call_named(Recording *recording, const char *name);

// Each starts from the input's current piece. `devices` has MOST_GPUS of them.
bool read_kineto(Input *input, Recording *recording, Device *devices, Error *error);
bool read_nsys(Input *input, Recording *recording, Device *devices, Error *error);
