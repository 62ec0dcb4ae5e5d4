// A set of names, each numbered in the order in which it was first seen. A zeroed one is empty.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char **at;
    int count;
    int *slots; // a hash table of numbers + 1
    size_t slot_count;
} Names;

uint32_t name_hash(const char *name);
int names_add(Names *names, const char *name);
void names_free(Names *names);
