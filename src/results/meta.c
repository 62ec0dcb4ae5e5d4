#include "results/meta.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/alloc.h"
#include "base/json.h"
#include "base/printable.h"
#include "base/version.h"
#include "results/row.h"

static const Field meta_fields[] = {
    {"source", FIELD_WORD, MEMBER(Meta, source), .words = source_names, .filled = true},
    {"points", FIELD_INT, MEMBER(Meta, points)},
    {"predicted_for", FIELD_TEXT, MEMBER(Meta, predicted_for), .optional = true},
    {0},
};

static const Field import_fields[] = {
    {"recorder", FIELD_WORD, MEMBER(Meta, recorder), .words = recorder_names, .optional = true},
    {"assumed", FIELD_TEXT, MEMBER(Meta, assumed.text), .optional = true},
    {0},
};

// Any other variable may hold a path, a name or a secret, and a folder is for sending to others.
static const char *const timing_variables[] = {"CUDA_AUTO_BOOST",
                                               "CUDA_CACHE_DISABLE",
                                               "CUDA_CACHE_MAXSIZE",
                                               "CUDA_DEVICE_MAX_CONNECTIONS",
                                               "CUDA_DEVICE_MAX_COPY_CONNECTIONS",
                                               "CUDA_DISABLE_PERF_BOOST",
                                               "CUDA_DISABLE_PTX_JIT",
                                               "CUDA_FORCE_PTX_JIT",
                                               "CUDA_GRAPHS_USE_NODE_PRIORITY",
                                               "CUDA_LAUNCH_BLOCKING",
                                               "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
                                               "CUDA_MODULE_DATA_LOADING",
                                               "CUDA_MODULE_LOADING",
                                               "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE",
                                               "CUDA_SCALE_LAUNCH_QUEUES"};

// Those of `stored`, or with NULL this process's.
static json_t *cuda_settings(const json_t *stored) {
    json_t *settings = json_object();
    for (int i = 0; i < COUNT_OF(timing_variables); i++) {
        const char *name = timing_variables[i];
        const char *value =
            stored ? json_string_value(json_object_get(stored, name)) : getenv(name);
        if (value)
            json_put(settings, name, json_text(value));
    }
    return settings;
}

static json_t *stored_settings(const json_t *root) {
    const json_t *stored = json_object_get(root, "environment");
    return stored ? cuda_settings(stored) : json_object();
}

// A recording keeps no host, no folder and no argument.
static void describe_recording(json_t *root, const Meta *meta) {
    json_put(root, "exit_status", json_integer(meta->exit_status));
    json_t *words = json_array();
    json_add(words, json_text(meta->program));
    json_put(root, "command", words);
    json_put(root, "host", json_null());
    json_put(root, "profile", json_text(basename(meta->profile)));
}

static json_t *resolved_keys(const Experiment *experiment) {
    json_t *resolved = json_object();
    for (KeyId id = 0; id < KEY_COUNT; id++) {
        if (!experiment->values[id])
            continue;
        json_t *list = json_array();
        Point holder;
        for (int i = 0; i < experiment->values[id]->count; i++) {
            values_apply(experiment->values[id], i, id, &holder);
            json_add(list, json_text(point_value(&holder, id).text));
        }
        json_put(resolved, keys[id].name, list);
    }
    return resolved;
}

static void describe_run(json_t *root, const Config *config, char *const *command) {
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    json_put(root, "version", json_text(VERSION));
    json_put(root, "started", json_text(started));
    struct utsname system;
    json_put(root, "host", uname(&system) == 0 ? json_text(system.nodename) : json_null());
    json_t *words = json_array();
    for (; command && *command; command++)
        json_add(words, json_text(*command));
    json_put(root, "command", words);
    json_put(root, "environment", cuda_settings(NULL));
    json_t *experiments = json_object();
    for (int i = 0; i < config->experiment_count; i++)
        json_put(experiments, config->experiments[i].name, resolved_keys(&config->experiments[i]));
    json_put(root, "experiments", experiments);
}

