#include "own/entry.h"

#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/text.h"

#define GRID_WORKSPACE "%envreg2" // the driver puts its address there
#define BLANKS " \t\r\n"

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
    const char *end = strstr(at, "\n}");
    entry->syncs_grid =
        end && memmem(at, (size_t)(end - at), GRID_WORKSPACE, strlen(GRID_WORKSPACE));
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
    bool found = strncmp(bare, "cub::", strlen("cub::")) == 0 ||
                 strncmp(bare, "thrust::", strlen("thrust::")) == 0;
    free(bare);
    return found;
}

bool entry_find(const char *ptx, const char *function, Entry *entry, Error *error) {
    char all[600] = "";
    int matches = 0;
    *entry = (Entry){0};
    Entry next;
    for (const char *rest = ptx; next_entry(ptx, &rest, &next);) {
        bool is_users = !is_a_librarys(&next);
        if (is_users)
            APPEND(all, "%s%s", *all ? "; " : "", next.name);
        if ((is_users || *function) && is_named(&next, function) && matches++ == 0)
            *entry = next;
        else
            entry_free(&next);
    }
    if (matches == 0 && !*all)
        return FAIL(error, "it has no __global__ function; name a template's instance, as in "
                           "function = scale<float>");
    if (matches == 0)
        return FAIL(error, "it has no __global__ function '%.200s', only: %s", function, all);
    return matches == 1 || FAIL(error, "set function to just one of: %s", all);
}

void entry_free(Entry *entry) {
    free(entry->symbol);
    free(entry->name);
    free(entry->parameters);
}
