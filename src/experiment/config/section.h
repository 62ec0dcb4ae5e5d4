// Keys as one source gives them: the defaults, a section of a file, or the command line.
#pragma once

#include "experiment/config/values.h"

typedef struct {
    char name[NAME_SIZE];
    int line;
    Values values[KEY_COUNT]; // none where the source is silent
    int lines[KEY_COUNT];
} Section;

// `line` is 0 outside a file.
bool section_set(Section *section, const char *name, const char *text, int line, Error *error);
// "key=value".
bool section_assign(Section *section, const char *assignment, Error *error);
// "key=value; key=value", as the program itself writes them: a mistake ends it.
void section_assign_all(Section *section, const char *assignments);
void section_free(Section *section);

// Every key's default for this kind, leaving the environment aside. The section lasts.
const Section *default_section(KindId kind);
Point default_point(KindId kind);
