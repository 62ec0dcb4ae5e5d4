#include "explain/account/what_if.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/field.h"
#include "base/printable.h"

#define LARGEST_FACTOR 1000.0
enum { MOST_NEAR = 5 };

bool what_if_parse(const char *text, WhatIfs *list, Error *error) {
    WhatIf asked = {.saves = NAN, .device = NONE};
    const char *colon = strchr(text, ':');
    const char *equals = strrchr(text, '=');
    if (list->count == MOST_WHAT_IFS)
        return FAIL(error, "over the limit of %d questions", MOST_WHAT_IFS);
    if (strlen(text) >= sizeof asked.question)
        return FAIL(error, "it is over %zu characters; a * can stand for part of a long name",
                    sizeof asked.question - 1);
    if (!colon || !equals || equals <= colon + 1)
        return FAIL(error, "'%s' is not CAUSE:PATTERN=FACTOR, such as 'kernel:*gemm*=0.5'", text);
    Label cause = label("%.*s", (int)(colon - text), text);
    Label factor = label("%s", equals + 1);
    if (!choose_word(cause_names, trim(cause.text), "cause", (int *)&asked.cause, error) ||
        !parse_real(trim(factor.text), &asked.factor, error))
        return false;
    if (asked.factor < 0 || asked.factor > LARGEST_FACTOR)
        return FAIL(error, "the factor must be from 0 to %g", LARGEST_FACTOR);
    if (asked.cause == CAUSE_WAIT && asked.factor != 0)
        return FAIL(error, "a wait takes only the factor 0, which drops it");
    char pattern[sizeof asked.question];
    SET_TEXT(pattern, "%.*s", (int)(equals - colon - 1), colon + 1);
    SET_TEXT(asked.pattern, "%s", trim(pattern));
    SET_TEXT(asked.question, "%s", text);
    make_printable(asked.question);
    list->at[list->count++] = asked;
    return true;
}

// A name may have brackets of its own, and the report cuts a long one short with "...".
static bool fits(const char *pattern, const char *name) {
    int stem = (int)strlen(pattern) - (int)strlen("...");
    bool is_cut = stem > 0 && strcmp(pattern + stem, "...") == 0;
    return name && *name &&
           (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0 ||
            (is_cut && strncmp(pattern, name, (size_t)stem) == 0));
}

static bool fits_site(const char *pattern, const Trace *trace, int index) {
    if (index == NONE)
        return false;
    const Site *site = &trace->sites[index];
    char *line = new_text("%s:%d", site->file, site->line);
    bool found = fits(pattern, site->function) || fits(pattern, without_class(site->function)) ||
                 fits(pattern, line) || fits(pattern, basename(line));
    free(line);
    return found;
}

// A kernel goes by its whole name, and as the report shortens it.
static bool fits_name(const char *pattern, const Place *place) {
    char *forms[] = {new_text("%s%s", place->is_before ? BEFORE : "", operator_name(place->name)),
                     bare_name(place->name), short_name(place->name), short_name(place->name)};
    forms[1][strcspn(forms[1], "<")] = '\0';
    forms[2][strcspn(forms[2], "<")] = '\0';
    bool found = !place->is_before && fits(pattern, place->name);
    for (int i = 0; i < COUNT_OF(forms); i++) {
        found |= (i == 0 || !place->is_before) && fits(pattern, forms[i]);
        free(forms[i]);
    }
    return found;
}

// Numbered ranges are known by their stem, which "step *" must match too.
static bool fits_range(const char *pattern, const char *name) {
    size_t length = strlen(name);
    return fits(pattern, name) ||
           (strncmp(pattern, name, length) == 0 && pattern[length] &&
            strchr(" #_-:=", pattern[length]) && strcmp(pattern + length + 1, "*") == 0);
}

// By scope: whether it fits, or one around it does. Free the list.
static bool *find_fitting_scopes(const char *pattern, const Trace *trace) {
    bool *found = NEW(bool, trace->scope_count);
    for (int i = 0; i < trace->scope_count; i++) {
        const Scope *scope = &trace->scopes[i];
        found[i] = (scope->outer != NONE && found[scope->outer]) ||
                   (scope->name != NONE && fits_range(pattern, trace->plan.names->at[scope->name]));
    }
    return found;
}

