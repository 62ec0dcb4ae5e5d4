// Gathers the files that a traced program's processes left into one recording.
#pragma once

#include "recording/recording.h"

// Adds to a recording that has no records yet, and brings its zero back to the first call if that
// is earlier. Free it after a failure too.
bool recording_collect(Recording *recording, const char *folder, bool quotes_source, Error *error);
bool folder_holds_records(const char *folder);

// cut.c: the moment on the host's clock before which the processes' records are safely under
// `most`, or INT64_MAX if they all are. Each process is the name of its first file in the folder.
int64_t moment_to_cut(const char *folder, const Names *processes, long most);
