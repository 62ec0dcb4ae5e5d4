#include "recording/tracer/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"

// A scheduler signals a job's processes one after another.
#define WITNESS_WAITS (50 * MILLISECOND)

static const int passed_on[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGXCPU, SIGURG};

typedef struct {
    pid_t program;
    int number;
} Question;

static int to_witness;
static sigset_t ignored_at_start;
static volatile pid_t program;
static volatile sig_atomic_t have_come, missed_ctrl_c;

// A program that has left the group, as `timeout` does, misses what is sent there.
static _Noreturn void be_witness(int questions) {
    prctl(PR_SET_NAME, "signal-witness"); // so that `killall streamlab` passes it over
    for (Question asked; read(questions, &asked, sizeof asked) == sizeof asked;) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, asked.number);
        bool came_here = sigtimedwait(&one, NULL, &(struct timespec){.tv_nsec = WITNESS_WAITS}) > 0;
        if (asked.program > 0 && (!came_here || getpgid(asked.program) != getpgrp()))
            kill(asked.program, asked.number);
    }
    _exit(EXIT_DONE);
}

static void ask_witness(int number) {
    int saved = errno;
    have_come = true;
    missed_ctrl_c |= number == SIGINT && program == 0 && !sigismember(&ignored_at_start, SIGINT);
    Question question = {program, number};
    if (write(to_witness, &question, sizeof question) < 0 && question.program > 0)
        kill(question.program, number);
    errno = saved;
}

static void handle(int number, void (*handler)(int number)) {
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

static bool start_witness(Error *error) {
    int ends[2];
    pid_t witness = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (witness < 0)
        return FAIL(error, "cannot start a process: %s", strerror(errno));
    close(ends[witness == 0]);
    if (witness == 0)
        be_witness(ends[0]);
    to_witness = ends[1];
    return true;
}

bool signals_take_over(Error *error) {
    signals_hold(true);
    bool ok = start_witness(error);
    sigemptyset(&ignored_at_start);
    for (int i = 0; ok && i < COUNT_OF(passed_on); i++) {
        if (signal(passed_on[i], SIG_DFL) == SIG_IGN)
            sigaddset(&ignored_at_start, passed_on[i]);
        handle(passed_on[i], ask_witness);
    }
    signals_hold(false);
    return ok;
}

static void handle_those_ignored(void (*handler)(int number)) {
    for (int i = 0; i < COUNT_OF(passed_on); i++)
        if (sigismember(&ignored_at_start, passed_on[i]))
            handle(passed_on[i], handler);
}

// A program inherits what is ignored, but not what is handled.
int signals_spawn(pid_t *pid, char *const *command, const posix_spawn_file_actions_t *files,
                  char *const *environment) {
    handle_those_ignored(SIG_IGN);
    int refused = posix_spawnp(pid, command[0], files, NULL, command, environment);
    program = refused ? 0 : *pid;
    handle_those_ignored(ask_witness);
    return refused;
}

void signals_forget_program(void) {
    program = 0;
}

void signals_hold(bool held) {
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < COUNT_OF(passed_on); i++)
        sigaddset(&set, passed_on[i]);
    sigprocmask(held ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

bool signals_have_come(void) {
    return have_come;
}

bool signals_missed_ctrl_c(void) {
    return missed_ctrl_c;
}

void die_of_ctrl_c(void) {
    handle(SIGINT, SIG_DFL);
    raise(SIGINT);
    _exit(128 + SIGINT);
}
