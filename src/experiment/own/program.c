#include "experiment/own/program.h"

#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/file.h"
#include "base/units.h"
#include "experiment/config/defines.h"
#include "experiment/own/compiler.h"

#define LARGEST_FILE ((size_t)(64 * MIB))
#define TYPE_WITNESS "streamlab_signature"

static Program *programs;
static int count;

static bool has_suffix(const char *path, const char *suffix) {
    return strlen(path) >= strlen(suffix) &&
           strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

// An extern "C" name holds no types, but that of a kernel which takes its address does.
static void learn_types(Entry *entry, SourceFile source, const char *capability) {
    char *line = new_text("__global__ void " TYPE_WITNESS "(decltype(&%s)) {}\n", entry->symbol);
    source.after = line;
    Compiled compiled;
    Entry witness = {0};
    Error in_a_namespace;
    if (compile(&source, capability, &compiled, &in_a_namespace) &&
        entry_find(compiled.ptx, TYPE_WITNESS, &witness, &in_a_namespace)) {
        witness.name[strlen(witness.name) - 1] = '\0';
        free(entry->name);
        entry->name =
            new_text("%s%s", entry->symbol, witness.name + parameters_start(witness.name));
    }
    entry_free(&witness);
    compiled_free(&compiled);
    free(line);
}

// Machine code where there is some, and otherwise PTX.
static void keep_image(Program *program, const Compiled *compiled) {
    program->needs_cpp20 = compiled->needs_cpp20;
    program->image_size = compiled->native ? compiled->native_size : strlen(compiled->ptx) + 1;
    program->image =
        duplicate(compiled->native ? compiled->native : compiled->ptx, 1, program->image_size);
}

static bool compile_source(Program *program, const SourceFile *source, const char *capability,
                           Error *error) {
    Entry entry = {0};
    Compiled compiled;
    bool ok =
        compile(source, capability, &compiled, error) &&
        (entry_find(compiled.ptx, source->instance ? compiled.instance : program->key.function,
                    &entry, error) ||
         FAIL_IN(error, "%s", source->path));
    if (ok && strcmp(entry.name, entry.symbol) == 0)
        learn_types(&entry, *source, capability);
    if (ok) {
        program->entry = entry;
        keep_image(program, &compiled);
    } else {
        entry_free(&entry);
    }
    compiled_free(&compiled);
    return ok;
}

// The folders point into `list`.
static bool add_folders(SourceFile *source, char *list, Error *error) {
    for (char *rest = *list ? list : NULL; rest;) {
        char *folder = unquote(strsep(&rest, ","));
        if (!is_folder(folder))
            return FAIL(error, "include: '%s' is not a folder; put commas between several", folder);
        PUSH(source->folders, source->folder_count, folder);
    }
    return true;
}

// The demangler has its own spelling of types, so the compiler is asked what the user's means.
static bool compile_overload(Program *program, SourceFile source, const char *capability) {
    const char *function = program->key.function;
    int length = (int)parameters_start(function);
    if (!function[length])
        return false;
    char *address = new_text("static_cast<void (*)%s>(&%.*s)", function + length, length, function);
    Error says_less;
    source.instance = address;
    bool ok = compile_source(program, &source, capability, &says_less);
    free(address);
    return ok;
}

static bool compile_host_code(Program *program, SourceFile source, const char *capability,
                              Error *error) {
    Compiled compiled = {0};
    program->is_host_code = true;
    bool ok = libraries_parse(program->key.libraries, &source.libraries, error) &&
              host_code_compile(source, program->key.function, capability, &compiled,
                                &program->entry, error);
    if (ok)
        keep_image(program, &compiled);
    compiled_free(&compiled);
    return ok;
}

static bool build_source(Program *program, const char *text, const char *capability, Error *error) {
    ProgramKey key = program->key;
    bool is_template = strchr(key.function, '<') && !strchr(key.function, '(');
    char *defines = define_lines(key.define, error);
    SourceFile source = {key.file, text, defines, "",
                         .instance = is_template ? key.function : NULL};
    bool ok = defines && add_folders(&source, key.include, error) &&
              (is_host_function(text, key.function)
                   ? compile_host_code(program, source, capability, error)
                   : compile_source(program, &source, capability, error) ||
                         compile_overload(program, source, capability));
    free(source.folders);
    free(defines);
    return ok;
}

static bool take_ptx(Program *program, const char *text, Error *error) {
    program->image = new_text("%s", text);
    program->image_size = strlen(text) + 1;
    return entry_find(text, program->key.function, &program->entry, error) ||
           FAIL_IN(error, "%s", program->key.file);
}

static bool build(Program *program, const char *capability, Error *error) {
    const char *file = program->key.file;
    if (!has_suffix(file, ".cu") && !has_suffix(file, ".cuh") && !has_suffix(file, ".ptx"))
        return FAIL(error, "file must name a .cu or .ptx file, not '%s'", file);
    char *text = text_file_read(file, LARGEST_FILE, error);
    bool ok = text &&
              (has_suffix(file, ".ptx") ? take_ptx(program, skip_bom(text), error)
                                        : build_source(program, skip_bom(text), capability, error));
    free(text);
    return ok;
}

static ProgramKey key_of(const Point *point, KernelId kernel) {
    ProgramKey key = {0};
    SET_TEXT(key.file, "%s", point_file(point, kernel));
    SET_TEXT(key.function, "%s", point_kernel(point, kernel)->function);
    SET_TEXT(key.include, "%s", point->include);
    SET_TEXT(key.define, "%s", point->define);
    SET_TEXT(key.libraries, "%s", point->libraries);
    return key;
}

bool program_is_host_code(const Point *point, KernelId kernel) {
    ProgramKey key = key_of(point, kernel);
    for (const Program *built = programs; built < programs + count; built++)
        if (built->is_host_code && strcmp(built->key.file, key.file) == 0 &&
            strcmp(built->key.function, key.function) == 0)
            return true;
    Error told_when_it_is_built;
    char *text = text_file_read(key.file, LARGEST_FILE, &told_when_it_is_built);
    bool is_host_code = text && is_host_function(text, key.function);
    free(text);
    return is_host_code;
}

bool program_get(const Point *point, KernelId kernel, const char *capability, int *number,
                 Error *error) {
    Program program = {.key = key_of(point, kernel)};
    for (*number = 0; *number < count; ++*number)
        if (memcmp(&programs[*number].key, &program.key, sizeof(ProgramKey)) == 0)
            return true;
    if (build(&program, capability, error)) {
        program_add(&program);
        return true;
    }
    free(program.image);
    entry_free(&program.entry);
    return *point->define ? FAIL_IN(error, "with %.100s", point->define) : false;
}

int program_count(void) {
    return count;
}

const Program *program_at(int number) {
    return &programs[number];
}

void program_add(const Program *program) {
    PUSH(programs, count, *program);
}
