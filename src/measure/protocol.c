#include "measure/protocol.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/interrupt.h"

enum { POLL_MS = 100 };

bool send_bytes(int socket, const void *bytes, size_t size) {
    for (size_t sent = 0; sent < size;) {
        ssize_t more = send(socket, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL);
        if (more < 0)
            return false;
        sent += (size_t)more;
    }
    return true;
}

bool receive_bytes(int socket, void *bytes, size_t size, int64_t deadline_ns) {
    for (size_t received = 0; received < size;) {
        if (interrupted() || now_ns() > deadline_ns)
            return false;
        int ready = poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, POLL_MS);
        if (ready == 0 || (ready < 0 && errno == EINTR))
            continue;
        ssize_t more = recv(socket, (char *)bytes + received, size - received, 0);
        if (more <= 0)
            return false;
        received += (size_t)more;
    }
    return true;
}

ExitStatus serve_parent(void) {
    // Ctrl-C reaches both processes. The parent decides, and the child never outlives it.
    signal(SIGINT, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Request request;
    bool connected = true;
    while (connected && receive_bytes(CHILD_SOCKET, &request, sizeof request, INT64_MAX)) {
        Reply reply = {0};
        Timeline timeline = {0};
        backend_answer(&request, &reply, &timeline);
        reply.span_count = timeline.count;
        connected = send_bytes(CHILD_SOCKET, &reply, sizeof reply) &&
                    send_bytes(CHILD_SOCKET, timeline.spans, (size_t)timeline.count * sizeof(Span));
        timeline_free(&timeline);
    }
    return EXIT_DONE;
}
