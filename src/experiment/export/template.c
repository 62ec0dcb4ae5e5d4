#include "experiment/export/template.h"

#include <assert.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

Code *set_code(Variables *variables, const char *name) {
    Code *code = NEW(Code, 1);
    memo_open(&code->memo);
    PUSH(variables->at, variables->count, ((Variable){name, code}));
    return code;
}

void set_text(Variables *variables, const char *name, const char *text) {
    fputs(text, set_code(variables, name)->memo.out);
}

void set_owned(Variables *variables, const char *name, char *text) {
    set_text(variables, name, text);
    free(text);
}

void set_flag(Variables *variables, const char *name, bool flag) {
    set_text(variables, name, flag ? "1" : "");
}

void set_number(Variables *variables, const char *name, bool wanted, long number) {
    set_text(variables, name, wanted ? label("%ld", number).text : "");
}

void variables_free(Variables *variables) {
    for (int i = 0; i < variables->count; i++) {
        free(memo_close(&variables->at[i].code->memo));
        free(variables->at[i].code);
    }
    free(variables->at);
}

// The latest that was set under this name, or NULL.
static Code *find(const Variables *variables, const char *name, size_t length) {
    for (int i = variables->count - 1; i >= 0; i--)
        if (strncmp(variables->at[i].name, name, length) == 0 && !variables->at[i].name[length])
            return variables->at[i].code;
    return NULL;
}

// Each of these two reads a name, and moves past it.
static const char *take_text(const char **at, const Variables *variables) {
    size_t length = strcspn(*at, " :}\n");
    const Code *code = find(variables, *at, length);
    assert(code && "a template uses only variables that have been set");
    *at += length;
    return must_exist(fflush(code->memo.out) == 0 ? code->memo.text : NULL);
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
    if (starts_with(first, "${") && starts_with(first + strcspn(first, ":}"), "}\n")) {
        first += 2;
        print_indented(out, indent, take_text(&first, variables));
        return;
    }
    while (*line != '\n')
        if (starts_with(line, "${"))
            line = print_insertion(out, line + 2, variables);
        else
            fputc(*line++, out);
    fputc('\n', out);
}

void template_print(FILE *out, const char *template, const Variables *variables) {
    unsigned hidden = 0; // a bit for each open @if, with the innermost lowest
    for (const char *line = template; *line; line = strchr(line, '\n') + 1) {
        if (starts_with(line, "@if"))
            hidden = hidden << 1 | (hidden || !all_hold(line + 3, variables));
        else if (starts_with(line, "@else"))
            hidden ^= 1;
        else if (starts_with(line, "@end"))
            hidden >>= 1;
        else if (!hidden)
            print_line(out, line, variables);
    }
}
