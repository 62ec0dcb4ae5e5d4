#include "experiment/config/config.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/ini_file.h"
#include "base/memo.h"
#include "base/printable.h"
#include "experiment/config/kinds.h"

enum { MOST_SECTIONS = 1000 };
#define PATH_KEYS (KEY_BIT(KEY_FILE) | KEY_BIT(KEY_OTHER_FILE) | KEY_BIT(KEY_INCLUDE))

typedef struct {
    Config *config;
    Section *current;
    long value_count;
    bool any_line;
} Loader;

// 0 when there is none.
static int line_of_section(const Config *config, const char *name) {
    for (int i = 0; i < config->section_count; i++)
        if (strcasecmp(config->sections[i].name, name) == 0)
            return config->sections[i].line;
    return 0;
}

static bool on_section(void *context, const char *name, int line, Error *error) {
    Loader *loader = context;
    Config *config = loader->config;
    bool is_global = strcasecmp(name, "global") == 0;
    int earlier = is_global ? config->global.line : line_of_section(config, name);
    if (earlier > 0)
        return FAIL(error, "[%s] is repeated: line %d starts it too", name, earlier);
    Section *section = &config->global;
    if (strlen(name) >= NAME_SIZE)
        return FAIL(error, "the section's name is over the limit of %d bytes", NAME_SIZE - 1);
    if (!is_global) {
        if (config->section_count == MOST_SECTIONS)
            return FAIL(error, "over the limit of %d sections", MOST_SECTIONS);
        PUSH(config->sections, config->section_count, (Section){0});
        section = &config->sections[config->section_count - 1];
        SET_TEXT(section->name, "%s", name);
        make_printable(section->name);
    }
    section->line = line;
    loader->current = section;
    loader->any_line = true;
    return true;
}

static long section_extra_values(const Section *section) {
    long count = 0;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        count += section->values[id].count > 1 ? section->values[id].count - 1 : 0;
    return count;
}

// What a config names is found from the config's own folder. `include` is a list.
static bool resolve_paths(Values *values, KeyId id, const char *config_path, Error *error) {
    const char *slash = strrchr(config_path, '/');
    int folder_length = slash ? (int)(slash - config_path) + 1 : 0;
    Memo resolved;
    memo_open(&resolved);
    for (char *rest = *values->texts; rest;) {
        const char *path = unquote(strsep(&rest, id == KEY_INCLUDE ? "," : ""));
        fprintf(resolved.out, "%.*s%s%s", *path && *path != '/' ? folder_length : 0, config_path,
                path, rest ? "," : "");
    }
    free(*values->texts);
    *values->texts = memo_close(&resolved);
    return strlen(*values->texts) < TEXT_SIZE ||
           FAIL(error, "%s: its path is over the limit of %d characters", keys[id].name,
                TEXT_SIZE - 1);
}

static bool on_setting(void *context, const char *name, const char *value, int line, Error *error) {
    Loader *loader = context;
    loader->any_line = true;
    loader->value_count -= section_extra_values(loader->current);
    if (!section_set(loader->current, name, value, line, error))
        return false;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if ((PATH_KEYS & KEY_BIT(id)) && loader->current->lines[id] == line &&
            !resolve_paths(&loader->current->values[id], id, loader->config->path, error))
            return false;
    // Counted as the file is read, so that a file of huge ranges is refused at once.
    loader->value_count += section_extra_values(loader->current);
    return loader->value_count <= 2L * MOST_POINTS ||
           FAIL(error, "the sweeps so far are over the limit of %d points", MOST_POINTS);
}

// Any words would do as the name of a file, function or macro, so those are taken as comments.
static bool is_value(const char *name, const char *text) {
    KeyId id = KEY_COUNT;
    Values values = {0};
    Error why_not;
    bool parses = key_find(name, &id, &why_not) && !(keys[id].whole && keys[id].single) &&
                  id != KEY_DEFINE && text[strspn(text, " \t")] &&
                  values_parse(id, text, &values, &why_not);
    values_free(&values);
    return parses;
}

