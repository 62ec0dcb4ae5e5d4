// What the parent and its GPU child say to each other. Both are the same program, so structs travel
// as they are. Each request stands alone, which lets a new child take over from a dead one.
#pragma once

#include "experiment/config/kinds.h"
#include "experiment/executor/executor.h"
#include "experiment/measure/outputs.h"
#include "plan/layout.h"
#include "recording/costs.h"

#define CHILD_COMMAND "--gpu-child"
enum { CHILD_SOCKET = 3, ROUND_MOST_SAMPLES = 9 };

typedef enum {
    ASK_DRIVER,       // start the driver, and make no context yet
    ASK_DEVICE,       // make one, and describe the device
    ASK_ALONE,        // calibrate the point's kernels, and time each step alone
    ASK_ROUND,        // a few samples, and the timeline of the middle one
    ASK_EVENTS,       // a few samples, with what timing events report as their wall times
    ASK_TRACING_COST, // what tracing adds to each kind of call
} Question;

typedef struct {
    Question question;
    int device;
    Point point;
    AloneTimes alone_times;
    bool is_checked;   // an earlier round has checked all of the point's output
    bool minds_core;   // so the round should start on a quiet one
    double busy_limit; // by which to tell one
    int program_count; // so many of the user's kernels follow it, which the child does not have yet
} Request;

// Whether each of its rounds must be the first thing that a process does.
static inline bool point_is_cold(const Point *point) {
    return point->start == START_COLD || kinds[point->kind].fresh_process;
}

static inline bool request_is_cold(const Request *request) {
    bool sampling = request->question == ASK_ROUND || request->question == ASK_EVENTS;
    return sampling && point_is_cold(&request->point);
}

typedef struct {
    Reading readings[ROUND_MOST_SAMPLES];
    int count;
    int process; // which of its point's took it, from 0; the parent fills this in
    double clock_error;
    double clock_change;
    double build;
    Outputs outputs;
    OwnFigures own;
} Round;

static inline Round empty_round(void) {
    return (Round){.clock_error = NAN, .clock_change = NAN, .build = NAN, .own = no_own_figures()};
}

// For a sample with no timeline.
static inline void round_add_wall(Round *round, double us) {
    round->readings[round->count++] =
        (Reading){us, .submit = NAN, .span = NAN, .peak = NONE, .latency = NAN, .probe = NAN};
}

// The timeline's spans follow it.
typedef struct {
    Status status;
    Error error;
    Device device;
    AloneTimes alone_times;
    Round round;
    TraceCosts trace_costs;
    int span_count;
} Reply;

// Both fail when the other side has gone; receiving also at the deadline, or on an interrupt.
bool send_bytes(int socket, const void *bytes, size_t size);
bool receive_bytes(int socket, void *bytes, size_t size, int64_t deadline_ns);

// With the programs from this number on. The parent compiles them, so that no child has to.
bool send_request(int socket, Request request, int first_program);

// The child's whole life.
ExitStatus serve_parent(void);

// Answers one request on the GPU. src/experiment/cuda has it; a build without CUDA takes no_cuda.c.
void backend_answer(const Request *request, Reply *reply, Timeline *timeline);