// A row of the report's tree stands for all that is beneath it, but only by its whole name.
static bool names_a_caller(const char *pattern, const Trace *trace, int path) {
    bool found = false;
    for (; path != NONE && !found; path = trace->call_paths[path].caller) {
        const CallPath *frame = &trace->call_paths[path];
        const char *name = frame->name == NONE ? "" : trace->plan.names->at[frame->name];
        found = strcmp(pattern, name) == 0 ||
                (!strpbrk(pattern, "*?[") && fits_site(pattern, trace, frame->site));
    }
    return found;
}

static bool fits_place(const char *pattern, const Trace *trace, const Place *place) {
    return fits_name(pattern, place) || names_a_caller(pattern, trace, place->call_path) ||
           fits(pattern, place->sync) ||
           (place->sync && fits_site(pattern, trace, place->sync_site)) ||
           fits_site(pattern, trace, place->site) || fits_site(pattern, trace, place->library);
}

// The pairs of letters that the pattern shares with it.
static int likeness(const char *pattern, const char *name) {
    int shared = 0;
    for (const char *at = pattern; at[0] && at[1]; at++)
        shared += strcasestr(name, label("%.2s", at).text) != NULL;
    return shared;
}

static void add_candidate(Names *names, const Trace *trace, const Place *place) {
    char *name = short_name(place->name);
    names_add(names,
              label("%s%.36s%s", place->is_before ? BEFORE : "", name, strlen(name) > 36 ? "*" : "")
                  .text);
    free(name);
    if (place->range != NONE && strlen(trace->plan.names->at[place->range]) < sizeof(Label))
        names_add(names, trace->plan.names->at[place->range]);
    const Site *site = place->site == NONE ? NULL : &trace->sites[place->site];
    if (site && site->line > 0)
        names_add(names, file_and_line(site).text);
}

static void find_near(const Places *places, WhatIf *asked) {
    Names names = {0};
    Cause other = CAUSE_COUNT;
    for (const Place *place = places->at; place < places->at + places->count; place++)
        if (place->cause == asked->cause)
            add_candidate(&names, places->trace, place);
        else if (other == CAUSE_COUNT && fits_name(asked->pattern, place))
            other = place->cause;
    SET_TEXT(asked->near.text, "%s",
             names.count > 0 ? "near names are" : "the window has no time of that cause");
    for (int listed = 0; listed < MOST_NEAR && listed < names.count; listed++) {
        char *best = NULL;
        for (char **name = names.at; name < names.at + names.count; name++)
            if (**name &&
                (!best || likeness(asked->pattern, *name) > likeness(asked->pattern, best)))
                best = *name;
        if (best) {
            APPEND(asked->near.text, "%s '%s'", listed ? "," : "", best);
            *best = '\0';
        }
    }
    if (other != CAUSE_COUNT && names.count > 0)
        APPEND(asked->near.text, ". That name comes under the cause %s", cause_names[other]);
    names_free(&names);
}

void answer_what_if(const Baseline *baseline, const Places *places, WhatIf *asked) {
    double *factors = unit_factors(places);
    bool *scopes = find_fitting_scopes(asked->pattern, places->trace);
    bool any = false;
    for (int i = 0; i < places->count; i++) {
        const Place *place = &places->at[i];
        if (place->cause == asked->cause && ((place->scope != NONE && scopes[place->scope]) ||
                                             fits_place(asked->pattern, places->trace, place))) {
            factors[i] = asked->factor;
            any = true;
        }
    }
    free(scopes);
    if (any) {
        asked->saves = baseline->time - replay_scaled(places, &baseline->machine, factors, NONE);
        return;
    }
    free(factors);
    asked->saves = NAN;
    find_near(places, asked);
}

bool what_ifs_are_answered(WhatIfs *list, Error *error) {
    int count = 0;
    for (int i = 0; i < list->count; i++)
        if (!isnan(list->at[i].saves))
            list->at[count++] = list->at[i];
        else if (count == i)
            error_set(error, "--what-if '%s' matches nothing in the window: %.500s",
                      list->at[i].question, list->at[i].near.text);
    bool all = count == list->count;
    list->count = count;
    return all;
}
