#include "results/store.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/memo.h"
#include "results/row.h"
#include "results/traced.h"

#define PARENT "results"

static const Field sample_fields[] = {
    {"round", FIELD_INT, MEMBER(Sample, round)},
    {"wall_us", FIELD_REAL, MEMBER(Sample, reading.wall)},
    {"submit_us", FIELD_REAL, MEMBER(Sample, reading.submit)},
    {"span_us", FIELD_REAL, MEMBER(Sample, reading.span)},
    {"peak", FIELD_INT, MEMBER(Sample, reading.peak)},
    {"process", FIELD_INT, MEMBER(Sample, process)},
    {"probe", FIELD_REAL, MEMBER(Sample, reading.probe)},
    {"busy", FIELD_INT, MEMBER(Sample, busy)},
    {0},
};

// Lines are gathered in memory, to reach their file in one piece.
static bool lines_append(Memo *lines, const char *folder, const char *name, Error *error) {
    char *text = memo_close(lines);
    bool ok = file_append(path_in(folder, name).text, text, error);
    free(text);
    return ok;
}

static bool already_used(const char *folder, Error *error) {
    return FAIL(error, "%s is not empty, and a run never overwrites another; choose a new folder",
                folder);
}

// The nearest folder that exists, at or above `folder`, must take new files.
static bool can_be_made(const char *folder, Error *error) {
    char *copy = new_text("%s", folder);
    char *nearest = copy;
    while (access(nearest, F_OK) != 0 && errno == ENOENT && strcmp(nearest, ".") != 0)
        nearest = dirname(nearest);
    bool ok = access(nearest, W_OK) == 0 ||
              FAIL(error, "cannot write in %s: %s", nearest, strerror(errno));
    free(copy);
    return ok;
}

bool store_is_free(const char *folder, Error *error) {
    if (!can_be_made(folder ? folder : PARENT, error))
        return false;
    if (!folder)
        return true;
    if (!*folder)
        return FAIL(error, "the results folder has no name");
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT || FAIL(error, "cannot use %s: %s", folder, strerror(errno));
    int entries = 0;
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        entries += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return entries == 0 || already_used(folder, error);
}

// mkdir is atomic, so runs that start in the same second, on any node, get different folders.
static bool make_dated_folder(const char *stem, Path *folder, Error *error) {
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime(&now));
    for (int attempt = 1;; attempt++) {
        SET_TEXT(folder->text, PARENT "/%s-%s%s", date, stem,
                 attempt > 1 ? label("-%d", attempt).text : "");
        if (mkdir(folder->text, 0777) == 0)
            return true;
        if (errno != EEXIST)
            return FAIL(error, "cannot create %s: %s", folder->text, strerror(errno));
    }
}

bool store_headers(const char *folder, Error *error) {
    Memo lines;
    row_write_header(memo_open(&lines));
    if (!lines_append(&lines, folder, "summary.csv", error))
        return false;
    fputs("point,", memo_open(&lines));
    fields_write_names(lines.out, sample_fields);
    fputc('\n', lines.out);
    if (!lines_append(&lines, folder, "samples.csv", error))
        return false;
    fields_write_names(memo_open(&lines), proof_fields);
    fputc('\n', lines.out);
    return lines_append(&lines, folder, "cures.csv", error);
}

// A file's name, made safe for a folder's.
static Label stem_of(const char *path) {
    const char *slash = strrchr(path, '/');
    Label stem = label("%s", slash ? slash + 1 : path);
    char *dot = strrchr(stem.text, '.');
    if (dot && dot != stem.text)
        *dot = '\0';
    for (char *letter = stem.text; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '-';
    return stem;
}

bool store_make_folder(const char *asked, const char *path, Path *folder, Error *error) {
    if (!asked)
        return make_folders(PARENT, error) && make_dated_folder(stem_of(path).text, folder, error);
    SET_TEXT(folder->text, "%s", asked);
    return make_folders(asked, error);
}

void store_as_latest(const char *folder) {
    const char *name = folder + strlen(PARENT "/");
    Path draft = path_with_suffix(path_in(PARENT, ".latest-"), name);
    if (symlink(name, draft.text) != 0 || rename(draft.text, PARENT "/latest") != 0) {
        tell("warning: cannot link " PARENT "/latest: %s", strerror(errno));
        unlink(draft.text);
    }
}

bool store_claim(const char *asked, const char *path, Path *folder, Error *error) {
    if (!store_make_folder(asked, path, folder, error))
        return false;
    // Of two runs given the same folder, the one that makes this owns it.
    if (mkdir(path_in(folder->text, "timelines").text, 0777) != 0)
        return errno == EEXIST
                   ? already_used(folder->text, error)
                   : FAIL(error, "cannot write in %s: %s", folder->text, strerror(errno));
    return true;
}

bool store_create(const char *asked, const char *path, Path *folder, Error *error) {
    bool claimed = store_claim(asked, path, folder, error);
    if (claimed && !asked)
        store_as_latest(folder->text);
    return claimed;
}

// Whatever else has come into it stays.
void store_abandon(const char *folder, bool keeps_folder) {
    static const char *const made[] = {"summary.csv", "samples.csv", "cures.csv",
                                       "timelines",   "meta.json",   RECORDING_FILE};
    for (int i = 0; i < COUNT_OF(made); i++)
        remove(path_in(folder, made[i]).text);
    if (!keeps_folder)
        rmdir(folder);
}

static bool store_samples(const char *folder, const Row *row, const Outcome *outcome,
                          Error *error) {
    Memo lines;
    memo_open(&lines);
    for (int i = 0; i < outcome->figures.samples; i++) {
        fprintf(lines.out, "%d,", row->number);
        fields_write_cells(lines.out, sample_fields, &outcome->samples[i]);
        fputc('\n', lines.out);
    }
    return lines_append(&lines, folder, "samples.csv", error);
}

bool store_row(const char *folder, const Row *row, const Outcome *outcome, Error *error) {
    // The row goes last: a point that the summary lists has all its files.
    const char *predicted_for = row->source == SOURCE_PREDICTED ? row->device : NULL;
    if (status_has_figures(outcome->status) && outcome->timeline->count > 0 &&
        !timeline_write(outcome->timeline, predicted_for, timeline_path(folder, row->number),
                        error))
        return false;
    if (status_has_figures(outcome->status) && !store_samples(folder, row, outcome, error))
        return false;
    Memo lines;
    row_write(memo_open(&lines), row);
    return lines_append(&lines, folder, "summary.csv", error);
}

bool store_proof(const char *folder, const Proof *proof, Error *error) {
    Memo lines;
    fields_write_cells(memo_open(&lines), proof_fields, proof);
    fputc('\n', lines.out);
    return lines_append(&lines, folder, "cures.csv", error);
}

bool store_in_order(const Results *results, Error *error) {
    Output output;
    if (!output_open(&output, path_in(results->folder, "summary.csv"), error))
        return false;
    row_write_header(output.file);
    for (int i = 0; i < results->row_count; i++)
        row_write(output.file, &results->rows[i]);
    return output_close(&output, error);
}
