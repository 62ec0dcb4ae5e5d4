// The work kernels, as the host sees them.
#pragma once

#include "experiment/cuda/check.h"
#include "kernels.h"
#include "plan/layout.h"

// Gets a kernel ready to launch, and sets what `arguments` needs for it. It loads the kernel only
// when it must, for the sake of cold starts.
bool kernel_prepare(const Work *work, const Device *device, KernelArguments *arguments,
                    Error *error);

// Fills in the footprint and how many blocks fit an SM.
bool kernel_inspect(const Work *work, Alone *alone, Error *error);

bool dependent_launch_is_built(bool in_a_graph, Error *error);
// A `dependent` kernel may start before the one ahead of it has ended.
cudaError_t kernel_launch(const Work *work, int workers, bool dependent, KernelArguments *arguments,
                          cudaStream_t stream);

// For the helper kernels, which take two arguments.
cudaError_t launch_one_thread(const void *kernel, void *first, unsigned long long second,
                              cudaStream_t stream);
// The probe kernel with this many bytes of arguments, which writes its start time to `started`.
cudaError_t launch_probe(int64_t argument_bytes, void *started, cudaStream_t stream);
