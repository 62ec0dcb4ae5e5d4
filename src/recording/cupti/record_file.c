#include "recording/cupti/record_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "recording/record_log.h"

enum { MOST_MAP_BYTES = 1 << 26 };

static Path path;
static RecordLog *call_log, *work_log;
static long most;
static atomic_bool has_new_stacks;

static int create(const char *suffix) {
    return open(path_with_suffix(path, suffix).text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                S_IRUSR | S_IWUSR);
}

bool record_file_open(const char *folder) {
    path = path_in(folder ? folder : "", "XXXXXX" RECORDS_SUFFIX);
    int calls = folder ? mkostemps(path.text, (int)strlen(RECORDS_SUFFIX), O_CLOEXEC)
                       : open("/dev/null", O_WRONLY | O_CLOEXEC);
    int work = folder && calls >= 0 ? create(WORK_SUFFIX) : calls;
    if (work < 0)
        return false;
    most = most_records();
    call_log = record_log_open(calls);
    work_log = record_log_open(work);
    return true;
}

// It is written first, since a page with no room on the disk would kill the program.
Board *record_file_open_board(Error *error) {
    int file = create(BOARD_SUFFIX);
    Board *board = file >= 0 && write(file, &(Board){0}, sizeof *board) == sizeof *board
                       ? mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (board == MAP_FAILED)
        error_set(error, "cannot write under TMPDIR: %s", strerror(errno));
    if (file >= 0)
        close(file);
    if (board == MAP_FAILED)
        return NULL;
    board->process = getpid();
    board->address = (uintptr_t)board;
    return board;
}

void record_file_put(Record record, const char *name) {
    bool is_activity = record_is_work(&record) || record.kind == RECORD_MARKER;
    record_log_put(is_activity ? work_log : call_log, record, name);
}

uint32_t record_file_put_stack(const uint64_t *frames, int count, const Names *texts) {
    has_new_stacks = true;
    return record_log_put_stack(call_log, frames, count, texts);
}

bool record_file_is_full(void) {
    return record_log_count(call_log) + record_log_count(work_log) > most;
}

void record_file_save(void) {
    record_log_save(work_log);
    record_log_save(call_log);
}

void record_file_end(void) {
    record_log_end(work_log);
    record_log_end(call_log);
}

void record_file_note(const char *what) {
    record_file_put((Record){.kind = RECORD_TROUBLE, .variety = 1}, what);
}

// If it cannot be copied, the stacks give no lines.
void record_file_save_maps(void) {
    Error unused;
    Output output;
    char *maps = atomic_exchange(&has_new_stacks, false)
                     ? file_read("/proc/self/maps", MOST_MAP_BYTES, NULL, &unused)
                     : NULL;
    if (maps && output_open(&output, path_with_suffix(path, MAPS_SUFFIX), &unused)) {
        fputs(maps, output.file);
        output_close(&output, &unused);
    }
    free(maps);
}
