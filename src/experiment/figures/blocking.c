#include "experiment/figures/blocking.h"

#include "base/alloc.h"

const char *const behaviour_names[] = {"at-once", "slow", "waits", NULL};
ONE_ROW_EACH(behaviour_names, BEHAVIOUR_WAITS + 1);

const OwnColumn blocking_columns[] = {
    [BLOCKING_IDLE] = {.name = "idle_us"},
    [BLOCKING_BEHIND_LONG] = {.name = "behind_long_us"},
    [BLOCKING_LONG_LENGTH] = {.name = "long_length_us"},
    [BLOCKING_BEHAVIOUR] = {"behaviour", behaviour_names},
    {0},
};
ONE_ROW_EACH(blocking_columns, BLOCKING_FIGURES);
_Static_assert((int)BLOCKING_FIGURES <= MOST_OWN_FIGURES, "too many figures");

// A call that waits grows with the kernel. One that is only slow does not.
Behaviour behaviour_of(Behind shorter, Behind longer) {
    if (longer.call - shorter.call > (longer.length - shorter.length) / 2)
        return BEHAVIOUR_WAITS;
    return shorter.call > AT_ONCE_US ? BEHAVIOUR_SLOW : BEHAVIOUR_AT_ONCE;
}
