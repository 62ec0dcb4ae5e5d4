#include "experiment/measure/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "experiment/config/build.h"
#include "experiment/own/program.h"

// Calibration runs a kernel a few times over, and the estimate of its work is rough.
#define DEADLINE_FACTOR 10.0

static _Noreturn void become_child(int socket, const Point *point) {
    bool ready = dup2(socket, CHILD_SOCKET) == CHILD_SOCKET && fcntl(CHILD_SOCKET, F_SETFD, 0) == 0;
    for (KeyId id = 0; ready && id < KEY_COUNT; id++)
        if (keys[id].environment)
            ready = setenv(keys[id].environment, environment_value(point, id).text, 1) == 0;
    if (ready)
        execl("/proc/self/exe", "streamlab", CHILD_COMMAND, (char *)NULL);
    tell("cannot start the GPU process: %s", strerror(errno));
    _exit(EXIT_FAILED);
}

static bool start(Child *child, const Point *point, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, "cannot make a socket for the GPU process: %s", strerror(errno));
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        become_child(ends[1], point);
    }
    if (pid < 0) {
        error_set(error, "cannot start the GPU process: %s", strerror(errno));
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    close(ends[1]);
    *child = (Child){child->device, pid, .socket = ends[0], .startup = point->startup};
    return true;
}

// Closing the socket tells the child to leave.
static int reap(Child *child) {
    int status = 0;
    close(child->socket);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        kill(child->pid, SIGKILL);
    child->pid = 0;
    return status;
}

void child_stop(Child *child) {
    if (child->pid)
        reap(child);
}

static void explain_silence(Child *child, int64_t deadline, double allowed_us, Error *error) {
    bool late = now_ns() > deadline;
    if (late || interrupted())
        kill(child->pid, SIGKILL);
    int status = reap(child);
    if (late)
        error_set(error, "the GPU gave no answer in %s; raise timeout if the work needs longer",
                  about_time(allowed_us).text);
    else if (WIFSIGNALED(status))
        error_set(error, "the GPU process died: %s", strsignal(WTERMSIG(status)));
    else
        error_set(error, "the GPU process left with status %d", WEXITSTATUS(status));
}

// No key says how long the user's kernel is, so that comes from its time alone.
static double work_us(const Request *request) {
    double alone = 0;
    for (int i = 0; has_own_work(&request->point) && i < MOST_STEPS; i++)
        alone += request->alone_times.of[i].time;
    return rough_serial_us(&request->point) + alone * point_worker_count(&request->point);
}

static bool exchange(Child *child, const Request *request, Reply *reply, Timeline *timeline) {
    double allowed_us = ns_to_us(request->point.timeout);
    if (request->question != ASK_DRIVER && request->question != ASK_DEVICE)
        allowed_us += DEADLINE_FACTOR * work_us(request);
    int64_t deadline = now_ns() + (int64_t)fmin(allowed_us * 1e3, 1e18);
    int first_program = child->programs;
    child->programs = program_count();
    if (send_request(child->socket, *request, first_program) &&
        receive_bytes(child->socket, reply, sizeof *reply, deadline)) {
        *timeline = (Timeline){NEW(Span, reply->span_count), .count = reply->span_count};
        if (receive_bytes(child->socket, timeline->spans, (size_t)timeline->count * sizeof(Span),
                          deadline))
            return true;
    }
    explain_silence(child, deadline, allowed_us, &reply->error);
    return false;
}

void child_ask(Child *child, const Request *request, Reply *reply, Timeline *timeline) {
    const Point *point = &request->point;
    // CUPTI slows a process's launches, even after it is switched off.
    bool uses_cupti = *point->own.file || request->question == ASK_TRACING_COST;
    if (request_is_cold(request) || (child->used_cupti && !uses_cupti) ||
        memcmp(&child->startup, &point->startup, sizeof point->startup) != 0)
        child_stop(child);
    Timeline received = {0};
    if ((!child->pid && !start(child, point, &reply->error)) ||
        !exchange(child, request, reply, &received))
        reply->status = STATUS_FAILED;
    if (timeline)
        *timeline = received;
    else
        timeline_free(&received);
    child->used_cupti = uses_cupti;
    // After a fault, a CUDA context stays broken.
    if (reply->status == STATUS_FAILED)
        child_stop(child);
}

// The driver starts far sooner while another process holds it. But that process's context ends
// before the new one's begins, as a GPU may allow only one.
void child_replace(Child *child, const Point *point) {
    Child old = *child;
    Reply reply;
    *child = (Child){.device = old.device};
    child_ask(child, &(Request){ASK_DRIVER, child->device, .point = *point}, &reply, NULL);
    child_stop(&old);
}
