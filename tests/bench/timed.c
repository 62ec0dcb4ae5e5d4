#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"

#define PROGRAM "build/streamlab"
enum { MOST_WORDS = 32, POLL_US = 2000 };

// 0 once the process has ended.
static double peak_mb(pid_t pid) {
    Error gone;
    char *status = file_read(label("/proc/%d/status", pid).text, MIB, NULL, &gone);
    const char *line = status ? strstr(status, "VmHWM:") : NULL;
    double kib = line ? strtod(line + strlen("VmHWM:"), NULL) : 0;
    free(status);
    return kib * KIB / 1e6;
}

static _Noreturn void become_program(const char *const *words, const char *folder) {
    const char *line[MOST_WORDS] = {PROGRAM, words[0], "--no-graphs", "--out", folder};
    for (int at = 5; *++words; at++)
        line[at] = *words;
    if (dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) >= 0)
        execv(PROGRAM, (char *const *)line);
    tell("cannot run " PROGRAM ": %s", strerror(errno));
    _exit(EXIT_FAILED);
}

Timed timed_run(const char *const *words) {
    static Label folder;
    static int runs;
    folder = label(BENCH_FOLDERS "/%d-%d", getpid(), ++runs);
    Timed timed = {0};
    Error error;
    int64_t started = now_ns();
    pid_t pid = fork();
    require(pid >= 0 || FAIL(&error, "cannot fork: %s", strerror(errno)), &error);
    if (pid == 0)
        become_program(words, folder.text);
    int status = -1;
    struct rusage usage = {0};
    while (wait4(pid, &status, WNOHANG, &usage) == 0) {
        timed.parent_mb = fmax(timed.parent_mb, peak_mb(pid));
        usleep(POLL_US);
    }
    timed.seconds = (double)(now_ns() - started) / SECOND;
    timed.child_mb = (double)usage.ru_maxrss * KIB / 1e6;
    require(status == 0 || FAIL(&error, "streamlab %s failed", words[0]), &error);
    require(results_read(&timed.results, folder.text, &error), &error);
    return timed;
}
