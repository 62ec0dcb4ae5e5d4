// What a live trace saw of an operation's data. It looks at only some of the operations from each
// line, so opposite bits can both be set, and neither is proof.
#pragma once

typedef enum {
    // A download: whether the host read it before it next issued work.
    SEEN_READ = 1 << 0,
    SEEN_UNREAD = 1 << 1,
    // An upload: whether the host wrote its buffer before it next waited for a kernel,
    SEEN_REWRITTEN = 1 << 2,
    SEEN_LEFT_ALONE = 1 << 3,
    // and how its bytes compare with the last copy to or from the same device memory.
    SEEN_NEW_BYTES = 1 << 4,
    SEEN_SAME_BYTES = 1 << 5,
    SEEN_JUST_DOWNLOADED = 1 << 6,
    // A launch, against the same one a pass earlier.
    SEEN_SAME_LAUNCH = 1 << 7,
    SEEN_NEW_SHAPE = 1 << 8,
    SEEN_NEW_NUMBERS = 1 << 9,
    SEEN_NEW_POINTERS = 1 << 10,
    SEEN_NEW_STRUCTS = 1 << 11,
    SEEN_COUNTING = 1 << 12, // its numbers change, but by the same step as the pass before
    // A download after which the next work changes from pass to pass, as if by its value.
    SEEN_STEERING = 1 << 13,
    SEEN_HOST_MEMORY = 1 << 14, // a launch that is given some, so the host may share it unseen
    SEEN_CHOOSING =
        1 << 15, // a download that steers the launches themselves, and not only their data
    // Many downloads in a row that each went where none had before, as those that are kept do,
    SEEN_NEW_MEMORY = 1 << 16,
    SEEN_OLD_MEMORY = 1 << 17, // and a later one that went to memory in use before
    SEEN_ANYTHING = (1 << 18) - 1,
} Seen;

// By bit.
extern const char *const seen_names[];
