// A round: a warm-up, then a few samples of one plan.
#pragma once

#include "cuda/rig.h"
#include "gpu/protocol.h"

// `timeline` gets the middle sample's.
bool take_round(Rig *rig, const Device *device, Round *round, Timeline *timeline, Error *error);

// Gives only round->event.
bool take_event_round(Rig *rig, Round *round, Error *error);
