// nvcc, for a file with host code or with headers that need a host compiler.
#pragma once

#include "experiment/own/source.h"

// `error` comes in with what NVRTC said, which is kept if nvcc cannot be started.
bool nvcc_compile(const SourceFile *source, Target target, Compiled *output, Error *error);
