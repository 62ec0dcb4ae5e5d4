// A trace with too many records is cut at one moment in all its files. Reading each until there is
// no more room would keep calls and lose their work.
#include "recording/tracer/collect.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/stats.h"

#define SAFE_SHARE 0.9 // sites and stand-ins for missing calls are added to what is read
enum { ONE_IN = 64 };

typedef struct {
    long records;
    double *times; // of one record in ONE_IN
    int count;
} Census;

// A record with no time of its own goes with the one before it.
static void take_times(const char *path, Census *census) {
    FILE *file = fopen(path, "rb");
    int64_t time = 0;
    for (Record record; file && fread(&record, sizeof record, 1, file) == 1;) {
        if (record.kind == RECORD_NAME && fseek(file, MAX(0, record.amount), SEEK_CUR) != 0)
            break;
        time = record.start > 0 ? record.start : time;
        if (census->records++ % ONE_IN == 0)
            PUSH(census->times, census->count, (double)time);
    }
    if (file)
        fclose(file);
}

static void estimate_records(const char *path, Census *census) {
    struct stat facts;
    census->records += stat(path, &facts) == 0 ? facts.st_size / (long)sizeof(Record) : 0;
}

// What cannot be read here is reported when it is collected.
static Census census_of(const char *folder, const Names *processes,
                        void (*take)(const char *path, Census *census)) {
    static const char *const suffixes[] = {"", WORK_SUFFIX, SAMPLES_SUFFIX};
    Census census = {0};
    for (int process = 0; process < processes->count; process++)
        for (int i = 0; i < COUNT_OF(suffixes); i++) {
            Error unused;
            Path path = path_with_suffix(path_in(folder, processes->at[process]), suffixes[i]);
            if (is_no_pipe(path.text, &unused))
                take(path.text, &census);
        }
    return census;
}

int64_t moment_to_cut(const char *folder, const Names *processes, long most) {
    long safe = (long)(SAFE_SHARE * (double)most);
    if (census_of(folder, processes, estimate_records).records <= safe)
        return INT64_MAX;
    Census census = census_of(folder, processes, take_times);
    sort_values(census.times, census.count);
    bool has_too_many = census.times && safe / ONE_IN < census.count;
    double moment = has_too_many ? census.times[safe / ONE_IN] : INFINITY;
    free(census.times);
    return moment < (double)INT64_MAX ? (int64_t)moment : INT64_MAX;
}
