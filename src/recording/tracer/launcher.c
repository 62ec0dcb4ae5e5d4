#include "recording/tracer/launcher.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "recording/cupti/recorder.h"
#include "recording/sampling/watcher.h"
#include "recording/tracer/signals.h"

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define LIBRARY_NAME "libstreamlab-trace.so"
enum { SIGNALLED = 128, LOOK_EVERY_US = 50000, LARGEST_LIBRARY = 1 << 28 };

// The library stays in memory, because nothing can be loaded from a TMPDIR that is mounted noexec.
// The program's processes open it through this process's entry in /proc.
static bool offer(const char *name, const char *library, size_t size, Path *path, Error *error) {
    int file = memfd_create(name, MFD_CLOEXEC);
    if (file < 0 || write(file, library, size) != (ssize_t)size ||
        !realpath("/proc/self", path->text))
        return FAIL(error, "cannot set up the recording library: %s", strerror(errno));
    APPEND(path->text, "/fd/%d", file);
    return true;
}

// The loader hands out a library that is loaded already to whoever asks for its name, though they
// need a later release. So the copy's own name, which comes first in the file, is spelt
// differently.
static bool offer_cupti(Path *path, Error *error) {
    if (!recorder_library_path())
        return true;
    size_t size = 0;
    char *library = file_read(recorder_library_path(), LARGEST_LIBRARY, &size, error);
    char *name = library ? memmem(library, size, CUPTI_LIBRARY, sizeof CUPTI_LIBRARY) : NULL;
    if (name)
        *name = 'L';
    bool ok = library && offer(CUPTI_LIBRARY, library, size, path, error);
    free(library);
    return ok;
}

bool launcher_prepare(Launched *launched, char *const *command, Error *error) {
    *launched = (Launched){.folder = temporary_template()};
    size_t size = 0;
    const char *library = injection_library(&size);
    return signals_take_over(command, error) &&
           (mkdtemp(launched->folder.text) ||
            FAIL(error, "cannot create %s: %s", launched->folder.text, strerror(errno))) &&
           offer(LIBRARY_NAME, library, size, &launched->library, error) &&
           offer_cupti(&launched->cupti, error);
}

static bool sets_the_same(const char *a, const char *b) {
    return strncmp(a, b, strcspn(a, "=") + 1) == 0;
}

// This process's environment, with the settings in place of any of the same name. Free the list.
static char **environment_with(char *const *settings) {
    char **environment = NULL;
    int count = 0;
    for (char *const *setting = settings; *setting; setting++)
        PUSH(environment, count, *setting);
    for (char **entry = environ; *entry; entry++) {
        char *const *setting = settings;
        while (*setting && !sets_the_same(*setting, *entry))
            setting++;
        if (!*setting)
            PUSH(environment, count, *entry);
    }
    PUSH(environment, count, NULL);
    return environment;
}

// `files` may be NULL.
static bool start(Launched *launched, char *const *command, char *const *settings,
                  const posix_spawn_file_actions_t *files, Error *error) {
    char **environment = environment_with(settings);
    launched->started = now_ns();
    int refused = signals_spawn(&launched->pid, command, files, environment);
    free(environment);
    return !refused || FAIL(error, "cannot run %s: %s", command[0], strerror(refused));
}

static bool reap(Launched *launched, int options, Error *error) {
    int status = 0;
    pid_t ended = waitpid(launched->pid, &status, options);
    launched->runs_on = ended == 0;
    if (launched->runs_on)
        return true;
    signals_forget_program();
    launched->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    launched->status = launched->signal ? SIGNALLED + launched->signal : WEXITSTATUS(status);
    return ended > 0 || FAIL(error, "cannot wait for the program: %s", strerror(errno));
}

bool launcher_wait(Launched *launched, Error *error) {
    return reap(launched, 0, error);
}

