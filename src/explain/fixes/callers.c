// Advice follows the caller. A download in torch.save is no .item(), and a wait in Thrust goes by a
// policy and not by deleting a line. So a call belongs to the recipe of the library that makes it,
// to the general recipe if the user's own line makes it, and otherwise to none.
#include <string.h>

#include "explain/fixes/fix.h"

enum { MOST_SAMPLED = 2000 };

typedef bool Test(const char *text, const char *word);

static bool contains(const char *text, const char *word) {
    return strstr(text, word) != NULL;
}

static bool passes_with_a_word(Test *test, const char *text, const char *words) {
    for (int length = 0; *words; words += length + strspn(words + length, " ")) {
        length = (int)strcspn(words, " ");
        if (test(text, label("%.*s", length, words).text))
            return true;
    }
    return false;
}

static bool site_shows(const Trace *trace, int site, const char *signs) {
    return site != NONE && trace->sites[site].authorship != OF_THE_USER &&
           (passes_with_a_word(contains, trace->sites[site].file, signs) ||
            passes_with_a_word(starts_with, trace->sites[site].function, signs));
}

static bool name_shows(const Trace *trace, int name, const char *signs) {
    return name != NONE && passes_with_a_word(starts_with, trace->plan.names->at[name], signs);
}

static int caller_of(const Trace *trace, int site) {
    return trace->sites[site].caller - 1;
}

// A library that lies further out, such as a trainer's, only runs the code that makes the call.
static bool is_made_by(const Trace *trace, int op, const char *signs) {
    const Origin *origin = &trace->origins[op];
    for (int site = origin->stack;
         site != NONE && trace->sites[site].authorship == OF_THE_FRAMEWORK;
         site = caller_of(trace, site))
        if (site_shows(trace, site, signs))
            return true;
    int task = trace->plan.ops[op].task;
    return site_shows(trace, library_line_of(trace, op), signs) ||
           name_shows(trace, scope_of(trace, origin->scope)->range, signs) ||
           (task != NONE && name_shows(trace, trace->plan.tasks[task].call, signs));
}

static bool is_made_within(const Trace *trace, int op, const char *signs) {
    const Origin *origin = &trace->origins[op];
    for (int site = origin->stack; site != NONE; site = caller_of(trace, site))
        if (site_shows(trace, site, signs))
            return true;
    for (int scope = origin->scope; scope != NONE; scope = scope_of(trace, scope)->outer)
        if (site_shows(trace, scope_of(trace, scope)->library, signs))
            return true;
    return is_made_by(trace, op, signs);
}

static bool is_thin(const Trace *trace, const Site *site) {
    for (const char *const *file = frameworks[trace->framework].thin_files; *file; file++)
        if (starts_with(site->file, *file))
            return true;
    return !*site->file && site_only_passes_on(site);
}

bool is_made_directly(const Trace *trace, int op) {
    const Origin *origin = &trace->origins[op];
    for (int site = origin->stack; site != NONE && trace->sites[site].authorship != OF_THE_USER;
         site = caller_of(trace, site))
        if (!is_thin(trace, &trace->sites[site]))
            return false;
    return library_line_of(trace, op) == NONE && !scope_of(trace, origin->scope)->in_backward;
}

static bool is_for(const Recipe *recipe, const char *form, const Trace *trace) {
    return strcmp(recipe->form, form) == 0 &&
           (strcmp(recipe->frameworks, "any") == 0 ||
            strstr(recipe->frameworks, frameworks[trace->framework].name));
}

bool recipe_covers(const Recipe *recipe, const Trace *trace, int op) {
    for (const Recipe *other = recipes; other->name; other++)
        if (other->within && is_for(other, recipe->form, trace) &&
            is_made_by(trace, op, other->within))
            return other == recipe;
    return !recipe->within && is_made_directly(trace, op);
}

bool is_a_known_wait(const Trace *trace, int op) {
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        if (recipe->within && strstr("read-back no-wait upload-wait", recipe->form) &&
            is_made_by(trace, op, recipe->within))
            return true;
    return false;
}

bool recipe_suits(const Recipe *recipe, const Trace *trace) {
    if (!is_for(recipe, recipe->form, trace))
        return false;
    bool shows = !recipe->within;
    for (int site = 0; site < trace->site_count && !shows; site++)
        shows = site_shows(trace, site, recipe->within);
    for (int name = 0; name < trace->plan.names->count && !shows; name++)
        shows = name_shows(trace, name, recipe->within);
    return shows;
}

// The stride is odd, so that it does not keep to one of two calls that take turns.
static bool is_mostly_within(const Edit *edit, const char *signs) {
    int votes = 0;
    for (int i = 0; i < edit->count; i += 1 + 2 * (edit->count / MOST_SAMPLED))
        votes += is_made_within(edit->trace, edit->blamed[i], signs) ? 1 : -1;
    return votes > 0 || (edit->caller && strcmp(edit->caller, signs) == 0);
}

const Recipe *recipe_for(const Form *form, const Edit *edit) {
    if (edit->selection.recipe)
        return edit->selection.recipe;
    const Recipe *general = NULL;
    for (const Recipe *recipe = recipes; recipe->name; recipe++) {
        if (!is_for(recipe, form->name, edit->trace))
            continue;
        if (!recipe->within)
            general = recipe;
        else if (is_mostly_within(edit, recipe->within))
            return recipe;
    }
    return general;
}