bool meta_write(const char *folder, const Meta *meta, const Config *config, char *const *command,
                Error *error) {
    json_t *root = fields_to_json(meta_fields, meta);
    json_put(root, "format", json_integer(RESULTS_FORMAT));
    json_put(root, "device", fields_to_json(device_fields, &meta->device));
    json_put(root, "profile", json_text(meta->profile));
    describe_run(root, config, command);
    if (meta->source == SOURCE_TRACED) {
        json_put(root, "trace_costs", fields_to_json(trace_cost_fields, &meta->trace_costs));
        describe_recording(root, meta);
    }
    if (*meta->assumed.text) { // it was made on another machine
        json_put(root, "import", fields_to_json(import_fields, meta));
        json_put(root, "environment", json_object());
    }
    return json_save(root, path_in(folder, "meta.json"), JSON_INDENT(2), error);
}

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

// These are only shown, so any may be absent, and a long one is cut.
static void read_description(const json_t *root, Meta *meta) {
    SET_TEXT(meta->version, "%s", text_of(json_object_get(root, "version")));
    SET_TEXT(meta->started, "%s", text_of(json_object_get(root, "started")));
    SET_TEXT(meta->host, "%s", text_of(json_object_get(root, "host")));
    SET_TEXT(meta->profile, "%s", text_of(json_object_get(root, "profile")));
    const json_t *command = json_object_get(root, "command");
    // An earlier release stored all the words of a traced program's command.
    if (meta->source == SOURCE_TRACED) {
        memmove(meta->profile, basename(meta->profile), strlen(basename(meta->profile)) + 1);
        SET_TEXT(meta->program, "%s",
                 json_array_size(command) == 1 ? text_of(json_array_get(command, 0)) : "");
        meta->host[0] = '\0';
        command = NULL;
    }
    meta->exit_status = (int)json_integer_value(json_object_get(root, "exit_status"));
    for (size_t i = 0; i < json_array_size(command); i++) {
        const char *word = text_of(json_array_get(command, i));
        APPEND(meta->command, strchr(word, ' ') ? "%s'%s'" : "%s%s", i ? " " : "", word);
    }
    json_t *environment = stored_settings(root);
    for (void *at = json_object_iter(environment); at; at = json_object_iter_next(environment, at))
        APPEND(meta->environment, "%s%s=%s", *meta->environment ? " " : "",
               json_object_iter_key(at), text_of(json_object_iter_value(at)));
    json_decref(environment);
    char *const shown[] = {meta->program, meta->version, meta->started,    meta->host,
                           meta->profile, meta->command, meta->environment};
    for (int i = 0; i < COUNT_OF(shown); i++)
        make_printable(shown[i]);
}

static bool read_root(const json_t *root, Meta *meta, Error *error) {
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (format > RESULTS_FORMAT)
        return FAIL(error, "format %lld is newer than this streamlab, which reads up to format %d",
                    format, RESULTS_FORMAT);
    if (format < 1)
        return FAIL(error, "it states no format, so these are not streamlab's results");
    if (!fields_from_json(root, meta_fields, meta, error))
        return false;
    read_description(root, meta);
    if (!fields_from_json(json_object_get(root, "trace_costs"), trace_cost_fields,
                          &meta->trace_costs, error))
        return FAIL_IN(error, "trace_costs");
    if (!fields_from_json(json_object_get(root, "import"), import_fields, meta, error))
        return FAIL_IN(error, "import");
    meta->recorder = (int)meta->recorder == NONE ? BY_STREAMLAB : meta->recorder;
    return fields_from_json(json_object_get(root, "device"), device_fields, &meta->device, error) ||
           FAIL_IN(error, "device");
}

bool meta_read(const char *folder, Meta *meta, Error *error) {
    Path path = path_in(folder, "meta.json");
    json_t *root = json_read(path, error);
    bool ok = root && (read_root(root, meta, error) || FAIL_IN(error, "%s", path.text));
    json_decref(root);
    return ok;
}

bool meta_copy(const char *from, const char *to, const Meta *meta, Error *error) {
    json_t *root = json_read(path_in(from, "meta.json"), error);
    if (!root)
        return false;
    json_put(root, "version", json_text(VERSION));
    json_put(root, "points", json_integer(meta->points));
    json_put(root, "environment", stored_settings(root));
    describe_recording(root, meta);
    return json_save(root, path_in(to, "meta.json"), JSON_INDENT(2), error);
}
