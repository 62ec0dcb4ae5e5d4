// Compiles the user's file. NVRTC is quick and needs no host compiler, but takes only device code.
// What it cannot compile goes to nvcc.
#pragma once

#include "experiment/config/config.h"
#include "experiment/config/inputs.h"
#include "experiment/own/entry.h"
#include "experiment/own/source.h"

#define ASSUMED_CAPABILITY "9.0" // to compile the user's work for, with no GPU to ask

// `capability` is as in "9.0". Errors name a file and a line. Free the output after a failure too.
bool compile(const SourceFile *source, const char *capability, Compiled *output, Error *error);

// check.c
bool programs_are_sound(const Config *config, const char *capability, Error *error);
// The same for one point.
bool point_is_sound(const Point *point, const char *capability, Error *error);
// Fails, naming it, if the config has a host function. This compiles nothing.
bool has_no_host_code(const Config *config, Error *error);

// host_code.c
// Whether the text declares the function with a stream as its first parameter.
bool is_host_function(const char *text, const char *function);
// Free the output and the entry after a failure too.
bool host_code_compile(SourceFile source, const char *function, const char *capability,
                       Compiled *output, Entry *entry, Error *error);

// nvcc.c
#define LANGUAGE_OPTIONS "-w", "--expt-relaxed-constexpr", "--extended-lambda"
// `error` comes in with what NVRTC said, which is kept if nvcc cannot be started.
bool nvcc_compile(const SourceFile *source, Target target, Compiled *output, Error *error);

// signature.c
typedef struct {
    char *items[MOST_INPUTS + 1];
    int count; // it may pass the number kept
} Parameters;

// Their types, from a name that ends with them. It cuts the name up.
Parameters parameters_of(char *name);
// `cpp` is a name that ends with the parameters' C++ types. With a name that has none, only what
// the PTX shows is checked: there, a pointer and a 64-bit integer look alike.
bool signature_takes(const char *ptx_parameters, const char *cpp, const Inputs *inputs,
                     Error *error);
