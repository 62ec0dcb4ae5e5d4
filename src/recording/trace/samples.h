// A live trace's samples say what each thread did between its calls.
#pragma once

#include "recording/trace/trace.h"

typedef struct {
    double time;
    int stack; // a site, or NONE
    SampledState state;
    Gil gil;
} Sample;

// One thread's, in order.
typedef struct {
    Sample *at;
    int count;
    int process;
    int master; // for a helper, the thread that runs the user's code; or else NONE
} ThreadSamples;

typedef struct {
    ThreadSamples *of; // by thread, and then for those that made no call
    int thread_count;
} Samples;

void samples_close(Samples *samples);
// The first sample at this time or later; with none, the number of samples.
int first_sample_from(ThreadSamples samples, double time);

// helpers.c: a helper is a library's thread, such as that of PyTorch's backward pass or those of
// JAX. It has none of the user's frames, and sleeps until it is given a job.
void find_helpers(const Trace *trace, Samples *samples);
// Puts a helper's stacks beneath the stack at which its master waits for it. While a helper waits
// for a master that makes no calls, it takes over the master's samples.
void hang_helpers(Trace *trace, Samples *samples);
// sampled_slices.c
void add_sampled_slices(Trace *trace, const Samples *samples, Names *names);

// meanings.c: a sample as a Scope, which has no range but what its stack shows.
typedef struct Meanings Meanings;
Meanings *meanings_open(const Trace *trace, Names *names);
void meanings_close(Meanings *meanings);
Scope meaning_of(const Meanings *meanings, int stack, SampledState state);
