#include "experiment/own/entry.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/text.h"
#include "experiment/config/keys.h"

#define GRID_WORKSPACE "%envreg2" // the driver puts its address there
#define BLANKS " \t\r\n"
enum { LONGEST_SIDE = 1024 }; // of a block or a cluster

static bool is_in_comment(const char *ptx, const char *at) {
    for (; at > ptx && at[-1] != '\n'; at--)
        if (at[-1] == '/' && at[0] == '/')
            return true;
    return false;
}

// A kernel whose address is taken is declared before it is defined.
static bool is_only_declared(const char *at) {
    return at[strcspn(at, ";{")] == ';';
}

// Of a directive such as ".maxntid 128, 1, 1", which may leave sides out; zeros without it.
static Extent directive_sides(const char *code, const char *directive) {
    const char *at = strstr(code, directive);
    if (!at)
        return (Extent){0};
    unsigned sides[] = {1, 1, 1};
    at += strlen(directive);
    for (int i = 0; i < COUNT_OF(sides) && (i == 0 || *at++ == ','); i++) {
        char *end = NULL;
        sides[i] = (unsigned)MIN(MAX(strtol(at, &end, 10), 1), LONGEST_SIDE);
        at = end;
    }
    return (Extent){sides[0], sides[1], sides[2]};
}

static void read_demands(const char *start, Entry *entry) {
    const char *end = strstr(start, "\n}");
    char *code = new_text("%.*s", end ? (int)(end - start) : 0, start);
    Extent block = directive_sides(code, ".maxntid");
    entry->bounds.most_threads = (int)(block.x * block.y * block.z);
    entry->bounds.cluster = directive_sides(code, ".reqnctapercluster");
    entry->syncs_grid = strstr(code, GRID_WORKSPACE) != NULL;
    entry->reads_block_y = strstr(code, "%ctaid.y") != NULL;
    entry->reads_thread_y = strstr(code, "%tid.y") != NULL;
    free(code);
}

static bool next_entry(const char *ptx, const char **rest, Entry *entry) {
    const char *at = strstr(*rest, ".entry");
    while (at && (is_in_comment(ptx, at) || is_only_declared(at)))
        at = strstr(at + 1, ".entry");
    if (!at)
        return false;
    at += strlen(".entry");
    at += strspn(at, BLANKS);
    size_t length = strcspn(at, BLANKS "({");
    entry->symbol = new_text("%.*s", (int)length, at);
    entry->name = demangle(entry->symbol);
    at += length + strspn(at + length, BLANKS);
    entry->parameters =
        new_text("%.*s", *at == '(' ? (int)strcspn(at + 1, ")") : 0, at + (*at == '('));
    read_demands(at, entry);
    *rest = at;
    return true;
}

static char *without_spaces(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++)
        if (*from != ' ')
            *to++ = *from;
    *to = '\0';
    return text;
}

// The whole name, or what follows one of its "::".
static bool ends_name(const char *name, const char *wanted) {
    if (strlen(name) < strlen(wanted))
        return false;
    const char *tail = name + strlen(name) - strlen(wanted);
    return strcmp(tail, wanted) == 0 && (tail == name || tail[-1] == ':');
}

static bool is_named(const Entry *entry, const char *function) {
    char *wanted = without_spaces(new_text("%s", function));
    char *bare = bare_name(entry->name);
    char *whole = new_text("%s%s", bare, entry->name + parameters_start(entry->name));
    bool named = !*wanted || strcmp(entry->symbol, wanted) == 0 ||
                 ends_name(without_spaces(bare), wanted) ||
                 ends_name(without_spaces(whole), wanted);
    free(wanted);
    free(bare);
    free(whole);
    return named;
}

// Their headers bring kernels of their own.
static bool is_a_librarys(const Entry *entry) {
    char *bare = bare_name(entry->name);
    bool found = starts_with(bare, "cub::") || starts_with(bare, "thrust::");
    free(bare);
    return found;
}

bool entry_find(const char *ptx, const char *function, Entry *entry, Error *error) {
    char all[600] = "";
    char named[600] = "";
    int matches = 0;
    *entry = (Entry){0};
    Entry next;
    for (const char *rest = ptx; next_entry(ptx, &rest, &next);) {
        bool is_users = !is_a_librarys(&next);
        if (is_users)
            APPEND(all, "%s%s", *all ? "; " : "", next.name);
        bool is_match = (is_users || *function) && is_named(&next, function);
        if (is_match)
            APPEND(named, "%s%s", *named ? "; " : "", next.name);
        if (is_match && matches++ == 0)
            *entry = next;
        else
            entry_free(&next);
    }
    if (matches == 0)
        return FAIL(error,
                    "it has no __global__ function%s%s%s. A template needs its instance named, as "
                    "in function = scale<float>. A host function needs a cudaStream_t as its first "
                    "parameter",
                    *function ? label(" '%.60s'", function).text : "", *all ? ", only: " : "", all);
    return matches == 1 || FAIL(error, "set function to just one of: %s", named);
}

bool bounds_allow(const Bounds *bounds, const Work *work, Error *error) {
    if (bounds->most_threads > 0 && work->block > bounds->most_threads)
        return FAIL(error, "this kernel's __launch_bounds__ allow at most %d thread%s a block",
                    bounds->most_threads, plural(bounds->most_threads));
    Extent own = bounds->cluster;
    Extent asked = extent_of(work->cluster, work->cluster_sides);
    if (own.x == 0)
        return true;
    if (work->cluster > 1 && memcmp(&asked, &own, sizeof own) != 0)
        return FAIL(error, "this kernel's __cluster_dims__ are %ux%ux%u, so leave cluster out",
                    own.x, own.y, own.z);
    // A grid that is given for each SM has no size until there is a device.
    return work->grid > PER_SM || extent_divides(own, extent_of(work->grid, work->grid_sides)) ||
           FAIL(error, "this kernel's __cluster_dims__ of %ux%ux%u do not divide its grid", own.x,
                own.y, own.z);
}

void entry_free(Entry *entry) {
    free(entry->symbol);
    free(entry->name);
    free(entry->parameters);
}
