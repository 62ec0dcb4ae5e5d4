// A trace with too many records is cut at one moment in all its files. Reading each until there is
// no more room would keep calls and lose their work.
#pragma once

#include <stdint.h>

// The moment on the host's clock before which the records in the folder are safely under `most`, or
// INT64_MAX if they all are.
int64_t moment_to_cut(const char *folder, long most);
