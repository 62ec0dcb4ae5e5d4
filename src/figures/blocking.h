// What a call does when a kernel is running.
#pragma once

typedef enum { BEHAVIOUR_AT_ONCE, BEHAVIOUR_SLOW, BEHAVIOUR_WAITS } Behaviour;
extern const char *const behaviour_names[];

#define AT_ONCE_US 30.0

// The call's time behind a kernel, and that kernel's length.
typedef struct {
    double call, length;
} Behind;

Behaviour behaviour_of(Behind shorter, Behind longer);
