#include "base/interrupt.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

#include "base/alloc.h"

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t caught;

static pthread_mutex_t holding = PTHREAD_MUTEX_INITIALIZER;
static int holders;
static struct sigaction before_holding[COUNT_OF(interrupts)];
static atomic_int held; // a signal's number, or 0

static void tell_of_stopping(void) {
    static const char notice[] = "\nstreamlab: stopping; interrupt again to stop at once\n";
    int saved = errno;
    if (write(STDERR_FILENO, notice, sizeof notice - 1) < 0)
        errno = saved;
}

static void note_interrupt(int number) {
    (void)number;
    caught = 1;
    tell_of_stopping();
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

static void hold(int number) {
    held = number;
    tell_of_stopping();
}

void hold_interrupts(void) {
    pthread_mutex_lock(&holding);
    for (int i = 0; holders == 0 && i < COUNT_OF(interrupts); i++) {
        sigaction(interrupts[i], NULL, &before_holding[i]);
        if (!is_ignored(interrupts[i]))
            handle(interrupts[i], hold, SA_RESETHAND);
    }
    holders++;
    pthread_mutex_unlock(&holding);
}

void release_interrupts(void) {
    pthread_mutex_lock(&holding);
    holders--;
    for (int i = 0; holders == 0 && i < COUNT_OF(interrupts); i++)
        sigaction(interrupts[i], &before_holding[i], NULL);
    if (holders == 0 && held)
        kill(getpid(), atomic_exchange(&held, 0)); // not raise(), as this thread may block it
    pthread_mutex_unlock(&holding);
}

bool interrupt_is_held(void) {
    return held;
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
