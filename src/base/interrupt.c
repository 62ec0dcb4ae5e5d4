#include "base/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

#include "base/alloc.h"

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t caught;

static void note_interrupt(int number) {
    (void)number;
    caught = 1;
    static const char notice[] = "\nstreamlab: stopping; interrupt again to stop at once\n";
    int saved = errno;
    if (write(STDERR_FILENO, notice, sizeof notice - 1) < 0)
        errno = saved;
}

static bool is_ignored(int number) {
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_IGN;
}

static void handle(int number, void (*handler)(int), unsigned flags) {
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags}, NULL);
}

void catch_interrupts(void) {
    for (int i = 0; i < COUNT_OF(interrupts); i++)
        if (interrupts[i] != SIGHUP || !is_ignored(SIGHUP))
            handle(interrupts[i], note_interrupt, SA_RESETHAND); // a second ends it at once
}

static void pass_over(int number) {
    (void)number;
}

void survive_signal(int number) {
    if (!is_ignored(number))
        handle(number, pass_over, SA_RESTART);
}

bool interrupted(void) {
    return caught;
}
