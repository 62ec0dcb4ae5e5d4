#include "trace/launcher.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cupti/recorder.h"

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define LIBRARY_NAME "libstreamlab-trace.so"
enum { SIGNALLED = 128 };

static volatile pid_t program;

// The keyboard's signals reach the program by themselves. Either way, what it has done is reported.
static void pass_on(int number) {
    if (number != SIGINT && number != SIGQUIT && program > 0)
        kill(program, number);
}

// It stays in memory, because nothing can be loaded from a TMPDIR that is mounted noexec. The
// program's processes open it through this process's entry in /proc.
static bool offer_library(Path *path, Error *error) {
    size_t size = 0;
    const char *library = injection_library(&size);
    int file = memfd_create(LIBRARY_NAME, MFD_CLOEXEC);
    if (file < 0 || write(file, library, size) != (ssize_t)size ||
        !realpath("/proc/self", path->text))
        return FAIL(error, "cannot set up the recording library: %s", strerror(errno));
    APPEND(path->text, "/fd/%d", file);
    return true;
}

bool launcher_prepare(Launched *launched, Error *error) {
    *launched = (Launched){.folder = temporary_template()};
    handle_interrupts(pass_on);
    return (mkdtemp(launched->folder.text) ||
            FAIL(error, "cannot create %s: %s", launched->folder.text, strerror(errno))) &&
           offer_library(&launched->library, error);
}

static bool start(Launched *launched, char *const *command, Error *error) {
    if (setenv(INJECTION_VARIABLE, launched->library.text, 1) != 0 ||
        setenv(RECORDS_FOLDER, launched->folder.text, 1) != 0)
        return FAIL(error, "cannot set the program's environment: %s", strerror(errno));
    pid_t pid = 0;
    launched->started = now_ns();
    int refused = posix_spawnp(&pid, command[0], NULL, NULL, command, environ);
    program = refused ? 0 : pid;
    unsetenv(INJECTION_VARIABLE);
    return !refused || FAIL(error, "cannot run %s: %s", command[0], strerror(refused));
}

bool launcher_run(Launched *launched, char *const *command, Error *error) {
    int status = 0;
    bool ok = start(launched, command, error) &&
              (waitpid(program, &status, 0) == program ||
               FAIL(error, "cannot wait for %s: %s", command[0], strerror(errno)));
    program = 0;
    launched->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    launched->status = launched->signal ? SIGNALLED + launched->signal : WEXITSTATUS(status);
    return ok;
}

void launcher_clean_up(const Launched *launched) {
    Error error;
    if (!remove_folder(launched->folder.text, &error))
        tell("warning: %s", error.text);
}
