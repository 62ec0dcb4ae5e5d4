// Runs the tests that were linked with it; or with an argument, those whose names match it.
#include "support/testing.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_TESTS = 512 };

static struct CMUnitTest tests[MOST_TESTS];
static size_t test_count;
static unsigned seed;

static int reseed(void **state) {
    (void)state;
    seed = 1;
    return 0;
}

void register_test(const char *name, CMUnitTestFunction test) {
    tests[test_count++] =
        (struct CMUnitTest){.name = name, .test_func = test, .setup_func = reseed};
}

int random_below(int limit) {
    return rand_r(&seed) % limit;
}

void check_has(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part))
        FAIL_TEST("%s:%d: \"%s\" lacks \"%s\"", file, line, text, part);
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (!(fabs(value - expected) <= tolerance))
        FAIL_TEST("%s:%d: %g is not within %g of %g", file, line, value, tolerance, expected);
}

const char *scratch_file(const char *bytes, size_t size) {
    static Label path;
    static int file = NONE;
    if (file != NONE)
        close(file);
    file = memfd_create("scratch", 0);
    assert_int_equal(write(file, bytes, size), size);
    path = label("/proc/self/fd/%d", file);
    return path.text;
}

Profile h100(void) {
    Profile profile;
    Error error;
    assert_ok(profile_load("h100", &profile, &error), error);
    return profile;
}

int main(int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL) != 0;
}
