// Stands in for the C library's headers when the user's kernel is compiled. NVRTC has none, but has
// their device functions built in.
#pragma once

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t; // as CUDA's own headers have it under NVRTC
typedef unsigned long long uint64_t;

#define M_PI 3.14159265358979323846
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FFFFFFF)
#define FLT_MAX 0x1.FFFFFEp127F
#define FLT_MIN 0x1p-126F
#define FLT_EPSILON 0x1p-23F
#define DBL_MAX 0x1.FFFFFFFFFFFFFp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#ifndef INT_MAX
#define INT_MAX 0x7FFFFFFF
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xFFFFFFFFU
#endif

namespace std {
using ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
using ::size_t, ::ptrdiff_t, ::min, ::max, ::abs, ::fabs, ::fmin, ::fmax, ::fmod, ::floor, ::ceil;
using ::sqrt, ::pow, ::exp, ::log, ::log2, ::sin, ::cos, ::tan, ::tanh, ::atan2, ::isnan, ::isinf;
} // namespace std