static bool wait_for_period(Launched *launched, const Watcher *watcher, Error *error) {
    bool ok = true;
    while ((ok = reap(launched, WNOHANG, error)) && launched->runs_on &&
           !watcher_saw_period_end(watcher))
        usleep(LOOK_EVERY_US);
    return ok;
}

static void free_all(char **texts, int count) {
    for (int i = 0; i < count; i++)
        free(texts[i]);
}

bool launcher_run(Launched *launched, char *const *command, Period period, Error *error) {
    char *settings[] = {new_text(INJECTION_VARIABLE "=%s", launched->library.text),
                        new_text("NVTX_INJECTION64_PATH=%s", launched->library.text),
                        new_text(CUPTI_VARIABLE "=%s", launched->cupti.text),
                        new_text(PERIOD_VARIABLE "=%ld %ld %d",
                                 (long)(period.from ? now_ns() + period.from : 0),
                                 (long)period.duration, period.by_profiler),
                        new_text(RECORDS_FOLDER "=%s", launched->folder.text),
                        NULL};
    Watcher *watcher = watcher_start(launched->folder.text, error);
    bool ok = watcher && start(launched, command, settings, NULL, error) &&
              (period_may_end(period) ? wait_for_period(launched, watcher, error)
                                      : launcher_wait(launched, error));
    if (watcher)
        watcher_stop(watcher);
    free_all(settings, COUNT_OF(settings));
    return ok;
}

// The longest of the processes' times, or 0.
static double read_stopwatches(const char *folder) {
    double longest = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        Error unused;
        size_t size = 0;
        char *bytes = *entry->d_name == '.' ? NULL
                                            : file_read(path_in(folder, entry->d_name).text,
                                                        sizeof(Record), &size, &unused);
        Record window = {0};
        if (bytes && size == sizeof window)
            memcpy(&window, bytes, size);
        longest = fmax(longest, ns_to_us(window.end - window.start));
        free(bytes);
    }
    if (listing)
        closedir(listing);
    return longest;
}

static bool silence(posix_spawn_file_actions_t *files, Error *error) {
    bool ok = posix_spawn_file_actions_init(files) == 0;
    for (int file = STDIN_FILENO; ok && file <= STDERR_FILENO; file++)
        ok = posix_spawn_file_actions_addopen(files, file, "/dev/null", O_RDWR, 0) == 0;
    return ok || FAIL(error, "out of memory");
}

bool launcher_time(Launched *launched, char *const *command, Stopwatch watch, char *const *settings,
                   double *time, Error *error) {
    enum { OWN = 4, MOST_SETTINGS = 16 };
    Path folder = path_in(launched->folder.text, "timed");
    char *all[MOST_SETTINGS + 1] = {
        new_text(INJECTION_VARIABLE "=%s", launched->library.text),
        new_text(CUPTI_VARIABLE "=%s", launched->cupti.text),
        new_text(RECORDS_FOLDER "=%s", folder.text),
        new_text(STOPWATCH_VARIABLE "=%d %d %d", watch.first, watch.last, watch.after_first)};
    for (int count = OWN; *settings && count < MOST_SETTINGS; count++)
        all[count] = *settings++;
    posix_spawn_file_actions_t files;
    Launched again = *launched;
    bool ok = silence(&files, error) && !signals_have_come() && remove_folder(folder.text, error) &&
              make_folders(folder.text, error) && start(&again, command, all, &files, error) &&
              launcher_wait(&again, error);
    posix_spawn_file_actions_destroy(&files);
    free_all(all, OWN);
    *time = read_stopwatches(folder.text);
    return (!signals_have_come() || FAIL(error, "it was interrupted")) && ok &&
           (again.status == launched->status ||
            FAIL(error, "the program left with status %d when it was run again", again.status)) &&
           (*time > 0 || FAIL(error, "the program did not make the same launches when it was run "
                                     "again, or did not end through exit()"));
}

void launcher_clean_up(const Launched *launched) {
    Error error;
    if (*launched->folder.text && !remove_folder(launched->folder.text, &error))
        tell("warning: %s", error.text);
}