static bool load_file(Config *config, Error *error) {
    Loader loader = {.config = config, .current = &config->global};
    IniVisitor visitor = {&loader, on_section, on_setting, is_value};
    const char *shipped = config->path ? shipped_config(config->path) : NULL;
    if (shipped && (access(config->path, F_OK) != 0 || is_folder(config->path)))
        return ini_text_read(config->path, shipped, &visitor, error);
    if (!config->path)
        return true;
    if (ini_file_read(config->path, &visitor, error))
        return loader.any_line || FAIL(error, "%s has no section and no key", config->path);
    const char *file = basename(config->path);
    Label name = label("%.*s", (int)strcspn(file, "."), file);
    if (shipped_config(name.text) && access(config->path, F_OK) != 0)
        APPEND(error->text, ". The shipped config of that name is given as just %s", name.text);
    return false;
}

static bool load_environment(Section *environment, Error *error) {
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const char *text = keys[id].environment ? getenv(keys[id].environment) : NULL;
        if (text && *text && !values_parse(id, text, &environment->values[id], error))
            return FAIL_IN(error, "%s in the environment", keys[id].environment);
    }
    return true;
}

// From the strongest source that sets the key, or NULL.
static const Values *values_given(const Config *config, const Section *section, KeyId id) {
    const Section *strongest_first[] = {&config->command_line, section, &config->global,
                                        &config->environment};
    for (int i = 0; i < COUNT_OF(strongest_first); i++)
        if (strongest_first[i]->values[id].count > 0)
            return &strongest_first[i]->values[id];
    return NULL;
}

static KindId kind_of(const Config *config, const Section *section) {
    const Values *kind = values_given(config, section, KEY_KIND);
    if (kind)
        return (KindId)kind->numbers[0];
    if (values_given(config, section, KEY_OTHER_FUNCTION) ||
        values_given(config, section, KEY_OTHER_FILE))
        return KIND_SIDE_BY_SIDE;
    return values_given(config, section, KEY_FILE) ? KIND_OWN_KERNEL : KIND_FANOUT;
}

static KeySet taken_by(const Config *config, const Section *section) {
    const Values *file = values_given(config, section, KEY_FILE);
    return keys_taken(kind_of(config, section), file && **file->texts);
}

// A key that nothing takes would be dropped in silence. `kind` is one that might have taken it.
static bool all_are_taken(const Config *config, const Section *section, KeySet taken, KindId kind,
                          Error *error) {
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        if (section->values[id].count == 0 || (taken & KEY_BIT(id)))
            continue;
        if (kinds[kind].keys & KEY_BIT(id))
            error_set(error, "%s means nothing to kind = %s %s a file of your own", keys[id].name,
                      kinds[kind].name, keys_taken(kind, true) & KEY_BIT(id) ? "without" : "with");
        else
            error_set(error,
                      "%s means nothing to kind = %s; `streamlab keys` says which kinds take it",
                      keys[id].name, kinds[kind].name);
        return section == &config->command_line
                   ? FAIL_IN(error, "command line")
                   : FAIL_IN(error, "%s:%d", config->path, section->lines[id]);
    }
    return true;
}

static bool add_experiment(Config *config, const Section *section, Error *error) {
    Experiment experiment = {
        .name = section->name, .line = section->line, .kind = kind_of(config, section)};
    KeySet taken = experiment.taken = taken_by(config, section);
    if (!all_are_taken(config, section, taken, experiment.kind, error))
        return false;
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const Values *given = values_given(config, section, id);
        if (taken & KEY_BIT(id))
            experiment.values[id] = given ? given : &default_section(experiment.kind)->values[id];
    }
    double points = config->point_count + experiment_combinations(&experiment);
    if (points > MOST_POINTS) {
        error_set(error, "the sweep has %.0f points, over the limit of %d", points, MOST_POINTS);
        experiment_locate(config, &experiment, error);
        return false;
    }
    experiment_expand(&experiment);
    config->point_count += experiment.point_count;
    PUSH(config->experiments, config->experiment_count, experiment);
    return true;
}

