// Runs `nsys export` on a copy of a report, in a temporary folder.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/printable.h"
#include "recording/import/database.h"

#define COPY "report.nsys-rep"
#define LOG "log"
enum { LOOK_EVERY_US = 5000 };

// Ends a message with the command that does the same by hand.
static bool ask_for_export(const Input *input, Error *error) {
    bool is_plain = input_is_plain_file(input);
    const char *report = is_plain ? input->path : COPY;
    const char *dot = strrchr(basename(report), '.');
    Path database;
    SET_TEXT(database.text, "%.*s.sqlite", dot ? (int)(dot - report) : (int)strlen(report), report);
    APPEND(error->text,
           ". %s by hand, and explain the result: nsys export --type sqlite --output %s %s",
           is_plain ? "Export it" : "Save it unpacked as " COPY ", export that",
           path_for_shell(database.text).text, path_for_shell(report).text);
    return false;
}

// nsys gets a copy. It cannot read a pipe or a packed file, and it opens its input for writing.
static bool copy_report(const Exported *exported, Input *input, Error *error) {
    Output copy;
    if (!output_open(&copy, path_in(exported->folder.text, COPY), error))
        return false;
    Error later;
    bool ok = input_write_rest(input, copy.file, error);
    return output_close(&copy, ok ? error : &later) && ok;
}

static int redirect(posix_spawn_file_actions_t *files, const char *log) {
    int refused = posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!refused)
        refused =
            posix_spawn_file_actions_addopen(files, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    return refused ? refused
                   : posix_spawn_file_actions_adddup2(files, STDOUT_FILENO, STDERR_FILENO);
}

// A thread that loads a rank blocks every signal, and its child would too.
static int spawn_unblocked(pid_t *pid, char *const *words,
                           const posix_spawn_file_actions_t *files) {
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t settings;
    int refused = posix_spawnattr_init(&settings);
    if (refused)
        return refused;
    refused = posix_spawnattr_setsigmask(&settings, &none);
    refused = refused ? refused : posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK);
    refused = refused ? refused : posix_spawnp(pid, *words, files, &settings, words, environ);
    posix_spawnattr_destroy(&settings);
    return refused;
}

static bool start_nsys(Exported *exported, pid_t *pid, Error *error) {
    Path copy = path_in(exported->folder.text, COPY);
    Path log = path_in(exported->folder.text, LOG);
    char *words[] = {"nsys",    "export", "--type",   "sqlite",
                     "--quiet", "true",   "--output", exported->database.text,
                     copy.text, NULL};
    posix_spawn_file_actions_t files;
    int refused = posix_spawn_file_actions_init(&files);
    if (!refused) {
        refused = redirect(&files, log.text);
        refused = refused ? refused : spawn_unblocked(pid, words, &files);
        posix_spawn_file_actions_destroy(&files);
    }
    return !refused || FAIL(error, "only Nsight Systems can open its reports, and nsys %s%s",
                            refused == ENOENT ? "is not on the PATH" : "cannot be run: ",
                            refused == ENOENT ? "" : strerror(refused));
}

static bool say_why_not(const Exported *exported, int status, Error *error) {
    Error unread;
    char *log = file_read(path_in(exported->folder.text, LOG).text, LONGEST_VALUE, NULL, &unread);
    const char *said = log ? trim(make_printable(log)) : "";
    if (WIFSIGNALED(status))
        error_set(error, "nsys export was ended by signal %d", WTERMSIG(status));
    else if (status != 0)
        error_set(error, "nsys export failed with status %d", WEXITSTATUS(status));
    else
        error_set(error, "nsys export wrote no database");
    if (*said)
        APPEND(error->text, ", and said \"%.*s\"", (int)whole_letters(said, 400), said);
    free(log);
    return false;
}

// It polls, since a signal wakes only one thread.
static bool wait_for_nsys(const Exported *exported, pid_t pid, Error *error) {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(pid, &status, WNOHANG)) == 0) {
        if (interrupt_is_held())
            kill(pid, SIGKILL);
        usleep(LOOK_EVERY_US);
    }
    if (ended < 0)
        return FAIL(error, "cannot wait for nsys: %s", strerror(errno));
    return (status == 0 && access(exported->database.text, F_OK) == 0) ||
           say_why_not(exported, status, error);
}

bool nsys_export(Exported *exported, Input *input, Error *error) {
    hold_interrupts();
    *exported = (Exported){0};
    if (interrupt_is_held())
        return FAIL(error, "interrupted");
    Path folder = temporary_template();
    if (!mkdtemp(folder.text))
        return FAIL(error, "cannot make a folder under TMPDIR: %s", strerror(errno));
    *exported = (Exported){folder, path_in(folder.text, "report.sqlite")};
    pid_t pid = 0;
    if (!copy_report(exported, input, error))
        return false;
    if (!start_nsys(exported, &pid, error))
        return ask_for_export(input, error);
    tell("exporting %s with nsys", printable_path(input_shown_as(input)).text);
    return wait_for_nsys(exported, pid, error) || ask_for_export(input, error);
}

void nsys_export_remove(const Exported *exported) {
    Error error;
    if (*exported->folder.text && !remove_folder(exported->folder.text, &error))
        tell("warning: %s", error.text);
    release_interrupts();
}
