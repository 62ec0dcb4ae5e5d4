#include "recording/import/input.h"

#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/printable.h"

enum { MOST_PACKED = 400 }; // real profiles pack to a 10th or a 60th

static la_ssize_t read_packed(struct archive *archive, Input *input) {
    int size = gzread(input->file, input->packed, PIECE_BYTES);
    int trouble = Z_OK;
    gzerror(input->file, &trouble);
    if (trouble == Z_OK)
        return size;
    archive_set_error(archive, errno, "%s", "reading failed");
    return -1;
}

static la_ssize_t read_zstd(struct archive *archive, Input *input) {
    ZSTD_inBuffer *from = &input->zstd_input;
    ZSTD_outBuffer to = {input->zstd_output, PIECE_BYTES, 0};
    for (bool has_ended = false; to.pos == 0;) {
        if (from->pos == from->size) {
            la_ssize_t size = read_packed(archive, input);
            if (size < 0 || (size == 0 && input->zstd_status == 0))
                return size;
            *from = (ZSTD_inBuffer){input->packed, (size_t)size, 0};
            has_ended = size == 0;
        }
        input->zstd_status = ZSTD_decompressStream(input->zstd, &to, from);
        if (ZSTD_isError(input->zstd_status) || (has_ended && to.pos == 0)) {
            archive_set_error(archive, EIO, "zstd: %s",
                              has_ended ? "cut off" : ZSTD_getErrorName(input->zstd_status));
            return -1;
        }
    }
    return (la_ssize_t)to.pos;
}

static la_ssize_t read_file(struct archive *archive, void *context, const void **bytes) {
    enum { LARGEST_WINDOW_LOG = 31 };
    Input *input = context;
    if (!input->zstd) {
        la_ssize_t size = read_packed(archive, input);
        bool is_zstd =
            !input->has_begun && size >= 4 && memcmp(input->packed, "\x28\xB5\x2F\xFD", 4) == 0;
        input->has_begun = true;
        *bytes = input->packed;
        if (!is_zstd)
            return size;
        input->zstd = must_exist(ZSTD_createDCtx());
        ZSTD_DCtx_setParameter(input->zstd, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
        input->zstd_input = (ZSTD_inBuffer){input->packed, (size_t)size, 0};
        input->zstd_output = NEW(unsigned char, PIECE_BYTES);
    }
    *bytes = input->zstd_output;
    return read_zstd(archive, input);
}

static la_ssize_t read_member(struct archive *member, void *archive, const void **bytes) {
    size_t size = 0;
    la_int64_t offset = 0;
    int status = ARCHIVE_OK;
    while (size == 0 && status == ARCHIVE_OK)
        status = archive_read_data_block(archive, bytes, &size, &offset);
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF)
        return (la_ssize_t)size;
    archive_copy_error(member, archive);
    return -1;
}

static bool cannot_unpack(const Input *input, struct archive *archive, Error *error) {
    int trouble = Z_OK;
    gzerror(input->file, &trouble);
    if (trouble == Z_ERRNO)
        return FAIL(error, "%s", strerror(archive_errno(archive)));
    if (trouble != Z_OK)
        return FAIL(error, "the gzip file is %s; copy it again",
                    trouble == Z_BUF_ERROR ? "cut off" : "damaged");
    const char *reason = archive_error_string(archive);
    error_set(error, "it cannot be unpacked (%.200s); copy it again", reason ? reason : "cut off");
    make_printable(error->text);
    return false;
}

