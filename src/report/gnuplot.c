#include "report/gnuplot.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "base/text.h"

enum { LONGEST_TEXT = 110, LONGEST_TICK = 64 };

static char *shortened(const char *text, size_t most) {
    int length = (int)(strlen(text) > most ? whole_letters(text, most) : strlen(text));
    return make_printable(new_text("%.*s%s", length, text, text[length] ? "..." : ""));
}

// gnuplot copies these into an SVG as they are, where they would not be text.
static bool breaks_svg(const char *text) {
    return strncmp(text, "&#", 2) == 0 || strncmp(text, "]>", 2) == 0;
}

// Between single quotes gnuplot expands nothing. But its passes over a line disagree on where such
// a string ends if it holds a quote or a backslash, so those are joined on as octal escapes.
void plot_text(FILE *out, const char *variable, const char *text) {
    char *shown = shortened(text, LONGEST_TEXT);
    fprintf(out, "%s = '", variable);
    for (const char *at = shown; *at; at++)
        fprintf(out, strchr("\"'\\", *at) ? "'.\"\\%03o\".'" : breaks_svg(at) ? "%c " : "%c", *at);
    fputs("'\n", out);
    free(shown);
}

void plot_element(FILE *out, const char *array, int index, const char *text) {
    plot_text(out, label("%s[%d]", array, index + 1).text, text);
}

// A tick's name is a format, in which gnuplot gives no sure way to write '%'.
void plot_tick(FILE *out, const char *axis, const char *text, double position) {
    char *name = shortened(text, LONGEST_TICK);
    for (char *percent = name; (percent = strchr(percent, '%'));)
        *percent = '?';
    plot_text(out, "tick", name);
    free(name);
    fprintf(out, "set %stics add (tick %f)\n", axis, position);
}

void plot_share_shown(FILE *out, int shown, int all, const char *things) {
    if (shown == all)
        return;
    plot_text(out, "share_shown", label("%d of %d %s", shown, all, things).text);
    fputs("set key title share_shown\n", out);
}

// With no shell between, so that no path has to be quoted.
static int spawn_gnuplot(const char *folder, char *script, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    int problem = posix_spawn_file_actions_init(&actions);
    if (problem)
        return problem;
    problem = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!problem)
        problem =
            posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!problem)
        problem = posix_spawnp(pid, "gnuplot", &actions, NULL,
                               (char *[]){"gnuplot", "-d", script, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static bool move_picture(const char *from, const char *to, const char *stem, const char *extension,
                         Error *error) {
    char name[NAME_MAX];
    SET_TEXT(name, "%s.%s", stem, extension);
    return rename(path_in(from, name).text, path_in(to, name).text) == 0 ||
           FAIL(error, "cannot write %s: %s", path_in(to, name).text, strerror(errno));
}

static Drawing draw_in(const char *empty, const char *folder, const char *stem, Error *error) {
    char script[NAME_MAX];
    SET_TEXT(script, "../%s.gp", stem);
    pid_t pid = 0;
    int status = 0;
    int problem = spawn_gnuplot(empty, script, &pid);
    if (problem) {
        error_set(error, "cannot run gnuplot: %s", strerror(problem));
        return problem == ENOENT ? NO_GNUPLOT : NOT_DRAWN;
    }
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    bool ok = (status == 0 || FAIL(error, "gnuplot failed on %.800s/%s.gp", folder, stem)) &&
              move_picture(empty, folder, stem, "svg", error) &&
              move_picture(empty, folder, stem, "png", error);
    return ok ? DRAWN : NOT_DRAWN;
}

// gnuplot starts in a new, empty folder. In a stranger's it would write through links, and with "."
// on the PATH or on LD_LIBRARY_PATH it would run their code.
Drawing gnuplot_run(const char *folder, const char *stem, Error *error) {
    Path empty = path_in(folder, ".drawing-XXXXXX");
    if (!mkdtemp(empty.text)) {
        error_set(error, "cannot write in %s: %s", folder, strerror(errno));
        return NOT_DRAWN;
    }
    Drawing drawing = draw_in(empty.text, folder, stem, error);
    return remove_folder(empty.text, error) ? drawing : NOT_DRAWN;
}
