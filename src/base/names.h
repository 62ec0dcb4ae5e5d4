// A set of names, each numbered in the order in which it was first seen. A zeroed one is empty.
#pragma once

#include "base/ids.h"

typedef struct {
    char **at;
    int count;
    Ids ids;
} Names;

int names_add(Names *names, const char *name);
void names_free(Names *names);
