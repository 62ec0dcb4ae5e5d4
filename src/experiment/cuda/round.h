// A round: a warm-up, then a few samples of one plan.
#pragma once

#include "base/error.h"
#include "experiment/config/point.h"
#include "experiment/cuda/resources.h"
#include "experiment/measure/protocol.h"
#include "plan/device.h"
#include "plan/layout.h"
#include "recording/costs.h"

// `timeline` gets the middle sample's.
bool take_round(Resources *resources, const Device *device, Round *round, Timeline *timeline,
                Error *error);

// Each sample's wall time is what timing events around the work report.
bool take_event_round(Resources *resources, Round *round, Error *error);

// alone.c
bool measure_alone(const Point *point, const Device *device, AloneTimes *alone_times, Error *error);

// blocking.c
bool blocking_round(const Point *point, Round *round, Error *error);

// latency.c: must hold the process's first launch.
bool latency_round(const Point *point, Round *round, Error *error);

// loop.c
bool loop_round(const Point *point, const Device *device, Round *round, Error *error);

// trace_costs.c: tracing stays on for the rest of the process.
bool measure_trace_costs(TraceCosts *costs, Error *error);
