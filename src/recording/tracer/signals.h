// A traced program gets each signal once, as it would with no streamlab around it.
//
// A signal that is sent to streamlab alone must be passed on. One that is sent to the process group
// or the whole job has reached the program already, and nothing in it says which kind it is. So a
// witness waits in the same group, and only what did not reach it too is passed on.
#pragma once

#include <spawn.h>

#include "base/error.h"

// From here on, none of the signals that ask a job to stop or to save its work ends this process.
// `command` is the program's.
bool signals_take_over(char *const *command, Error *error);
// posix_spawnp(), for the program that then gets them.
int signals_spawn(pid_t *pid, char *const *command, const posix_spawn_file_actions_t *files,
                  char *const *environment);
void signals_forget_program(void);
// While they are held, they wait, here and in any helper that is started.
void signals_hold(bool held);

bool signals_have_come(void);
// Whether Ctrl-C came when there was no program to get it.
bool signals_missed_ctrl_c(void);
// A shell leaves its loop only if its command dies of Ctrl-C. An exit status will not do.
_Noreturn void die_of_ctrl_c(void);
