// A whole recording as a file in a results folder. Each record is stored as its differences from
// the last of its kind, which takes about eight bytes. docs/results.md gives the layout.
#pragma once

#include "base/file.h"
#include "recording/recording.h"

#define RECORDING_FILE "recording.bin"

// A line of source may hold a secret, such as a token that is passed to a login.
typedef enum { WITHOUT_SOURCE, WITH_SOURCE } Quoting;

bool recording_save(const Recording *recording, Path path, Quoting quoting, Error *error);
// The file may be a stranger's. Free the recording after a failure too.
bool recording_load(Recording *recording, Path path, Error *error);
