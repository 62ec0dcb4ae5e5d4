// What streamlab uses and glibc 2.28 lacks. Only the portable wheel links this.
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

// The headers of glibc 2.38 and later rename these, for C23's binary numbers, which nothing here
// reads.
#define UNDER_ITS_OLD_NAME(type, name)                                      \
    type old_##name(const char *text, char **end, int base) __asm__(#name); \
    type __isoc23_##name(const char *text, char **end, int base) {          \
        return old_##name(text, end, base);                                 \
    }

UNDER_ITS_OLD_NAME(long, strtol)
UNDER_ITS_OLD_NAME(long long, strtoll)
UNDER_ITS_OLD_NAME(unsigned long, strtoul)
UNDER_ITS_OLD_NAME(unsigned long long, strtoull)

int __isoc99_vsscanf(const char *text, const char *format, va_list arguments);

int __isoc23_sscanf(const char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int count = __isoc99_vsscanf(text, format, arguments);
    va_end(arguments);
    return count;
}

int __real_posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *settings, char *const *words,
                        char *const *environment);

static _Thread_local const char *next_folder;

int posix_spawn_file_actions_addchdir_np(posix_spawn_file_actions_t *actions, const char *path) {
    (void)actions;
    next_folder = path;
    return 0;
}

// The whole process steps into the folder and back. Only gnuplot is started so, and by then no
// other thread opens files.
int __wrap_posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *settings, char *const *words,
                        char *const *environment) {
    const char *folder = next_folder;
    next_folder = NULL;
    if (!folder)
        return __real_posix_spawnp(pid, file, actions, settings, words, environment);
    int here = open(".", O_PATH | O_CLOEXEC);
    if (here < 0)
        return errno;
    int refused = chdir(folder) == 0
                      ? __real_posix_spawnp(pid, file, actions, settings, words, environment)
                      : errno;
    if (fchdir(here) != 0)
        refused = errno;
    close(here);
    return refused;
}
