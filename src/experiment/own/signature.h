// Whether a config's arguments suit a kernel's parameters.
#pragma once

#include "experiment/config/inputs.h"

// `cpp` is a name that ends with the parameters' C++ types. With a name that has none, only what
// the PTX shows is checked: there, a pointer and a 64-bit integer look alike.
bool signature_takes(const char *ptx_parameters, const char *cpp, const Inputs *inputs,
                     Error *error);
