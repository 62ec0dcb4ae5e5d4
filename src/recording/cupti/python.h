// Reads the calling thread's Python frames without the GIL. They stand still while the thread is in
// a call, and nothing here changes them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

void python_start(void);
// NULL if this thread runs no Python, or runs one whose frames cannot be read.
void *python_thread(void);
// As Python's faulthandler writes it, innermost first. One thread at a time may call this.
bool python_traceback(void *thread, char *text, size_t size);
