// host CASE: a program on tests/support/fake_cuda.c, whose host does something known between its
// calls. tests/cli/host.sh looks for the lines by their comments.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "support/fake_cuda.h"

enum { PASSES = 60, LARGE = 1 << 20 };

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static volatile unsigned sink;

static void crunch(double ms) {
    for (double start = now_ms(); now_ms() - start < ms;)
        for (unsigned i = 0; i < 20000; i++)
            sink += i; // inner
}

static int work_and_sleep(void) {
    for (int pass = 0; pass < PASSES; pass++) {
        cudaLaunchKernel(1000, 0);
        cudaStreamSynchronize();
        crunch(8);                                                        // crunch
        if (nanosleep(&(struct timespec){.tv_nsec = 8000000}, NULL) != 0) // sleep
            return 1;
    }
    return 0;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *hold(void *unused) {
    for (int pass = 0; pass < PASSES; pass++) {
        pthread_mutex_lock(&lock);
        nanosleep(&(struct timespec){.tv_nsec = 8000000}, NULL);
        pthread_mutex_unlock(&lock);
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    return unused;
}

static int wait_for_a_lock(void) {
    pthread_t holder;
    if (pthread_create(&holder, NULL, hold, NULL) != 0)
        return 1;
    for (int pass = 0; pass < PASSES; pass++) {
        cudaLaunchKernel(1000, 0);
        cudaStreamSynchronize();
        pthread_mutex_lock(&lock); // lock
        pthread_mutex_unlock(&lock);
    }
    return pthread_join(holder, NULL);
}

// Separate arrays lie apart, and the slices of one do not.
static int slot_for(const char *how, int pass) {
    if (strstr(how, "collects"))
        return 2 * pass;
    if (strstr(how, "cycles"))
        return 2 * (pass % 24);
    return strstr(how, "slices") ? pass : 0;
}

static int copy(const char *how) {
    static unsigned char ring[2][LARGE];
    static int results[2 * PASSES];
    bool returns = strstr(how, "returns") != NULL;
    for (int pass = 0; pass < PASSES; pass++) {
        unsigned char *buffer = ring[strstr(how, "rings") ? pass % 2 : 0];
        cudaMemcpy(buffer, LARGE, true); // upload
        cudaLaunchKernel(100, 0);
        if (strstr(how, "writes"))
            memset(buffer, pass, LARGE);
        if (strstr(how, "pokes")) // a byte that no skimming meets
            buffer[4099] = (unsigned char)pass;
        int *result = &results[slot_for(how, pass)];
        cudaMemcpy(returns ? (void *)buffer : result, returns ? LARGE : sizeof *result,
                   false); // download
        if (strstr(how, "reads"))
            sink = (unsigned)*(volatile int *)result;
    }
    return 0;
}

// As a loader does with each batch that a worker has shared with it.
static int unmap(void) {
    for (int pass = 0; pass < PASSES; pass++) {
        void *batch = mmap(NULL, LARGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (batch == MAP_FAILED)
            return 1;
        cudaMemcpy(batch, LARGE, true);
        cudaLaunchKernel(100, 0);
        if (munmap(batch, LARGE) != 0)
            return 1;
        cudaStreamSynchronize();
    }
    return 0;
}

static int launch(bool counts) {
    cudaStreamSynchronize(); // a secret
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < 20; i++) {
            int length = 1 + __builtin_popcount((unsigned)i) % 3;  // so that no inner loop is found
            cudaLaunchKernel(length, counts && i == 0 ? pass : i); // launch
        }
        cudaStreamSynchronize();
    }
    return 0;
}

static volatile sig_atomic_t signals;

static void count_signal(int number) {
    (void)number;
    signals++;
}

static int checkpoint(void) {
    const int numbers[] = {SIGTERM, SIGUSR1, SIGINT};
    for (int i = 0; i < 3; i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = count_signal}, NULL);
    cudaLaunchKernel(100, 0);
    FILE *ready = fopen("ready", "w");
    if (!ready || fclose(ready) != 0)
        return 1;
    for (double start = now_ms(); signals == 0 && now_ms() - start < 10000;) {
        cudaLaunchKernel(1000, 0);
        cudaStreamSynchronize();
    }
    crunch(200);
    fprintf(stderr, "saved after %d signal\n", (int)signals);
    return 0;
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    int status = strcmp(name, "sleep") == 0        ? work_and_sleep()
                 : strcmp(name, "lock") == 0       ? wait_for_a_lock()
                 : strcmp(name, "unmaps") == 0     ? unmap()
                 : strcmp(name, "checkpoint") == 0 ? checkpoint()
                 : strstr(name, "launch")          ? launch(strstr(name, "counts") != NULL)
                                                   : copy(name);
    fputs("the program is done\n", stderr);
    return status;
}