// [global] and the command line may serve several kinds, so one taker is enough.
static bool shared_keys_are_taken(const Config *config, Error *error) {
    KeySet by_experiments = 0;
    for (int i = 0; i < config->experiment_count; i++)
        by_experiments |= config->experiments[i].taken;
    KeySet by_sections = by_experiments;
    for (int i = 0; i < config->section_count; i++)
        by_sections |= taken_by(config, &config->sections[i]);
    KindId kind = config->experiments[0].kind;
    return all_are_taken(config, &config->global, by_sections, kind, error) &&
           all_are_taken(config, &config->command_line, by_experiments, kind, error);
}

static bool add_experiments(Config *config, const char *only, Error *error) {
    const Section *sections = config->section_count ? config->sections : &config->global;
    int count = config->section_count ? config->section_count : 1;
    int chosen = NONE;
    const char **names = NEW(const char *, count + 1);
    for (int i = 0; i < count; i++)
        names[i] = sections[i].name;
    bool ok = !only || choose_word(names, only, "section", &chosen, error);
    free(names);
    for (int i = 0; ok && i < count; i++)
        if (!only || i == chosen)
            ok = add_experiment(config, &sections[i], error);
    return ok;
}

bool config_load(Config *config, const ConfigSource *source, Error *error) {
    *config = (Config){.path = source->path, .global.name = "global"};
    bool ok = load_environment(&config->environment, error) && load_file(config, error);
    for (int i = 0; ok && i < source->override_count; i++)
        ok = section_assign(&config->command_line, source->overrides[i], error) ||
             FAIL_IN(error, "command line");
    return ok && add_experiments(config, source->only, error) &&
           shared_keys_are_taken(config, error);
}

static void warn_of_repeats(const Config *config, const Section *section) {
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const char *value = section->values[id].repeated.text;
        if (!*value)
            continue;
        Error warning;
        error_set(&warning, "%s lists %s twice, and it is run once", keys[id].name, value);
        if (keys[id].sides)
            APPEND(warning.text, "; a comma makes a list, so for two dimensions write %sx%s", value,
                   value);
        if (section->lines[id] > 0)
            error_prefix(&warning, "%s:%d", config->path, section->lines[id]);
        tell("warning: %s", warning.text);
    }
}

void config_warn(const Config *config) {
    warn_of_repeats(config, &config->command_line);
    warn_of_repeats(config, &config->global);
    for (int i = 0; i < config->section_count; i++)
        warn_of_repeats(config, &config->sections[i]);
}

void config_free(Config *config) {
    section_free(&config->environment);
    section_free(&config->global);
    section_free(&config->command_line);
    for (int i = 0; i < config->section_count; i++)
        section_free(&config->sections[i]);
    free(config->sections);
    for (int i = 0; i < config->experiment_count; i++)
        free(config->experiments[i].combinations);
    free(config->experiments);
}

void experiment_locate(const Config *config, const Experiment *experiment, Error *error) {
    if (experiment->line > 0)
        error_prefix(error, "%s:%d: [%s]", config->path, experiment->line, experiment->name);
    else if (config->path)
        error_prefix(error, "%s", config->path);
}

Point point_with(const char *format, ...) {
    char text[2 * STEPS_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    Config config = {.global.name = "global"};
    Error error;
    section_assign_all(&config.command_line, text);
    if (!load_environment(&config.environment, &error) || !add_experiments(&config, NULL, &error))
        exit(give_up(&error, EXIT_BAD_INPUT));
    Point point = experiment_point(&config.experiments[0], 0);
    config_free(&config);
    return point;
}
