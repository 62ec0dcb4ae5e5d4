// Which kernels exchange data with other GPUs, and so wait for them.
#pragma once

#include "recording/recording.h"

bool names_communication(const char *kernel);
// The processes that run such kernels, each as a key.
Ids communicating_processes(const Recording *recording);
