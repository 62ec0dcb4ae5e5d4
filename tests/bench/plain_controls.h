// The experiments of tests/fixtures/controls.ini, written by hand in plain CUDA with none of the
// harness's code. Each ends at a device synchronisation, with no join and no copy.
#pragma once

typedef struct {
    double wall, latency; // in microseconds; the latency is NAN where nothing is watched
} PlainReading;

#ifdef __cplusplus
extern "C" {
#endif

// One sample of the section of that name, after a warm-up. A CUDA error ends the program.
PlainReading plain_control(const char *section);

#ifdef __cplusplus
}
#endif
