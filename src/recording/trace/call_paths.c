// The program's call tree, with only the frames that tell a reader something.
#include <string.h>

#include "base/alloc.h"
#include "recording/trace/trace.h"

static int add_path(Trace *trace, CallPath path) {
    int frame = path.site == NONE ? -1 - path.name : path.site;
    int known = trace->call_path_ids.count;
    int number =
        ids_add(&trace->call_path_ids, key_of_pair((uint32_t)path.caller, (uint32_t)frame));
    if (number == known)
        PUSH(trace->call_paths, known, path);
    return number;
}

static bool has_users_line(const Trace *trace, int path) {
    return path != NONE && trace->call_paths[path].has_users_line;
}

// A name that comes twice in a row, as a subclass's method and its parent's do, counts once.
int call_path_to_name(Trace *trace, int caller, int name) {
    if (caller != NONE && trace->call_paths[caller].name == name)
        return caller;
    return add_path(trace, (CallPath){.site = NONE,
                                      .name = name,
                                      .caller = caller,
                                      .has_users_line = has_users_line(trace, caller)});
}

// A function with no class needs its file to be known by.
int name_in_call_path(const Site *site, Names *names) {
    if (site->authorship == OF_THE_USER || site_only_passes_on(site))
        return NONE;
    if (strchr(site->function, '.') || !*site->file)
        return names_add(names, site->function);
    const char *file = basename(site->file);
    char *text =
        new_text("%s (%s)", site->function, strcmp(file, "__init__.py") == 0 ? site->file : file);
    int name = names_add(names, text);
    free(text);
    return name;
}

// Names are kept once each, so their addresses will do.
static bool is_at_line(const Trace *trace, int site, int line) {
    return site != NONE && trace->sites[site].line > 0 &&
           trace->sites[site].line == trace->sites[line].line &&
           trace->sites[site].file == trace->sites[line].file;
}

// What started the user's code, such as a thread or a test runner, is left out. So is a lambda or a
// comprehension that lies in the line which calls it.
int call_path_to_site(Trace *trace, int caller, int site, int name) {
    if (trace->sites[site].authorship != OF_THE_USER)
        return name == NONE ? caller : call_path_to_name(trace, caller, name);
    if (caller != NONE && is_at_line(trace, trace->call_paths[caller].site, site))
        return caller;
    return add_path(trace, (CallPath){.site = site,
                                      .name = NONE,
                                      .caller = has_users_line(trace, caller) ? caller : NONE,
                                      .has_users_line = true});
}

int call_path_of(const Trace *trace, int op) {
    const Origin *origin = &trace->origins[op];
    return origin->stack != NONE ? trace->lines[origin->stack].call_path
                                 : scope_of(trace, origin->scope)->call_path;
}
