// A whole recording as a file in a results folder. Each record is stored as its differences from
// the last of its kind, which takes about eight bytes.
//
// The file starts with the line "streamlab recording 3". In version 2 only some calls have stacks,
// and version 1 also has no samples, evidence or ranks. All the rest is unsigned LEB128 numbers,
// and texts that are each a length and its bytes: the program's start in nanoseconds, the number of
// processes, a note, the number of names, the names, the number of records, and the records.
//
// A record is its kind, a mask of the fields that differ, and each such difference, zigzag-coded.
// From the mask's lowest bit, the fields are start, duration, correlation, owner, name, id, amount,
// shared, block, registers, process, device and variety.
#pragma once

#include "base/file.h"
#include "recording/recording.h"

#define RECORDING_FILE "recording.bin"

// A line of source may hold a secret, such as a token that is passed to a login.
typedef enum { WITHOUT_SOURCE, WITH_SOURCE } Quoting;

bool recording_save(const Recording *recording, Path path, Quoting quoting, Error *error);
// The file may be a stranger's. Free the recording after a failure too.
bool recording_load(Recording *recording, Path path, Error *error);
