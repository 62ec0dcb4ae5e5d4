#include "experiment/config/section.h"

#include <string.h>

#include "base/alloc.h"
#include "experiment/config/kinds.h"

bool section_set(Section *section, const char *name, const char *text, int line, Error *error) {
    KeyId id = KEY_COUNT;
    if (!key_find(name, &id, error))
        return false;
    if (section->values[id].count > 0 && line > 0)
        return FAIL(error, "%s is repeated: line %d sets it too", keys[id].name,
                    section->lines[id]);
    if (section->values[id].count > 0)
        return FAIL(error, "%s is repeated", keys[id].name);
    section->lines[id] = line;
    return values_parse(id, text, &section->values[id], error) ||
           FAIL_IN(error, "%s", keys[id].name);
}

bool section_assign(Section *section, const char *assignment, Error *error) {
    char *name = new_text("%s", assignment);
    char *equals = strchr(name, '=');
    if (equals)
        *equals = '\0';
    bool ok = equals ? section_set(section, trim(name), equals + 1, 0, error)
                     : FAIL(error, "expected key=value, not '%.200s'", assignment);
    free(name);
    return ok;
}

void section_assign_all(Section *section, const char *assignments) {
    Error error;
    char *copy = new_text("%s", assignments);
    for (char *rest = copy; rest;)
        if (!section_assign(section, strsep(&rest, ";"), &error))
            exit(give_up(&error, EXIT_BAD_INPUT));
    free(copy);
}

void section_free(Section *section) {
    for (KeyId id = 0; id < KEY_COUNT; id++)
        values_free(&section->values[id]);
}

const Section *default_section(KindId kind) {
    static Section sections[KIND_COUNT];
    Section *section = &sections[kind];
    if (section->values[KEY_KIND].count > 0)
        return section;
    section_assign_all(section, label("kind=%s", kinds[kind].name).text);
    if (kinds[kind].defaults)
        section_assign_all(section, kinds[kind].defaults);
    Error error;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (section->values[id].count == 0 &&
            !values_parse(id, keys[id].fallback, &section->values[id], &error))
            exit(give_up(&error, EXIT_FAILED));
    return section;
}

Point default_point(KindId kind) {
    const Section *defaults = default_section(kind);
    Point point = {0};
    for (KeyId id = 0; id < KEY_COUNT; id++)
        values_apply(&defaults->values[id], 0, id, &point);
    return point;
}
