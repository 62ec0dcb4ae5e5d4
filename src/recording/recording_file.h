// A whole recording as a file in a results folder. Each record is stored as its differences from
// the last of its kind, which takes about eight bytes. docs/results.md gives the layout.
#pragma once

#include "base/file.h"
#include "recording/recording.h"

#define RECORDING_FILE "recording.bin"

bool recording_save(const Recording *recording, Path path, Error *error);
// The file may be a stranger's. Free the recording after a failure too.
bool recording_load(Recording *recording, Path path, Error *error);
