#include "recording/merge.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "plan/timeline.h"
#include "recording/communication.h"
#include "recording/rank.h"
#include "recording/sites.h"

// What a part's numbers become in the job.
typedef struct {
    uint32_t *names, *sites; // a site's number starts from 1
    uint32_t site_count;
    int first_process;
} Numbers;

int tensorboard_stem(const char *name) {
    const char *ending = strstr(name, ".pt.trace");
    const char *time = ending ? memrchr(name, '.', (size_t)(ending - name)) : NULL;
    return time ? (int)(time - name) : 0;
}

bool names_a_host(const char *name) {
    for (const char *at = strchr(name, '_'); at; at = strchr(at + 1, '_')) {
        const char *end = at + 1 + strspn(at + 1, "0123456789");
        if (end > at + 1 && *end == '.' &&
            (isdigit((unsigned char)end[1]) || tensorboard_stem(at) > 0))
            return true;
    }
    return false;
}

// As in "rank3.json", "worker_12.pt.trace.json" or "ranks/3". NONE if it has none.
static int rank_in_name(const char *name) {
    static const char *const words[] = {"rank", "worker"};
    for (int i = 0; i < COUNT_OF(words); i++)
        for (const char *at = name + strlen(name); at-- > name;) {
            if (strncasecmp(at, words[i], strlen(words[i])) != 0)
                continue;
            const char *number = at + strlen(words[i]) + strspn(at + strlen(words[i]), "s_-/.");
            if (isdigit((unsigned char)*number) && strspn(number, "0123456789") < 7)
                return (int)strtol(number, NULL, 10);
        }
    return NONE;
}

static void add_what_the_part_implies(Recording *part, const char *name) {
    if (part->processes == 1 && !recording_fact(part, RECORD_RANK) && rank_in_name(name) != NONE)
        recording_add(part, (Record){.amount = rank_in_name(name), .kind = RECORD_RANK});
    if (part->processes == 1 && !names_a_host(basename(name)))
        recording_add(part, (Record){.name = (uint32_t)span_name_add(&part->names, basename(name)),
                                     .kind = RECORD_SOURCE});
    bool has_clocks = recording_fact(part, RECORD_CLOCK);
    for (int process = 0; process < part->processes && !has_clocks; process++)
        recording_add(
            part,
            (Record){.start = part->zero, .process = (uint16_t)process, .kind = RECORD_CLOCK});
}

static uint32_t site_in_job(const Numbers *numbers, uint32_t site) {
    return site > 0 && site <= numbers->site_count ? numbers->sites[site - 1] : 0;
}

static void take_sites(Recording *job, const Recording *part, Numbers *numbers) {
    for (const Record *fact = part->facts.at; fact < part->facts.at + part->facts.count; fact++) {
        if (fact->kind != RECORD_SITE)
            continue;
        Site site = site_of_record(fact, &part->names);
        site.caller = (int)site_in_job(numbers, (uint32_t)site.caller);
        numbers->sites[numbers->site_count++] = recording_add_site(job, site);
    }
}

static void take_records(Recording *job, Records records, const Numbers *numbers) {
    for (int i = 0; i < records.count; i++) {
        Record record = records.at[i];
        bool has_site = record.kind == RECORD_CALL || record.kind == RECORD_SAMPLE ||
                        (record.kind == RECORD_RANGE && record.variety == RANGE_FRAME);
        if (has_site)
            record.id = site_in_job(numbers, record.id);
        if (record_is_named(&record))
            record.name = numbers->names[record.name];
        if (record.kind == RECORD_CLOCK)
            record.owner += (uint32_t)numbers->first_process;
        record.process = (uint16_t)(record.process + numbers->first_process);
        if (record.kind != RECORD_SITE)
            recording_add(job, record);
    }
}

bool job_has_room_for(long records, Error *error) {
    return records < MOST_RECORDS ||
           FAIL(error,
                "together they are over the limit of %d records; explain fewer ranks, or "
                "profile fewer steps",
                MOST_RECORDS);
}

static bool has_room_for(const Recording *job, const Recording *part, Error *error) {
    if (!job_has_room_for(recording_size(job) + recording_size(part) + part->processes, error))
        return false;
    return job->processes + part->processes <= UINT16_MAX ||
           FAIL(error, "together they are over the limit of %d processes", UINT16_MAX);
}

bool recording_append(Recording *job, Recording *part, const char *name, Error *error) {
    bool fits = has_room_for(job, part, error);
    if (fits) {
        add_what_the_part_implies(part, name);
        Numbers numbers = {.names = NEW(uint32_t, part->names.count),
                           .sites = NEW(uint32_t, part->facts.count),
                           .first_process = job->processes};
        for (int i = 0; i < part->names.count; i++)
            numbers.names[i] = (uint32_t)span_name_add(&job->names, part->names.at[i]);
        take_sites(job, part, &numbers);
        const Records lists[] = {part->facts, part->calls, part->work, part->ranges, part->samples};
        for (int i = 0; i < COUNT_OF(lists); i++)
            take_records(job, lists[i], &numbers);
        job->zero = job->processes == 0 ? part->zero : job->zero;
        job->processes += part->processes;
        if (!strstr(job->note.text, part->note.text))
            recording_note(job, "%s", part->note.text);
        free(numbers.names);
        free(numbers.sites);
    }
    recording_free(part);
    *part = (Recording){0};
    return fits;
}

bool recording_is_one_job(const Recording *job, const char *one, const char *another,
                          Error *error) {
    Ids ranks = communicating_processes(job);
    int count = ranks.count;
    ids_free(&ranks);
    return count > 1 ||
           FAIL(
               error,
               "it holds several profiles, such as %.200s and %.200s, and they have no collectives "
               "that make them one job; explain each by itself",
               one, another);
}
