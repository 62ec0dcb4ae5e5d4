// The account as folded stacks: each place on the path, under the frames that lead to it.
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/printable.h"
#include "explain/account/account.h"

#define FINEST 1e-4 // of the window: what is lighter is gathered under a caller
enum { DEEPEST = 40, LONGEST_NAME_KEPT = 80 }; // so that the last frame always fits

// Places that would have the same frames.
typedef struct {
    int path;
    int place;        // the first of them
    bool is_gathered; // they have different names, or lie further in
    PlaceShare share;
} Fold;

typedef struct {
    Fold *at;
    int count;
} Folds;

static void add_frame(char *text, size_t size, const char *lead, const char *name,
                      const char *tail) {
    append(text, size, "%s", *text ? ";" : "");
    char *added = text + strlen(text);
    append(text, size, "%s%.*s%s", lead, (int)whole_letters(name, LONGEST_NAME_KEPT - strlen(tail)),
           name, tail);
    while ((added = strchr(added, ';')))
        *added = ',';
}

static void add_frame_of(char *text, size_t size, const Trace *trace, const CallPath *path) {
    const Site *site = path->site == NONE ? NULL : &trace->sites[path->site];
    char place[sizeof(Label) + sizeof " ()"] = "";
    if (site && site->line > 0)
        SET_TEXT(place, " (%s)", file_and_line(site).text);
    add_frame(text, size, "", site ? site->function : trace->plan.names->at[path->name], place);
}

// Of a deeper one, the innermost frames.
static void add_call_path(Stack *stack, const Trace *trace, int path) {
    const CallPath *frames[DEEPEST];
    int count = 0;
    for (; path != NONE && count < DEEPEST; path = trace->call_paths[path].caller)
        frames[count++] = &trace->call_paths[path];
    SET_TEXT(stack->frames, "%s", path != NONE ? "..." : "");
    while (count-- > 0)
        add_frame_of(stack->frames, sizeof stack->frames, trace, frames[count]);
}

static void make_stack(Stack *stack, const Places *places, const Fold *fold) {
    const Place *place = &places->at[fold->place];
    stack->cause = place->cause;
    stack->time = fold->share.time;
    stack->count = fold->is_gathered ? NONE : (int)ceil(fold->share.count - 1e-6);
    stack->row = fold->is_gathered ? NONE : fold->share.row;
    add_call_path(stack, places->trace, fold->path);
    bool is_kernel = place->cause == CAUSE_KERNEL || place->cause == CAUSE_COMMUNICATION ||
                     place->cause == CAUSE_LATENCY;
    char *name = is_kernel ? short_name(place->name) : new_text("%s", operator_name(place->name));
    Label lead = label("%s: %s", cause_names[place->cause],
                       place->is_before && !fold->is_gathered ? BEFORE : "");
    add_frame(stack->frames, sizeof stack->frames, lead.text,
              fold->is_gathered ? OTHER_PLACES : name, "");
    free(name);
}

static void add_to(Folds *folds, Ids *keys, const Places *places, Fold own) {
    const Place *place = &places->at[own.place];
    uintptr_t key[] = {(uintptr_t)own.path, place->cause,
                       own.is_gathered ? 0 : (uintptr_t)place->name,
                       !own.is_gathered && place->is_before};
    int index = ids_add(keys, key_of_bytes(key, sizeof key));
    if (index == folds->count) {
        PUSH(folds->at, folds->count, own);
        return;
    }
    Fold *fold = &folds->at[index];
    if (own.share.weight > fold->share.weight / 2)
        fold->share.row = own.share.row;
    fold->share.time += own.share.time;
    fold->share.weight += own.share.weight;
    fold->share.count += own.share.count;
}

static Folds fold_places(const Places *places, const PlaceShare *shares) {
    Folds folds = {.at = NEW(Fold, 1)};
    Ids keys = {0};
    for (int i = 0; i < places->count; i++)
        add_to(&folds, &keys, places,
               (Fold){.path = places->at[i].call_path, .place = i, .share = shares[i]});
    ids_free(&keys);
    return folds;
}

// By path: of all that lies at it or further in. A path comes after its caller. Free the list.
static double *weigh_paths(const Trace *trace, Folds folds) {
    double *weights = NEW(double, trace->call_path_ids.count);
    for (const Fold *fold = folds.at; fold < folds.at + folds.count; fold++)
        if (fold->path != NONE)
            weights[fold->path] += fold->share.weight;
    for (int path = trace->call_path_ids.count - 1; path >= 0; path--)
        if (trace->call_paths[path].caller != NONE)
            weights[trace->call_paths[path].caller] += weights[path];
    return weights;
}

// What is too light goes to its innermost caller that is not.
static Folds gather(const Places *places, Folds folds, const double *weights, double least) {
    Folds kept = {.at = NEW(Fold, 1)};
    Ids keys = {0};
    for (int i = 0; i < folds.count; i++) {
        Fold fold = folds.at[i];
        fold.is_gathered = fold.share.weight < least;
        while (fold.path != NONE && weights[fold.path] < least)
            fold.path = places->trace->call_paths[fold.path].caller;
        if (fold.share.weight > 0)
            add_to(&kept, &keys, places, fold);
    }
    ids_free(&keys);
    return kept;
}

static int longest_first(const void *left, const void *right) {
    const Fold *a = left;
    const Fold *b = right;
    return a->share.time != b->share.time
               ? (a->share.time < b->share.time) - (a->share.time > b->share.time)
               : a->place - b->place;
}

// False if there is no room for them all.
static bool quote_lines(const Trace *trace, const double *weights, double least, Account *account) {
    bool *is_quoted = NEW(bool, trace->site_count);
    account->line_count = 0;
    for (int i = 0; i < trace->call_path_ids.count && account->line_count < MOST_SOURCE_LINES;
         i++) {
        const CallPath *path = &trace->call_paths[i];
        if (path->site == NONE || weights[i] < least || is_quoted[path->site] ||
            !*trace->sites[path->site].text)
            continue;
        is_quoted[path->site] = true;
        SourceLine *line = &account->lines[account->line_count++];
        *line = (SourceLine){.line = trace->sites[path->site].line};
        add_frame_of(line->frame, sizeof line->frame, trace, path);
        SET_TEXT(line->file, "%s", trace->sites[path->site].file);
        SET_TEXT(line->text, "%s", trace->sites[path->site].text);
    }
    free(is_quoted);
    return account->line_count < MOST_SOURCE_LINES;
}

void fold_stacks(const Places *places, const PlaceShare *shares, Account *account) {
    Folds folds = fold_places(places, shares);
    double *weights = weigh_paths(places->trace, folds);
    double window = 0;
    for (int i = 0; i < places->count; i++)
        window += shares[i].time;
    double least = FINEST * fmax(window, 1);
    Folds kept = gather(places, folds, weights, least);
    while (kept.count > MOST_STACKS) {
        free(kept.at);
        kept = gather(places, folds, weights, least *= 2);
    }
    qsort(kept.at, (size_t)kept.count, sizeof *kept.at, longest_first);
    for (account->stack_count = 0; account->stack_count < kept.count; account->stack_count++)
        make_stack(&account->stacks[account->stack_count], places, &kept.at[account->stack_count]);
    while (!quote_lines(places->trace, weights, least, account))
        least *= 2;
    free(weights);
    free(folds.at);
    free(kept.at);
}
