#include "recording/tracer/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/thread.h"

// A scheduler signals a job's processes one after another.
#define WAIT_FOR_WITNESS_US 50000

static const int passed_on[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGXCPU, SIGURG};

// Each of these pipes carries a letter for each signal, from 'a' on in that order.
static int came_here[2], came_to_witness[2];
static sigset_t ignored_at_start;
static volatile pid_t program;
static volatile sig_atomic_t have_come, missed_ctrl_c;

static void note_signal(int number) {
    int saved = errno;
    have_come = true;
    missed_ctrl_c |= number == SIGINT && program == 0 && !sigismember(&ignored_at_start, SIGINT);
    for (int i = 0; i < COUNT_OF(passed_on); i++)
        if (passed_on[i] == number && write(came_here[1], &(char){(char)('a' + i)}, 1) < 0)
            break;
    errno = saved;
}

// A bit for each signal.
static unsigned signals_in(int pipe) {
    unsigned bits = 0;
    for (unsigned char letter = 0; read(pipe, &letter, 1) == 1;)
        bits |= 1U << (letter - 'a') % 32U;
    return bits;
}

// A program that has left the group, as `timeout` does, misses what is sent there.
static void *pass_signals_on(void *unused) {
    while (poll(&(struct pollfd){came_here[0], .events = POLLIN}, 1, -1) > 0) {
        usleep(WAIT_FOR_WITNESS_US);
        unsigned ours = signals_in(came_here[0]);
        unsigned witnessed = signals_in(came_to_witness[0]);
        pid_t target = program;
        for (int i = 0; i < COUNT_OF(passed_on) && target > 0; i++)
            if ((ours >> i & 1) && (!(witnessed >> i & 1) || getpgid(target) != getpgrp()))
                kill(target, passed_on[i]);
    }
    return unused;
}

// The witness is a shell, so `killall streamlab` passes it over. It bears the program's command, so
// `pkill -f train.py` does not. It ends when its input does, which is when this process ends.
static int start_witness(char *const *command, int input) {
    char script[512] = "";
    for (int i = 0; i < COUNT_OF(passed_on); i++)
        APPEND(script, "trap 'woken=1; printf %c' %d; ", 'a' + i, passed_on[i]);
    APPEND(script, "while woken=; read -r line || [ \"$woken\" ]; do :; done");
    char **words = NULL;
    int count = 0;
    PUSH(words, count, "sh");
    PUSH(words, count, "-c");
    PUSH(words, count, script);
    do
        PUSH(words, count, *command);
    while (*command++);
    posix_spawn_file_actions_t files;
    pid_t witness = 0;
    int refused = posix_spawn_file_actions_init(&files);
    refused = refused ? refused : posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    refused = refused ? refused
                      : posix_spawn_file_actions_adddup2(&files, came_to_witness[1], STDOUT_FILENO);
    refused =
        refused ? refused : posix_spawn(&witness, "/bin/sh", &files, NULL, words, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&files);
    free(words);
    return refused;
}

// Returns whether the signal was ignored until now.
static bool handle(int number, void (*handler)(int number)) {
    struct sigaction before = {0};
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &before);
    return before.sa_handler == SIG_IGN;
}

// The handlers come before the witness, which could not trap a signal that it found ignored.
bool signals_take_over(char *const *command, Error *error) {
    int lifeline[2];
    if (pipe2(came_here, O_CLOEXEC | O_NONBLOCK) != 0 ||
        pipe2(came_to_witness, O_CLOEXEC | O_NONBLOCK) != 0 || pipe2(lifeline, O_CLOEXEC) != 0)
        return FAIL(error, "cannot make a pipe: %s", strerror(errno));
    sigemptyset(&ignored_at_start);
    for (int i = 0; i < COUNT_OF(passed_on); i++)
        if (handle(passed_on[i], note_signal))
            sigaddset(&ignored_at_start, passed_on[i]);
    int refused = start_witness(command, lifeline[0]);
    pthread_t thread;
    return (!refused || FAIL(error, "cannot run /bin/sh: %s", strerror(refused))) &&
           quiet_thread_start(&thread, pass_signals_on, NULL, error) && pthread_detach(thread) == 0;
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
    handle_those_ignored(note_signal);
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
