#include "figures/blocking.h"

#include <stddef.h>

const char *const behaviour_names[] = {"at-once", "slow", "waits", NULL};

// A call that waits grows with the kernel. One that is only slow does not.
Behaviour behaviour_of(Behind shorter, Behind longer) {
    if (longer.call - shorter.call > (longer.length - shorter.length) / 2)
        return BEHAVIOUR_WAITS;
    return shorter.call > AT_ONCE_US ? BEHAVIOUR_SLOW : BEHAVIOUR_AT_ONCE;
}
