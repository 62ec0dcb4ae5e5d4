// Reads a Chrome trace as a stream, and hands over one flat object at a time: an event with its
// args, one of deviceProperties, or distributedInfo. So memory does not grow with the file.
#pragma once

#include "recording/import/input.h"

enum { MOST_MEMBERS = 64 };

typedef enum { IN_EVENTS, IN_DEVICES, IN_JOB } JsonList;

// By the place of the member's name among the wanted: its text, or "" if it is absent. The items of
// a list have a space after each.
typedef const char *JsonMembers[MOST_MEMBERS];
typedef bool JsonTaker(void *context, JsonList list, const JsonMembers members, Error *error);

typedef struct {
    int values;  // that are not valid JSON, and were read as far as they could be
    int objects; // that made no sense, and are lost
} JsonFlaws;

bool json_events_read(Input *input, const char *const *wanted, JsonTaker *take, void *context,
                      JsonFlaws *flaws, Error *error);
