// Reads another tool's profile into a recording. Each format has a reader that only translates its
// records, and everything after that is as for a live trace.
#pragma once

#include "base/file.h"
#include "plan/device.h"
#include "recording/recording.h"

extern const char *const recorder_names[];

typedef struct {
    Recording recording;
    Recorder recorder;
    Device device; // of the busiest GPU; what the file does not give is 0
} Imported;

// The file's contents decide its format, whatever its name, and "-" is standard input. Free the
// recording after a failure too.
bool import_profile(const char *path, Imported *imported, Error *error);
// Adds the profiles in a folder or below it, or with none the folders of streamlab trace.
bool find_profiles(const char *folder, Names *inputs, Error *error);
