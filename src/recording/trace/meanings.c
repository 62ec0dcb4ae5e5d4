// What a sample's stack and state say that its thread was doing. A function that is on the stack of
// some call that issues work is on the way to that work, and any other is work of the host's.
#include <string.h>

#include "base/alloc.h"
#include "recording/trace/samples.h"

#define LOADER_FILE "torch/utils/data/dataloader.py"
#define FETCHER_FILE "torch/utils/data/_utils/fetch.py" // only a loader with no workers calls it

struct Meanings {
    const Trace *trace;
    Names *names;
    Ids issuers; // the functions on the stack of any call that issues work, and their lines there
};

// Names are kept once each, so their addresses will do.
static uint64_t key_of_function(const Site *site) {
    uintptr_t parts[] = {(uintptr_t)site->file, (uintptr_t)site->function};
    return key_of_bytes(parts, sizeof parts);
}

static uint64_t key_of_line(const Site *site) {
    return key_of_function(site) + (uint64_t)site->line + 1;
}

Meanings *meanings_open(const Trace *trace, Names *names) {
    Meanings *meanings = NEW(Meanings, 1);
    *meanings = (Meanings){.trace = trace, .names = names};
    bool *is_taken = NEW(bool, trace->site_count);
    for (int i = 0; i < trace->plan.op_count; i++)
        for (int site = action_is_work(trace->plan.ops[i].action) ? trace->origins[i].stack : NONE;
             site != NONE && !is_taken[site]; site = trace->sites[site].caller - 1) {
            is_taken[site] = true;
            ids_add(&meanings->issuers, key_of_function(&trace->sites[site]));
            ids_add(&meanings->issuers, key_of_line(&trace->sites[site]));
        }
    free(is_taken);
    return meanings;
}

void meanings_close(Meanings *meanings) {
    ids_free(&meanings->issuers);
    free(meanings);
}

// The part of a stack from its outermost function that issues nothing inwards.
typedef struct {
    int outermost[OF_THE_USER + 1]; // in that part, by Authorship; or NONE
    bool is_in_loader, fetches, awaits_workers;
} HostWork;

static HostWork host_work_in(const Meanings *meanings, int stack) {
    HostWork work = {.outermost = {NONE, NONE, NONE}};
    int so_far[] = {NONE, NONE, NONE};
    HostWork below_user = work; // for a thread that issues nothing
    bool issues = false;
    for (int at = stack; at != NONE; at = meanings->trace->sites[at].caller - 1) {
        const Site *site = &meanings->trace->sites[at];
        if (so_far[OF_THE_USER] == NONE && site->authorship == OF_THE_USER)
            memcpy(below_user.outermost, so_far, sizeof so_far);
        so_far[site->authorship] = at;
        if (ids_find(&meanings->issuers, key_of_function(site)) == NONE)
            memcpy(work.outermost, so_far, sizeof so_far);
        else
            issues = true;
        bool is_loaders = strcmp(site->file, LOADER_FILE) == 0;
        work.is_in_loader |= is_loaders;
        work.fetches |= strcmp(site->file, FETCHER_FILE) == 0;
        work.awaits_workers |=
            is_loaders && strcmp(without_class(site->function), "_get_data") == 0;
    }
    if (!issues && so_far[OF_THE_USER] != NONE)
        memcpy(work.outermost, below_user.outermost, sizeof so_far);
    return work;
}

// The user's function is known by the line that calls it, where that is the user's too. Only a
// framework's line that issues work is sure to be dispatch: torch.save also writes a file.
static void name_work(const Meanings *meanings, int stack, HostWork work, Scope *scope) {
    static const Doing doings[] = {[OF_THE_FRAMEWORK] = DOING_UNKNOWN,
                                   [OF_A_LIBRARY] = DOING_HELPER,
                                   [OF_THE_USER] = DOING_OWN_WORK};
    const Trace *trace = meanings->trace;
    int title = NONE;
    for (int author = OF_THE_USER; author >= 0 && title == NONE; author--)
        title = work.outermost[author];
    const Site *site = &trace->sites[title == NONE ? stack : title];
    if (title != NONE)
        scope->doing = doings[site->authorship];
    else if (site->authorship == OF_THE_FRAMEWORK &&
             ids_find(&meanings->issuers, key_of_line(site)) != NONE)
        scope->doing = DOING_DISPATCH;
    scope->title = names_add(meanings->names, site->function);
    if (scope->doing == DOING_OWN_WORK && site->caller &&
        trace->sites[site->caller - 1].authorship == OF_THE_USER) {
        scope->inner = scope->site;
        scope->site = trace->lines[site->caller - 1].own;
    }
}

Scope meaning_of(const Meanings *meanings, int stack, SampledState state) {
    static const char *const titles[STATE_COUNT] = {
        [STATE_COLLECTING] = COLLECTING, [STATE_SLEEP] = ASLEEP,
        [STATE_LOCK] = ON_A_LOCK,        [STATE_GIL] = ON_THE_GIL,
        [STATE_FILE] = "file or socket", [STATE_PROCESS] = "child process",
        [STATE_SYSTEM] = "the system"};
    const Trace *trace = meanings->trace;
    Scope scope = *scope_of(trace, NONE);
    HostWork work = host_work_in(meanings, stack);
    if (stack != NONE) {
        scope.site = trace->lines[stack].own;
        scope.call_path = trace->lines[stack].call_path;
        scope.library = trace->lines[stack].library;
    }
    for (int at = stack; at != NONE && scope.name == NONE; at = trace->sites[at].caller - 1)
        if (trace->sites[at].range)
            scope.name = scope.range = names_add(meanings->names, trace->sites[at].range);
    if (work.is_in_loader)
        scope.name = scope.range = names_add(meanings->names, DATA_LOADER);
    scope.takes_batch = work.is_in_loader && !work.fetches;
    if (titles[state]) {
        scope.doing = state == STATE_COLLECTING ? DOING_OWN_WORK : DOING_BLOCKED;
        bool awaits_workers =
            work.awaits_workers && state != STATE_COLLECTING && state != STATE_GIL;
        scope.title = names_add(meanings->names, awaits_workers ? LOADERS_WORKERS : titles[state]);
    } else if (stack != NONE) {
        name_work(meanings, stack, work, &scope);
    }
    return scope;
}
