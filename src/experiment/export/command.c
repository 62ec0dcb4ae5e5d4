#include "experiment/export/command.h"

#include <string.h>

#include "base/memo.h"
#include "base/printable.h"
#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/config/section.h"

// The user's text goes into an #include, a comment and a command, and must stay text in each.
static bool own_work_can_be_named(const Point *point, Error *error) {
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        if (!key_is_text(id))
            continue;
        Description shown = point_value(point, id);
        if (strcmp(make_printable(shown.text), point_text(point, id)) != 0 ||
            strpbrk(shown.text, "'\"`\\"))
            return FAIL(error,
                        "%s has a quote, a backslash or a control character, so it cannot be "
                        "exported",
                        keys[id].name);
    }
    for (KernelId kernel = KERNEL_OWN; kernel < own_work_end(point); kernel++) {
        const char *suffix = strrchr(point_file(point, kernel), '.');
        if (suffix && strcasecmp(suffix, ".ptx") == 0)
            return FAIL(error,
                        "an export includes your source, so it needs a .cu file and not PTX");
    }
    return true;
}

bool can_be_exported(const Point *point, Error *error) {
    const Kind *kind = &kinds[point->kind];
    if (!kind->planned && point->kind != KIND_LOOP)
        return FAIL(error, "kind = %s cannot be exported, as its answer is a time and not code",
                    kind->name);
    return own_work_can_be_named(point, error) && plan_is_possible(point, error);
}

char *keys_that_give(const Point *point, KeySet stressed) {
    KindId kind = (KindId)point->kind;
    Point plain = default_point(kind);
    plain.kind = KIND_FANOUT;
    KeySet needed = point_differences(point, &plain);
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const char *variable = keys[id].environment;
        bool is_swept = default_section(kind)->values[id].count > 1;
        if (is_swept || (variable && (getenv(variable) || (stressed & KEY_BIT(id)))))
            needed |= KEY_BIT(id);
    }
    needed &= ~(unused_keys(point) | SAMPLING_KEYS);
    Memo memo;
    FILE *out = memo_open(&memo);
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (needed & KEY_BIT(id))
            fprintf(out, "%s%s", ftell(out) > 0 ? " " : "",
                    point_describe(point, KEY_BIT(id)).text);
    return memo_close(&memo);
}

// Cuts off the next word. As point_describe() writes them, only a value in quotes holds spaces.
static char *take_word(char **rest) {
    char *word = *rest;
    char *end = word;
    for (bool quoted = false; *end && (quoted || *end != ' '); end++)
        quoted ^= *end == '\'';
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return word;
}

static bool apply_change(Point *point, const char *change) {
    Section section = {0};
    Error error;
    char *words = new_text("%s", change);
    bool ok = true;
    for (char *rest = words; ok && rest;)
        ok = section_assign(&section, take_word(&rest), &error);
    for (KeyId id = 0; ok && id < KEY_COUNT; id++) {
        if (section.values[id].count == 0)
            continue;
        ok = section.values[id].count == 1 && id != KEY_KIND &&
             (kinds[point->kind].keys & KEY_BIT(id));
        values_apply(&section.values[id], 0, id, point);
    }
    section_free(&section);
    free(words);
    return ok;
}

char *export_command(const Point *point, const char *change) {
    Point cured = *point;
    Error why_not;
    if ((change && !apply_change(&cured, change)) || !can_be_exported(&cured, &why_not))
        return NULL;
    char *words = keys_that_give(&cured, point_differences(point, &cured));
    char *command = new_text("streamlab export %s", words);
    free(words);
    return command;
}
