// What explain is given: profiles, folders of them, and the folders that trace writes.
#pragma once

#include "model/profile.h"
#include "results/meta.h"

// A profile or a trace's folder, as far as explaining needs it.
typedef struct {
    Path folder; // whose meta.json is to be copied, or empty
    Meta meta;
    Recording recording;
} Traced;

// Several are the ranks of one job. `is_chosen` says that the user named the device's profile. Free
// the recording after a failure too.
bool load_inputs(char *const *inputs, int count, const Profile *profile, bool is_chosen,
                 Traced *traced, Error *error);
// Whether it is a folder whose results can be read as they are.
bool holds_results(const char *path);
