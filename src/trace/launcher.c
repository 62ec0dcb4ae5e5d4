#include "trace/launcher.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "cupti/recorder.h"

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define LIBRARY_NAME "libstreamlab-trace.so"
enum { SIGNALLED = 128 };

static volatile pid_t program;

bool launcher_prepare(Launched *launched, Error *error) {
    const char *temporary = getenv("TMPDIR");
    *launched = (Launched){
        .folder = path_in(temporary && *temporary == '/' ? temporary : "/tmp", "streamlab-XXXXXX")};
    if (!mkdtemp(launched->folder.text))
        return FAIL(error, "cannot create %s: %s", launched->folder.text, strerror(errno));
    size_t size = 0;
    const char *library = injection_library(&size);
    Output output;
    if (!output_open(&output, path_in(launched->folder.text, LIBRARY_NAME), error))
        return false;
    fwrite(library, 1, size, output.file);
    return output_close(&output, error);
}

// Ctrl-C reaches the program by itself. Either way, what it has done is still reported.
static void pass_on(int number) {
    if (number == SIGTERM && program > 0)
        kill(program, number);
}

static bool start(Launched *launched, char *const *command, Error *error) {
    if (setenv(INJECTION_VARIABLE, path_in(launched->folder.text, LIBRARY_NAME).text, 1) != 0 ||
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
    struct sigaction waiting = {.sa_handler = pass_on, .sa_flags = SA_RESTART};
    struct sigaction before[2];
    sigaction(SIGINT, &waiting, &before[0]);
    sigaction(SIGTERM, &waiting, &before[1]);
    int status = 0;
    bool ok = start(launched, command, error) &&
              (waitpid(program, &status, 0) == program ||
               FAIL(error, "cannot wait for %s: %s", command[0], strerror(errno)));
    sigaction(SIGINT, &before[0], NULL);
    sigaction(SIGTERM, &before[1], NULL);
    launched->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    launched->status = launched->signal ? SIGNALLED + launched->signal : WEXITSTATUS(status);
    return ok;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts;
    (void)type;
    (void)place;
    return remove(path);
}

void launcher_clean_up(const Launched *launched) {
    if (nftw(launched->folder.text, remove_entry, 1, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
        tell("warning: cannot remove %s: %s", launched->folder.text, strerror(errno));
}
