// Independent pieces of work, on all the cores that the process may use.
#pragma once

// Calls `run` once for each index, in any order and on any thread, and returns when all have.
void in_parallel(int count, void (*run)(void *context, int index), void *context);
