// Ctrl-C and a polite kill, turned into a flag, so that a run can end in good order.
#pragma once

#include <stdbool.h>

void catch_interrupts(void);
bool interrupted(void);
