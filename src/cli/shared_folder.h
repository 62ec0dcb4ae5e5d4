// One --out for all the ranks of a job, where trace runs within each. Each saves its recording
// under ranks/, and the last to end explains them all. They meet only in the folder, so they may be
// on any machines.
#pragma once

#include "cli/arguments.h"

// Makes this rank's own folder there. Fails if another run has used `out`.
bool shared_folder_join(const char *out, int rank, Path *own, Error *error);
// A rank may also have been given a folder to itself.
bool shared_folder_has_others(const char *out);
// Takes back what joining made.
void shared_folder_leave(const char *out, const Path *own);

typedef enum { OTHERS_GO_ON, JOB_EXPLAINED, JOB_NOT_EXPLAINED } JobEnd;
// A failure has been told.
JobEnd shared_folder_end(const Arguments *arguments, const Path *own);
