#include "recording/tracer/stacks.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"
#include "recording/python/blocks.h"

#define LARGEST_SOURCE ((size_t)(16 * MIB))
enum { MOST_ADDRESSES = 256 };

// A traceback has \xe9, \u4e2d and \U0001f600 for what is not ASCII. Works in place.
static char *unescape(char *text) {
    char *to = text;
    for (const char *at = text; *at;) {
        int digits = *at != '\\' ? 0 : at[1] == 'x' ? 2 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
        if (digits > 0 && (int)strspn(at + 2, "0123456789abcdef") >= digits) {
            to = put_utf8(to, strtoul(label("%.*s", digits, at + 2).text, NULL, 16));
            at += 2 + digits;
        } else {
            *to++ = *at++;
        }
    }
    *to = '\0';
    return text;
}

void stacks_close(Stacks *stacks) {
    for (int i = 0; i < stacks->files.count; i++)
        free(stacks->sources[i]);
    free(stacks->sources);
    names_free(&stacks->files);
    symbols_close(stacks->symbols);
}

// Empty if the file is not there.
static const char *source_of(Stacks *stacks, const char *file) {
    Error unused;
    int known = stacks->files.count;
    int index = names_add(&stacks->files, file);
    if (index == known)
        PUSH(stacks->sources, known, stored_text_read(file, LARGEST_SOURCE, &unused));
    return stacks->sources[index] ? skip_bom(stacks->sources[index]) : "";
}

// Only the user's own lines are quoted.
static uint32_t add_site(Stacks *stacks, Site site, uint32_t caller) {
    bool is_quoted = stacks->quotes_source && site.authorship == OF_THE_USER && site.line > 0;
    const char *source = is_quoted ? source_of(stacks, site.file) : "";
    const char *at = source;
    for (int line = site.line; line > 1 && *at; line--)
        at += strcspn(at, "\n") + (strchr(at, '\n') != NULL);
    char *text = new_text("%.*s", (int)strcspn(at, "\n"), at);
    char *range = range_around(source, at);
    site.text = trim(text);
    site.range = range;
    site.caller = (int)caller;
    uint32_t number = recording_add_site(stacks->recording, site);
    free(text);
    free(range);
    return number;
}

uint32_t site_of_addresses(Stacks *stacks, const uintptr_t *addresses, int count) {
    const Site *sites = native_sites(stacks->symbols, addresses, count, &count);
    uint32_t site = 0;
    while (count-- > 0)
        site = add_site(stacks, sites[count], site);
    return site;
}

// What pip writes to start a package's program.
static bool is_console_script(Site site) {
    const char *name = basename(site.file);
    return strcmp(site.function, "<module>") == 0 && !strchr(name, '.') &&
           name - site.file >= (long)strlen("/bin/") &&
           starts_with(name - strlen("/bin/"), "/bin/");
}

// "main.<locals>.Net.forward" is Net.forward.
static const char *without_outer_functions(const char *name) {
    for (const char *mark = NULL; (mark = strstr(name, "<locals>."));)
        name = mark + strlen("<locals>.");
    return name;
}

// Such as:   File "train.py", line 41 in load_batch
uint32_t site_of_python_frame(Stacks *stacks, const char *frame, uint32_t caller) {
    char *text = new_text("%s", frame);
    char *file = strstr(text, "File \"");
    char *line = file ? strstr(file, "\", line ") : NULL;
    char *function = line ? strstr(line, " in ") : NULL;
    if (function) {
        *line = '\0';
        Site site = {.file = unescape(file + strlen("File \"")),
                     .function = without_outer_functions(unescape(function + strlen(" in "))),
                     .line = (int)strtol(line + strlen("\", line "), NULL, 10)};
        site.authorship =
            is_console_script(site) ? OF_THE_FRAMEWORK : authorship_of_python(site.file);
        caller = add_site(stacks, site, caller);
    }
    free(text);
    return caller;
}

uint32_t site_of_stack(Stacks *stacks, char *text) {
    if (strchr(text, '\n')) {
        uint32_t site = 0;
        for (char *end = NULL; (end = strrchr(text, '\n')); *end = '\0')
            site = site_of_python_frame(stacks, end + 1, site);
        return site_of_python_frame(stacks, text, site);
    }
    uintptr_t addresses[MOST_ADDRESSES];
    int count = 0;
    while (count < MOST_ADDRESSES && (addresses[count] = strtoull(text, &text, 16)) > 0)
        count++;
    return site_of_addresses(stacks, addresses, count);
}
