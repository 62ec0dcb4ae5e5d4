// A file that a traced process and the streamlab that started it both have in memory. The process
// says there which of its threads issue work, and streamlab samples those from outside.
#pragma once

#include <stdatomic.h>

#include "recording/python/python.h"

#define BOARD_SUFFIX ".board" // after the name of the process's records

// With the last two, a process's records are whole: it has outlasted its period, or has exited.
typedef enum { NOT_YET_RECORDING, RECORDING, RAN_ON, LEFT } Progress;

// A thread that is to be sampled.
typedef struct {
    _Atomic int32_t thread;   // as Linux numbers it; written last
    uint32_t owner;           // as the records do
    _Atomic uintptr_t python; // its PyThreadState, or 0
} Seat;

enum { SEATS = 128 };

typedef struct {
    int32_t process;
    _Atomic uintptr_t address; // the board's own, in that process
    PythonFacts python;
    _Atomic Progress progress;
    _Atomic uint32_t seats_taken; // the seats are used round and round
    Seat seats[SEATS];
} Board;
