// Ctrl-C, a polite kill and a closed terminal, turned into a flag, so that a run can end in good
// order. Under nohup a closed terminal still does nothing.
#pragma once

#include <stdbool.h>

void catch_interrupts(void);
bool interrupted(void);

// The same signals go to `handler` instead.
void handle_interrupts(void (*handler)(int number));
// While they are held, they wait, here and in any process that is started.
void hold_interrupts(bool held);

// The signal does nothing here. Unlike ignoring it, this does not pass to other programs.
void survive_signal(int number);
