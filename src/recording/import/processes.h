// Which process each event of a Chrome trace belongs to. PyTorch writes a file for each, but tools
// merge them. A device's event names no process, so it goes with the rank in its args, or else with
// the host's event before it.
#pragma once

#include "recording/rank.h"
#include "recording/recording.h"

typedef struct {
    int64_t pid;   // once it has called CUDA, or else 0
    int64_t first; // the time of its earliest event
    int rank;      // or NONE
} FileProcess;

typedef struct {
    Ids keys;
    FileProcess *at;
    int count;
    uint16_t current;
    int changes;   // from one to another, where no rank was given
    RankInJob own; // what the file says of itself; its rank may be NONE
} Processes;

Processes no_processes(void);
void processes_free(Processes *processes);

// `pid` is NULL for a device's event, and `rank` may be empty.
void come_to_event(Processes *processes, const char *pid, const char *rank);
// These two are for the current event. The first gives its process.
uint16_t process_seen_at(Processes *processes, int64_t time);
void process_calls_cuda(Processes *processes, int64_t pid);

// Gives the recording its processes, their ranks and its zero.
bool settle_processes(const Processes *processes, Recording *recording, Error *error);
