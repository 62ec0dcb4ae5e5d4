// A core can stay busy for seconds while others are quiet. kernels/core_probe.h tells which is
// which.
#pragma once

// If the probe reads above `limit` here, this moves the thread to a core where it does not, or
// leaves it where it was. With no limit known yet, INFINITY, any clearly quieter core will do. The
// thread is not pinned.
void move_to_quiet_core(double limit);