static struct archive *new_unpacker(void) {
    struct archive *archive = must_exist(archive_read_new());
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

static bool is_within_limits(const Input *input, Error *error) {
    int64_t unpacked = MAX(input->all_unpacked, archive_filter_bytes(input->archive, 0));
    if (unpacked > LARGEST_PROFILE)
        return FAIL(error, "it unpacks to over the limit of %s", about_size(LARGEST_PROFILE).text);
    return unpacked < 4 * LONGEST_VALUE || gzoffset(input->file) < 0 ||
           unpacked / MOST_PACKED < gzoffset(input->file) ||
           FAIL(error, "it unpacks to over the limit of %d times its size", MOST_PACKED);
}

bool input_next(Input *input, Error *error) {
    la_ssize_t size = archive_read_data(input->member, input->piece, PIECE_BYTES);
    input->size = (int)MAX(0, size);
    input->unpacked += input->size;
    input->all_unpacked += input->size;
    return (size >= 0 || cannot_unpack(input, input->member, error)) &&
           is_within_limits(input, error);
}

bool input_write_rest(Input *input, FILE *out, Error *error) {
    while (input->size > 0 &&
           fwrite(input->piece, 1, (size_t)input->size, out) == (size_t)input->size)
        if (!input_next(input, error))
            return false;
    return (input->size == 0 && fflush(out) == 0) ||
           FAIL(error, "cannot unpack it under TMPDIR: %s", strerror(errno));
}

static bool open_member(Input *input, struct archive_entry *entry, Error *error) {
    const char *name = archive_entry_pathname(entry); // NULL if this locale cannot spell it
    SET_TEXT(input->name, "%s", name ? name : "?");
    make_printable(input->name);
    input->unpacked = 0;
    input->member = new_unpacker();
    int status = archive_read_open(input->member, input->archive, NULL, read_member, NULL);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(input->member, &entry);
    if (status == ARCHIVE_OK)
        return input_next(input, error);
    return (status == ARCHIVE_EOF || cannot_unpack(input, input->member, error)) &&
           is_within_limits(input, error);
}

bool input_next_member(Input *input, Error *error) {
    while (input->size > 0) // what is passed over counts toward the limits too
        if (!input_next(input, error))
            return false;
    archive_read_free(input->member);
    input->member = NULL;
    struct archive_entry *entry = NULL;
    int status = archive_read_next_header(input->archive, &entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        return open_member(input, entry, error);
    return status == ARCHIVE_EOF || cannot_unpack(input, input->archive, error);
}

bool input_open(Input *input, const char *path, Error *error) {
    struct stat facts;
    *input = (Input){.path = path,
                     .packed = NEW(unsigned char, PIECE_BYTES),
                     .piece = NEW(unsigned char, PIECE_BYTES),
                     .archive = new_unpacker()};
    path = strcmp(path, STANDARD_INPUT) == 0 ? "/dev/stdin" : path;
    if (stat(path, &facts) == 0 && facts.st_size > LARGEST_PROFILE)
        return FAIL(error, "it is over the limit of %s", about_size(LARGEST_PROFILE).text);
    input->file = gzopen(path, "rbe");
    if (!input->file)
        return FAIL(error, "%s", strerror(errno));
    archive_read_support_format_tar(input->archive);
    archive_read_support_format_zip_streamable(input->archive);
    return (archive_read_open(input->archive, input, NULL, read_file, NULL) == ARCHIVE_OK ||
            cannot_unpack(input, input->archive, error)) &&
           input_next_member(input, error);
}

void input_close(Input *input) {
    archive_read_free(input->member);
    archive_read_free(input->archive);
    gzclose(input->file);
    ZSTD_freeDCtx(input->zstd);
    free(input->zstd_output);
    free(input->packed);
    free(input->piece);
}

bool input_starts_with(const Input *input, const char *text) {
    return (size_t)input->size >= strlen(text) && memcmp(input->piece, text, strlen(text)) == 0;
}

bool input_is_archive(const Input *input) {
    int format = archive_format(input->archive);
    return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
}

static bool is_packed(const Input *input) {
    return !gzdirect(input->file) || input->zstd || input_is_archive(input) ||
           archive_filter_count(input->archive) > 1;
}

bool input_is_plain_file(const Input *input) {
    Error unused;
    return !is_packed(input) && strcmp(input->path, STANDARD_INPUT) != 0 &&
           is_no_pipe(input->path, &unused);
}

const char *input_shown_as(const Input *input) {
    return strcmp(input->path, STANDARD_INPUT) == 0 ? "standard input" : input->path;
}
