#include "experiment/export/template.h"

#include <assert.h>
#include <string.h>

#include "base/alloc.h"

static Variable *find(const Variables *variables, const char *name, size_t length) {
    for (int i = 0; i < variables->count; i++)
        if (strncmp(variables->at[i].name, name, length) == 0 && !variables->at[i].name[length])
            return &variables->at[i];
    return NULL;
}

void set_owned(Variables *variables, const char *name, char *text) {
    Variable *earlier = find(variables, name, strlen(name));
    if (earlier) {
        free(earlier->text);
        earlier->text = text;
    } else {
        PUSH(variables->at, variables->count, ((Variable){name, text}));
    }
}

void set_text(Variables *variables, const char *name, const char *text) {
    set_owned(variables, name, new_text("%s", text));
}

void set_flag(Variables *variables, const char *name, bool flag) {
    set_text(variables, name, flag ? "1" : "");
}

void set_number(Variables *variables, const char *name, bool wanted, long number) {
    set_owned(variables, name, wanted ? new_text("%ld", number) : new_text("%s", ""));
}

void variables_free(Variables *variables) {
    for (int i = 0; i < variables->count; i++)
        free(variables->at[i].text);
    free(variables->at);
}

// Each of these two reads a name, and moves past it.
static const char *take_text(const char **at, const Variables *variables) {
    size_t length = strcspn(*at, " :}\n");
    const Variable *variable = find(variables, *at, length);
    assert(variable && "a template uses only variables that have been set");
    *at += length;
    return variable->text;
}

static bool take_condition(const char **at, const Variables *variables) {
    bool negated = **at == '!';
    *at += negated;
    return (*take_text(at, variables) != '\0') != negated;
}

bool is_set(const Variables *variables, const char *name) {
    return take_condition(&name, variables);
}

static bool all_hold(const char *at, const Variables *variables) {
    bool all = true;
    while (*at++ == ' ')
        all &= take_condition(&at, variables);
    return all;
}

static void print_indented(FILE *out, int indent, const char *lines) {
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        fprintf(out, "%*s%.*s\n", indent, "", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

// `at` is just inside the braces. Returns what follows them.
static const char *print_insertion(FILE *out, const char *at, const Variables *variables) {
    const char *end = strchr(at, '}');
    if (at + strcspn(at, ":}") == end)
        fputs(take_text(&at, variables), out);
    else if (take_condition(&at, variables))
        fprintf(out, "%.*s", (int)(end - at - 1), at + 1);
    return end + 1;
}

static void print_line(FILE *out, const char *line, const Variables *variables) {
    int indent = (int)strspn(line, " ");
    const char *first = line + indent;
    if (strncmp(first, "${", 2) == 0 && strncmp(first + strcspn(first, ":}"), "}\n", 2) == 0) {
        first += 2;
        print_indented(out, indent, take_text(&first, variables));
        return;
    }
    while (*line != '\n')
        if (strncmp(line, "${", 2) == 0)
            line = print_insertion(out, line + 2, variables);
        else
            fputc(*line++, out);
    fputc('\n', out);
}

void template_print(FILE *out, const char *template, const Variables *variables) {
    unsigned hidden = 0; // a bit for each open @if, with the innermost lowest
    for (const char *line = template; *line; line = strchr(line, '\n') + 1) {
        if (strncmp(line, "@if", 3) == 0)
            hidden = hidden << 1 | (hidden || !all_hold(line + 3, variables));
        else if (strncmp(line, "@else", 5) == 0)
            hidden ^= 1;
        else if (strncmp(line, "@end", 4) == 0)
            hidden >>= 1;
        else if (!hidden)
            print_line(out, line, variables);
    }
}
