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

static void handle(int number, void (*handler)(int), unsigned flags) {
    struct sigaction before;
    if (number != SIGHUP || (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN))
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags}, NULL);
}

void catch_interrupts(void) {
    for (int i = 0; i < COUNT_OF(interrupts); i++)
        handle(interrupts[i], note_interrupt, SA_RESETHAND); // a second ends the program at once
}

void handle_interrupts(void (*handler)(int number)) {
    for (int i = 0; i < COUNT_OF(interrupts); i++)
        handle(interrupts[i], handler, SA_RESTART);
}

void hold_interrupts(bool held) {
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < COUNT_OF(interrupts); i++)
        sigaddset(&set, interrupts[i]);
    sigprocmask(held ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

static void pass_over(int number) {
    (void)number;
}

void survive_signal(int number) {
    handle(number, pass_over, SA_RESTART);
}

bool interrupted(void) {
    return caught;
}
