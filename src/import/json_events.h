// Reads a Chrome trace as a stream, and hands over one flat object at a time: an event with its
// args, or one of deviceProperties. So memory does not grow with the file.
#pragma once

#include "import/reader.h"

enum { MOST_MEMBERS = 64 };

typedef enum { IN_EVENTS, IN_DEVICES } JsonList;

// By the place of the member's name among the wanted: its text, or "" if it is absent. The items of
// a list have a space after each.
typedef const char *JsonMembers[MOST_MEMBERS];
typedef bool JsonTaker(void *context, JsonList list, const JsonMembers members, Error *error);

bool json_events_read(Input *input, const char *const *wanted, JsonTaker *take, void *context,
                      Error *error);
