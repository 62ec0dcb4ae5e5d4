// The recordings of a job's ranks become one.
#pragma once

#include "recording/recording.h"

// Fails if so many records are over the limit.
bool job_has_room_for(long records, Error *error);
// This frees the part. `name` is its file's, which may give its rank. The first part may be added
// to a zeroed recording.
bool recording_append(Recording *job, Recording *part, const char *name, Error *error);
// Fails unless at least two of its processes run collectives. The names are of two of its parts.
bool recording_is_one_job(const Recording *job, const char *one, const char *another, Error *error);

// TensorBoard's handler names its files WORKER.TIME.pt.trace.json. Gives the length of WORKER, or 0
// for another name.
int tensorboard_stem(const char *name);
// A worker is called HOST_PID unless the program names it, and no page is to name the host.
bool names_a_host(const char *name);
