#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "base/units.h"

Path path_in(const char *folder, const char *name) {
    Path path;
    SET_TEXT(path.text, "%s/%s", folder, name);
    return path;
}

Path path_with_suffix(Path path, const char *suffix) {
    APPEND(path.text, "%s", suffix);
    return path;
}

Path printable_path(const char *path) {
    Path shown;
    SET_TEXT(shown.text, "%s", path);
    make_printable(shown.text);
    return shown;
}

Path path_for_shell(const char *path) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-";
    const char *quote = path[strspn(path, plain)] ? "'" : "";
    Path word;
    SET_TEXT(word.text, "%s%s", quote, *path == '-' ? "./" : "");
    for (; *path; path++)
        APPEND(word.text, *path == '\'' ? "'\\'%c" : "%c", *path);
    APPEND(word.text, "%s", quote);
    make_printable(word.text);
    return word;
}

static bool failed_to(const char *verb, const char *path, Error *error) {
    return FAIL(error, "cannot %s %s: %s", verb, path, strerror(errno));
}

// Reads in pieces, because a pipe does not know its size.
static char *read_at_most(FILE *file, size_t most_bytes, size_t *size) {
    char *text = NULL;
    *size = 0;
    for (size_t room = BUFSIZ;; room *= 2) {
        text = must_exist(realloc(text, room + 1));
        *size += fread(text + *size, 1, room - *size, file);
        if (*size < room || *size > most_bytes)
            break;
    }
    text[*size] = '\0';
    return text;
}

char *file_read(const char *path, size_t most_bytes, size_t *size, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        failed_to("read", path, error);
        return NULL;
    }
    size_t length = 0;
    char *text = read_at_most(file, most_bytes, &length);
    bool ok = !ferror(file) || failed_to("read", path, error);
    fclose(file);
    if (ok && length > most_bytes)
        ok = FAIL(error, "%s is over the limit of %s", path, about_size((int64_t)most_bytes).text);
    if (size)
        *size = length;
    if (ok)
        return text;
    free(text);
    return NULL;
}

char *text_file_read(const char *path, size_t most_bytes, Error *error) {
    size_t size = 0;
    char *text = file_read(path, most_bytes, &size, error);
    if (!text ||
        (strlen(text) == size && !starts_with(text, "\xFF\xFE") && !starts_with(text, "\xFE\xFF")))
        return text;
    error_set(error, "%s is UTF-16 or not text; save it as UTF-8", path);
    free(text);
    return NULL;
}

bool is_no_pipe(const char *path, Error *error) {
    struct stat facts;
    return stat(path, &facts) != 0 || S_ISREG(facts.st_mode) ||
           FAIL(error, "cannot read %s: it is not a regular file", path);
}

char *stored_text_read(const char *path, size_t most_bytes, Error *error) {
    return is_no_pipe(path, error) ? text_file_read(path, most_bytes, error) : NULL;
}

bool output_open(Output *output, Path path, Error *error) {
    output->path = path;
    SET_TEXT(output->draft.text, "%s.%d.part", path.text, (int)getpid());
    unlink(output->draft.text);
    output->file = fopen(output->draft.text, "wxe");
    return output->file || failed_to("write", path.text, error);
}

bool output_close(Output *output, Error *error) {
    bool written = !ferror(output->file);
    if (fclose(output->file) == 0 && written && rename(output->draft.text, output->path.text) == 0)
        return true;
    failed_to("write", output->path.text, error);
    unlink(output->draft.text);
    return false;
}

bool file_append(const char *path, const char *text, Error *error) {
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return failed_to("write", path, error);
    off_t before = lseek(file, 0, SEEK_END);
    bool ok = dprintf(file, "%s", text) >= 0 || failed_to("write", path, error);
    if (!ok && ftruncate(file, before) != 0)
        APPEND(error->text, "; its last line is cut off");
    return close(file) == 0 ? ok : failed_to("write", path, error);
}

Path temporary_template(void) {
    const char *temporary = getenv("TMPDIR");
    return path_in(temporary && *temporary == '/' ? temporary : "/tmp", "streamlab-XXXXXX");
}

bool make_folders(const char *path, Error *error) {
    char *walk = new_text("%s/", path);
    bool ok = true;
    for (char *slash = strchr(walk + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = mkdir(walk, 0777) == 0 || errno == EEXIST || failed_to("create", walk, error);
        *slash = '/';
    }
    free(walk);
    return ok;
}

bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool folder_has(const char *folder, const char *name) {
    return access(path_in(folder, name).text, F_OK) == 0;
}

bool is_really(const char *path, unsigned type) {
    struct stat facts;
    return lstat(path, &facts) == 0 && (facts.st_mode & S_IFMT) == type;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts;
    (void)type;
    (void)place;
    return remove(path);
}

bool remove_folder(const char *path, Error *error) {
    return nftw(path, remove_entry, 1, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           failed_to("remove", path, error);
}
