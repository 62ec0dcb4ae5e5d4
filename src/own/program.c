#include "own/program.h"

#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/file.h"
#include "config/kinds.h"
#include "own/compiler.h"
#include "own/entry.h"
#include "own/signature.h"

#define LARGEST_FILE ((size_t)(64 * MIB))
#define TYPE_WITNESS "streamlab_signature"

static bool has_suffix(const char *path, const char *suffix) {
    return strlen(path) >= strlen(suffix) &&
           strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

// An extern "C" name holds no types, but that of a kernel which takes its address does.
static void learn_types(Entry *entry, const char *source, const char *path,
                        const char *capability) {
    char *extended =
        new_text("%s\n__global__ void " TYPE_WITNESS "(decltype(&%s)) {}\n", source, entry->symbol);
    Compiled compiled;
    Entry witness = {0};
    Error in_a_namespace;
    if (compile(extended, path, NULL, capability, &compiled, &in_a_namespace) &&
        entry_find(compiled.ptx, TYPE_WITNESS, &witness, &in_a_namespace)) {
        witness.name[strlen(witness.name) - 1] = '\0';
        free(entry->name);
        entry->name =
            new_text("%s%s", entry->symbol, witness.name + parameters_start(witness.name));
    }
    entry_free(&witness);
    compiled_free(&compiled);
    free(extended);
}

static bool build_source(Program *program, Entry *entry, const char *source, const OwnKernel *own,
                         const char *capability, Error *error) {
    bool is_template = strchr(own->function, '<') && !strchr(own->function, '(');
    Compiled compiled;
    bool ok =
        compile(source, own->file, is_template ? own->function : NULL, capability, &compiled,
                error) &&
        (entry_find(compiled.ptx, is_template ? compiled.instance : own->function, entry, error) ||
         FAIL_IN(error, "%s", own->file));
    if (ok && strcmp(entry->name, entry->symbol) == 0)
        learn_types(entry, source, own->file, capability);
    char **image = compiled.native ? &compiled.native : &compiled.ptx;
    program->image = *image;
    *image = NULL;
    compiled_free(&compiled);
    return ok;
}

static bool build_text(Program *program, const char *text, const OwnKernel *own,
                       const char *capability, Error *error) {
    Entry entry = {0};
    Inputs inputs;
    bool is_ptx = has_suffix(own->file, ".ptx");
    program->image = is_ptx ? new_text("%s", text) : NULL;
    bool ok =
        (is_ptx ? entry_find(text, own->function, &entry, error) || FAIL_IN(error, "%s", own->file)
                : build_source(program, &entry, text, own, capability, error)) &&
        inputs_parse(own->arguments, &inputs, error) &&
        (signature_takes(entry.parameters, entry.name, &inputs, error) ||
         FAIL_IN(error, "%.400s", entry.name));
    program->symbol = ok ? new_text("%s", entry.symbol) : NULL;
    entry_free(&entry);
    return ok;
}

bool program_build(Program *program, const OwnKernel *own, const char *capability, Error *error) {
    *program = (Program){0};
    if (!has_suffix(own->file, ".cu") && !has_suffix(own->file, ".cuh") &&
        !has_suffix(own->file, ".ptx"))
        return FAIL(error, "file must name a .cu or .ptx file, not '%s'", own->file);
    char *text = text_file_read(own->file, LARGEST_FILE, error);
    bool ok = text && build_text(program, skip_bom(text), own, capability, error);
    free(text);
    return ok;
}

void program_free(Program *program) {
    free(program->image);
    free(program->symbol);
}

bool programs_are_sound(const Config *config, const char *capability, Error *error) {
    bool ok = true;
    for (int i = 0; ok && i < config->experiment_count; i++) {
        Point point = experiment_point(&config->experiments[i], 0);
        Program program = {0};
        ok =
            !kinds[point.kind].own_kernel || program_build(&program, &point.own, capability, error);
        if (!ok)
            experiment_locate(config, &config->experiments[i], error);
        program_free(&program);
    }
    return ok;
}
