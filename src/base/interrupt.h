// Ctrl-C, a polite kill and a closed terminal, turned into a flag, so that a run can end in good
// order. Under nohup a closed terminal still does nothing.
#pragma once

#include <stdbool.h>

void catch_interrupts(void);
bool interrupted(void);

// Between these two an interrupt is held back, so that files can be removed first. Threads may
// overlap them, and it takes effect at the last release. A second interrupt is not held.
void hold_interrupts(void);
void release_interrupts(void);
bool interrupt_is_held(void);

// The signal does nothing here. Unlike ignoring it, this does not pass to other programs.
void survive_signal(int number);
