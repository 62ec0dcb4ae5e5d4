// Which frames of a live trace's stacks are the user's, and so which lines each stack is known by.
#include <string.h>

#include "base/alloc.h"
#include "recording/trace/builder.h"

static bool is_from_text(const Site *site) {
    return strcmp(site->file, "<string>") == 0;
}

// Code that comes from a text is the user's only if `python -c` began with it, and multiprocessing
// did not write that command. A site comes after its caller.
static void disown_generated_code(Site *sites, int count) {
    for (const Site *site = sites; site < sites + count; site++)
        if (site->caller && is_from_text(&sites[site->caller - 1]) &&
            (strcmp(site->function, "spawn_main") == 0 || strstr(site->file, "forkserver.py")))
            sites[site->caller - 1].authorship = OF_THE_FRAMEWORK;
    for (Site *site = sites; site < sites + count; site++) {
        const Site *caller = site->caller ? &sites[site->caller - 1] : NULL;
        if (is_from_text(site) && caller &&
            !(is_from_text(caller) && caller->authorship == OF_THE_USER))
            site->authorship = OF_THE_FRAMEWORK;
    }
}

// A profile's sites have no callers, so any file of the user's shows that there was no `python -c`.
void disown_generated_functions(Trace *trace) {
    const Site *end = trace->sites + trace->site_count;
    bool has_script = false;
    for (const Site *site = trace->sites; site < end; site++)
        has_script |= site->authorship == OF_THE_USER && !is_from_text(site);
    for (Site *site = trace->sites; site < end && has_script; site++)
        if (is_from_text(site))
            site->authorship = OF_THE_FRAMEWORK;
}

// Names are kept once each, so their addresses will do.
static uint64_t key_of_line(const Site *site) {
    uintptr_t parts[] = {(uintptr_t)site->file, (uintptr_t)site->function, (uintptr_t)site->line,
                         site->authorship};
    return key_of_bytes(parts, sizeof parts);
}

void find_lines(Trace *trace, Names *names) {
    Lookup first_sites = {0}; // by line
    disown_generated_code(trace->sites, trace->site_count);
    trace->lines = NEW(Lines, trace->site_count);
    for (int i = 0; i < trace->site_count; i++) {
        const Site *site = &trace->sites[i];
        Lines *own = &trace->lines[i];
        *own = site->caller ? trace->lines[site->caller - 1]
                            : (Lines){.own = NONE, .library = NONE, .call_path = NONE};
        int first = *lookup_add(&first_sites, key_of_line(site), i);
        own->call_path =
            call_path_to_site(trace, own->call_path, first, name_in_call_path(site, names));
        if (site->authorship == OF_THE_USER)
            *own = (Lines){.own = first, .library = NONE, .call_path = own->call_path};
        else if (site->authorship == OF_A_LIBRARY)
            own->library = first;
    }
    for (Origin *origin = trace->origins; origin < trace->origins + trace->plan.op_count;
         origin++) {
        origin->stack = origin->site;
        if (origin->stack == NONE)
            continue;
        Lines own = trace->lines[origin->stack];
        origin->site = own.own == NONE ? own.library : own.own;
    }
    lookup_free(&first_sites);
}
