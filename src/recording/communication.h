// Which kernels exchange data with other GPUs, and so wait for them.
#pragma once

#include "recording/recording.h"

bool names_communication(const char *kernel);
// By process: how many such kernels it runs. Free the list.
int *count_communication(const Recording *recording);
