#include "cli/shared_folder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "results/store.h"

#define RANKS "ranks"
#define ENDED "ended"
#define CLAIMED "claimed"

typedef struct {
    int ranks, ended;
} Count;

static Count count_ranks(const char *out) {
    Path ranks = path_in(out, RANKS);
    DIR *listing = opendir(ranks.text);
    Count count = {0};
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        if (isdigit((unsigned char)*entry->d_name)) {
            count.ranks++;
            count.ended += folder_has(path_in(ranks.text, entry->d_name).text, ENDED);
        }
    if (listing)
        closedir(listing);
    return count;
}

// mkdir is atomic, on a shared disk too.
static bool claim(Path path, Error *error) {
    return mkdir(path.text, 0777) == 0 ||
           FAIL(error, "cannot create %s: %s", path.text, strerror(errno));
}

bool shared_folder_join(const char *out, int rank, Path *own, Error *error) {
    Path ranks = path_in(out, RANKS);
    *own = path_in(ranks.text, label("%d", rank).text);
    bool is_joined_already = is_folder(own->text) || folder_has(ranks.text, CLAIMED);
    if (!store_is_free(out, error) && (is_joined_already || !is_folder(ranks.text)))
        return false;
    return make_folders(ranks.text, error) && claim(*own, error);
}

bool shared_folder_has_others(const char *out) {
    return count_ranks(out).ranks > 1;
}

void shared_folder_leave(const char *out, const Path *own) {
    rmdir(own->text);
    rmdir(path_in(out, RANKS).text);
}

JobEnd shared_folder_end(const Arguments *arguments, const Path *own) {
    Error error;
    Path ranks = path_in(arguments->out, RANKS);
    if (!claim(path_in(own->text, ENDED), &error)) {
        tell("%s", error.text);
        return JOB_NOT_EXPLAINED;
    }
    Count count = count_ranks(arguments->out);
    if (count.ended < count.ranks || !claim(path_in(ranks.text, CLAIMED), &error))
        return OTHERS_GO_ON;
    Path folder;
    Arguments live = *arguments;
    live.is_of_a_live_job = true;
    if (explain_and_store((char *[]){ranks.text}, 1, &live, &folder) != EXIT_DONE) {
        tell("the ranks' recordings are kept in %s", ranks.text);
        return JOB_NOT_EXPLAINED;
    }
    if (!remove_folder(ranks.text, &error)) // the job's own recording holds them all
        tell("warning: %s", error.text);
    return JOB_EXPLAINED;
}
