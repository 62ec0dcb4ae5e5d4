#include "base/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

static volatile sig_atomic_t caught;

static void note_interrupt(int number) {
    (void)number;
    caught = 1;
    static const char notice[] = "\nstreamlab: stopping; interrupt again to stop at once\n";
    int saved = errno;
    if (write(STDERR_FILENO, notice, sizeof notice - 1) < 0)
        errno = saved;
}

void catch_interrupts(void) {
    // A second signal ends the program at once.
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void) {
    return caught;
}
