// The extra host threads of launch = threads. They start before any timing, and spin until needed.
#pragma once

#include "experiment/cuda/resources.h"

typedef bool IssueOps(Resources *resources, int thread, int first, int end, Error *error);

// Sets resources->threads. Stop it after a failure too.
bool host_threads_start(Resources *resources, IssueOps *issue, Error *error);
void host_threads_stop(HostThreads *threads);

// Lets each thread issue its operations once, and waits until they all have.
void host_threads_go(HostThreads *threads);
void host_threads_gather(HostThreads *threads);

// Whether every call that the threads have made succeeded.
bool host_threads_succeeded(const HostThreads *threads, Error *error);
