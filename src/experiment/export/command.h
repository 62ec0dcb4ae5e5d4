// Which points can be exported, and the command line that names one with no config.
#pragma once

#include "experiment/config/keys.h"

// Fails with the reason.
bool can_be_exported(const Point *point, Error *error);

// The fewest key=value words that give this point's work, quoted for a shell. Those that the
// environment can set are included if it does, or if they are in `stressed`. Free the text.
char *keys_that_give(const Point *point, KeySet stressed);

// The command that exports `point` after a cure's change of keys, if one is given; or NULL if there
// is none. The change may come from a stranger's folder, so it is parsed and never copied. Free the
// text.
char *export_command(const Point *point, const char *change);
