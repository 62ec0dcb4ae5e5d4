// Tells whether the calling thread touches some memory, by the processor's watchpoints. They only
// count, so the program gets no signal, and each stops at its first touch.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WATCHPOINTS = 4 }; // as many as a thread has

typedef struct {
    int files[WATCHPOINTS];
    int count;           // 0 if none could be set
    const char *why_not; // then a clause
} Watch;

// Each watchpoint covers up to 8 bytes. They are spread from the first byte to the last.
Watch watch_open(uintptr_t address, size_t size);
// Gives whether it was touched.
bool watch_close(Watch *watch);
