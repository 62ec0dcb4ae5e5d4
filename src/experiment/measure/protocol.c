#include "experiment/measure/protocol.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "experiment/own/program.h"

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

// The image and the symbol follow it.
typedef struct {
    ProgramKey key;
    size_t image_size, symbol_size;
    Bounds bounds;
    bool is_host_code;
} ProgramHeader;

bool send_request(int socket, Request request, int first_program) {
    request.program_count = program_count() - first_program;
    bool ok = send_bytes(socket, &request, sizeof request);
    for (int i = first_program; ok && i < program_count(); i++) {
        const Program *program = program_at(i);
        ProgramHeader header = {program->key, program->image_size,
                                strlen(program->entry.symbol) + 1, program->entry.bounds,
                                program->is_host_code};
        ok = send_bytes(socket, &header, sizeof header) &&
             send_bytes(socket, program->image, header.image_size) &&
             send_bytes(socket, program->entry.symbol, header.symbol_size);
    }
    return ok;
}

static bool receive_program(void) {
    ProgramHeader header;
    if (!receive_bytes(CHILD_SOCKET, &header, sizeof header, INT64_MAX))
        return false;
    Program program = {.key = header.key,
                       .is_host_code = header.is_host_code,
                       .image = NEW(char, header.image_size),
                       .image_size = header.image_size,
                       .entry = {.symbol = NEW(char, header.symbol_size), .bounds = header.bounds}};
    program_add(&program);
    return receive_bytes(CHILD_SOCKET, program.image, header.image_size, INT64_MAX) &&
           receive_bytes(CHILD_SOCKET, program.entry.symbol, header.symbol_size, INT64_MAX);
}

static bool receive_request(Request *request) {
    bool ok = receive_bytes(CHILD_SOCKET, request, sizeof *request, INT64_MAX);
    for (int i = 0; ok && i < request->program_count; i++)
        ok = receive_program();
    return ok;
}

ExitStatus serve_parent(void) {
    // Ctrl-C reaches both processes. The parent decides, and the child never outlives it.
    signal(SIGINT, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Request request;
    bool connected = true;
    while (connected && receive_request(&request)) {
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
