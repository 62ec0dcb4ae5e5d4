// cmocka, and what the tests add to it.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "model/profile.h"
#include "support/points.h"

void register_test(const char *name, CMUnitTestFunction test);

// Defining a test is enough to have it run.
#define TEST(name)                                                   \
    static void name(void **state);                                  \
    __attribute__((constructor)) static void register_##name(void) { \
        register_test(#name, name);                                  \
    }                                                                \
    static void name(__attribute__((unused)) void **state)

// cmocka's fail_msg does not return, which the analyser is told here.
#define FAIL_TEST(...)           \
    do {                         \
        fail_msg(__VA_ARGS__);   \
        __builtin_unreachable(); \
    } while (0)

#define assert_has(text, part) check_has((text), (part), __FILE__, __LINE__)
#define assert_near(value, expected, tolerance) \
    check_near((value), (expected), (tolerance), __FILE__, __LINE__)
#define assert_ok(ok, error)               \
    do {                                   \
        if (!(ok))                         \
            FAIL_TEST("%s", (error).text); \
    } while (0)

void check_has(const char *text, const char *part, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);

// From 0 to below `limit`. Every test starts from the same seed.
int random_below(int limit);

// A file that holds these bytes, until the next call.
const char *scratch_file(const char *bytes, size_t size);

// The shipped profile.
Profile h100(void);
