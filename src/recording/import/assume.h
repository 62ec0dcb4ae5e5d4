// What a profile does not say of its machine, and a replay needs.
#pragma once

#include "model/profile.h"
#include "recording/costs.h"
#include "recording/import/import.h"

// Completes the device and gives the costs. `said` gets a sentence on all that was assumed. A
// profile that the user has chosen stands for the link too.
TraceCosts assume_the_rest(Imported *imported, const Profile *profile, bool is_chosen, Error *said);
