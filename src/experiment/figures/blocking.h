// The figures of kind = blocking: what a call does while a kernel is running.
#pragma once

#include "experiment/figures/figures.h"

enum {
    BLOCKING_IDLE,        // the call's time on an idle device
    BLOCKING_BEHIND_LONG, // and behind the longer kernel
    BLOCKING_LONG_LENGTH, // that kernel's length
    BLOCKING_BEHAVIOUR,   // a Behaviour
    BLOCKING_FIGURES,
};

typedef enum { BEHAVIOUR_AT_ONCE, BEHAVIOUR_SLOW, BEHAVIOUR_WAITS } Behaviour;
extern const char *const behaviour_names[];

#define AT_ONCE_US 30.0

// The call's time behind a kernel, and that kernel's length.
typedef struct {
    double call, length;
} Behind;

Behaviour behaviour_of(Behind shorter, Behind longer);
