#include "plan/seen.h"

#include <stddef.h>

const char *const seen_names[] = {"read",      "unread",      "rewritten",       "left-alone",
                                  "new-bytes", "same-bytes",  "just-downloaded", "same-launch",
                                  "new-shape", "new-numbers", "new-pointers",    "new-structs",
                                  "counting",  "steering",    "host-memory",     "choosing",
                                  NULL};
