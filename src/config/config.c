#include "config/config.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "config/ini_file.h"

enum { MOST_SECTIONS = 1000 };

typedef struct {
    Config *config;
    Section *current;
    long value_count;
    bool any_line;
} Loader;

static bool set_key(Section *section, const char *name, const char *text, int line, Error *error) {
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

static bool on_setting(void *context, const char *name, const char *value, int line, Error *error) {
    Loader *loader = context;
    loader->any_line = true;
    loader->value_count -= section_extra_values(loader->current);
    if (!set_key(loader->current, name, value, line, error))
        return false;
    // Counted as the file is read, so that a file of huge ranges is refused at once.
    loader->value_count += section_extra_values(loader->current);
    return loader->value_count <= 2L * MOST_POINTS ||
           FAIL(error, "the sweeps so far are over the limit of %d points", MOST_POINTS);
}

static bool load_file(Config *config, Error *error) {
    Loader loader = {.config = config, .current = &config->global};
    IniVisitor visitor = {.context = &loader, .section = on_section, .setting = on_setting};
    return !config->path ||
           (ini_file_read(config->path, &visitor, error) &&
            (loader.any_line || FAIL(error, "%s has no section and no key", config->path)));
}

static bool load_defaults(Section *defaults, Error *error) {
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        const Key *key = &keys[id];
        const char *text = key->environment ? getenv(key->environment) : NULL;
        if (!values_parse(id, text && *text ? text : key->fallback, &defaults->values[id], error))
            return FAIL_IN(error, "%s in the environment", key->environment);
    }
    return true;
}

static bool load_override(Section *command_line, const char *argument, Error *error) {
    char *name = new_text("%s", argument);
    char *equals = strchr(name, '=');
    if (equals)
        *equals = '\0';
    bool ok = equals ? set_key(command_line, trim(name), equals + 1, 0, error)
                     : FAIL(error, "expected key=value, not '%.200s'", argument);
    free(name);
    return ok || FAIL_IN(error, "command line");
}

static bool add_experiment(Config *config, const Section *section, Error *error) {
    const Section *strongest_first[] = {&config->command_line, section, &config->global,
                                        &config->defaults};
    Experiment experiment = {.name = section->name, .line = section->line};
    double points = 1;
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        int source = 0;
        while (source < COUNT_OF(strongest_first) - 1 && !strongest_first[source]->values[id].count)
            source++;
        experiment.values[id] = &strongest_first[source]->values[id];
        points *= experiment.values[id]->count;
    }
    if (config->point_count + points > MOST_POINTS) {
        error_set(error, "the sweep has %.0f points, over the limit of %d",
                  config->point_count + points, MOST_POINTS);
        experiment_locate(config, &experiment, error);
        return false;
    }
    experiment.point_count = (int)points;
    config->point_count += experiment.point_count;
    PUSH(config->experiments, config->experiment_count, experiment);
    return true;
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
    bool ok = load_defaults(&config->defaults, error) && load_file(config, error);
    for (int i = 0; ok && i < source->override_count; i++)
        ok = load_override(&config->command_line, source->overrides[i], error);
    return ok && add_experiments(config, source->only, error);
}

static void section_free(Section *section) {
    for (KeyId id = 0; id < KEY_COUNT; id++)
        values_free(&section->values[id]);
}

void config_free(Config *config) {
    section_free(&config->defaults);
    section_free(&config->global);
    section_free(&config->command_line);
    for (int i = 0; i < config->section_count; i++)
        section_free(&config->sections[i]);
    free(config->sections);
    free(config->experiments);
}

Point experiment_point(const Experiment *experiment, int index) {
    Point point = {0};
    SET_TEXT(point.experiment, "%s", experiment->name);
    for (int id = KEY_COUNT - 1; id >= 0; id--) {
        const Values *values = experiment->values[id];
        values_apply(values, index % values->count, (KeyId)id, &point);
        index /= values->count;
    }
    return point;
}

KeySet experiment_swept_keys(const Experiment *experiment) {
    KeySet swept = 0;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (experiment->values[id]->count > 1)
            swept |= KEY_BIT(id);
    return swept;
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
    char *settings[KEY_COUNT];
    ConfigSource source = {.overrides = settings};
    for (char *rest = text; rest && source.override_count < KEY_COUNT;)
        settings[source.override_count++] = strsep(&rest, ";");
    Config config;
    Error error;
    if (!config_load(&config, &source, &error))
        exit(give_up(&error, EXIT_BAD_INPUT));
    Point point = experiment_point(&config.experiments[0], 0);
    config_free(&config);
    return point;
}
