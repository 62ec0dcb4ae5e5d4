// A round: a warm-up, then a few samples of one plan.
#pragma once

#include "experiment/cuda/resources.h"
#include "experiment/measure/protocol.h"

// `timeline` gets the middle sample's.
bool take_round(Resources *resources, const Device *device, Round *round, Timeline *timeline,
                Error *error);

// Gives only round->event.
bool take_event_round(Resources *resources, Round *round, Error *error);
