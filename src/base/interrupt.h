// Ctrl-C, a polite kill and a closed terminal, turned into a flag, so that a run can end in good
// order. Under nohup a closed terminal still does nothing.
#pragma once

#include <stdbool.h>

void catch_interrupts(void);
bool interrupted(void);

// The signal does nothing here. Unlike ignoring it, this does not pass to other programs.
void survive_signal(int number);
