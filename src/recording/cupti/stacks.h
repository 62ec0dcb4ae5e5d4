// Gives every call its stack: Python's where the thread has frames, and otherwise the native one. A
// stack is written to the records when it is first seen, and recognised from then on. Its names and
// lines are worked out after the program has ended.
#pragma once

#include "recording/board.h"

// The board may be NULL.
void stacks_start(Board *board);
// Has the calling thread sampled from now on.
void stacks_note_issuer(void);
// The number of the calling thread's innermost RECORD_FRAME, or 0. A stack that `is_new` took far
// longer than one that was recognised.
uint32_t stacks_take(bool *is_new);
