#include "experiment/export/own.h"

#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "experiment/config/chunks.h"
#include "experiment/config/defines.h"
#include "experiment/config/kinds.h"
#include "experiment/config/libraries.h"
#include "experiment/own/compiler.h"
#include "experiment/own/program.h"
#include "plan/fit.h"

#define NO_NAMESPACE "(anonymous namespace)::"
enum { PORTABLE_CLUSTER = 8 };

static const Program *program_for(const Subject *subject, int64_t kernel) {
    int number = NONE;
    Error checked_before;
    program_get(subject->point, (KernelId)kernel, ASSUMED_CAPABILITY, &number, &checked_before);
    return program_at(number);
}

static bool launches_own_work(const Step *step) {
    return step->action == DO_KERNEL && kernel_is_own(step->work.kernel);
}

static char *without_empty_namespace(char *name) {
    for (char *at = NULL; (at = strstr(name, NO_NAMESPACE));)
        memmove(at, at + strlen(NO_NAMESPACE), strlen(at + strlen(NO_NAMESPACE)) + 1);
    return name;
}

// Steps that launch the same work in the same shape share one.
static Label launcher_of(const Subject *subject, const Step *step) {
    const Step *first = subject->steps.at;
    int shapes_before = 0;
    for (; !launches_own_work(first) || memcmp(&first->work, &step->work, sizeof(Work)) != 0;
         first++)
        shapes_before += launches_own_work(first) && first->work.kernel == step->work.kernel;
    return label("launch_%s%s", step->is_other ? "other" : "yours",
                 shapes_before > 0 ? label("_%d", step_index(subject, first)).text : "");
}

void put_own_launch(Code *code, const Subject *subject, const Step *step, const char *w,
                    const char *stream) {
    put(code, "%s(%s, %s);", launcher_of(subject, step).text, w, stream);
    put(code, "CHECK(cudaGetLastError());");
}

static Description shape_code(int64_t count, Sides sides) {
    Extent extent = extent_of(count, sides);
    Description code;
    if (count > PER_SM)
        SET_TEXT(code.text, "%ld * sm_count", (long)(count - PER_SM));
    else
        SET_TEXT(code.text, "%u%s%s", extent.x, sides.y ? label(", %u", extent.y).text : "",
                 extent.z > 1 ? label(", %u", extent.z).text : "");
    return code;
}

static Description grid_code(const Subject *subject, const Work *work) {
    if (subject->point->work.grid < CHUNK_GRID)
        return shape_code(work->grid, work->grid_sides);
    ChunkGrid grid = chunk_grid_of(subject->point->work.grid);
    Description code;
    SET_TEXT(code.text, "%s%s", grid.across ? label("%ld, ", (long)grid.across).text : "",
             formula_code(subject, grid.formula, "w").text);
    return code;
}

// A value with no cast. `type` gets its type.
static Description value_code(const Subject *subject, const Step *step, const Input *input,
                              int value, Label *type) {
    Description code;
    *type = label("%s%s", type_code(input->type), input->count > 0 ? "*" : "");
    if (input->count > 0)
        return buffer_pointer(subject, (KernelId)step->work.kernel, value, "w");
    if (input->formula.of != OF_NOTHING) {
        *type = label("unsigned long");
        return formula_code(subject, input->formula, "w");
    }
    bool is_chunk = is_own_pipeline(subject->point);
    SET_TEXT(code.text, "%s",
             input->is_null               ? "nullptr"
             : input->fill == FILL_NUMBER ? number_code(input->type, input->number).text
             : input->fill == FILL_GRID   ? "grid.x * grid.y * grid.z"
             : input->fill == FILL_BLOCK  ? "block.x * block.y * block.z"
             : is_chunk                   ? label("w %% %ld", (long)subject->point->streams).text
                                          : "w");
    bool is_plain = input->fill == FILL_NUMBER && input->type->size == 4 && input->type->is_signed;
    *type = is_plain ? *type : (Label){""};
    return code;
}

// A parameter's type, as a cast, is left out where the value has it already.
static void write_cast(FILE *out, const char *wanted, Label type, const char *value) {
    Label constant = label("%.*s const*", (int)strcspn(type.text, "*"), type.text);
    if (strcmp(wanted, type.text) == 0 ||
        (strchr(type.text, '*') && strcmp(wanted, constant.text) == 0))
        fputs(value, out);
    else
        fprintf(out, strchr(value, ' ') ? "(%s)(%s)" : "(%s)%s", wanted, value);
}

static void write_argument(FILE *out, const Subject *subject, const Step *step, int index,
                           const char *parameter) {
    Inputs inputs = inputs_of(subject->point, (KernelId)step->work.kernel);
    bool is_struct = inputs.at[index].is_struct;
    if (is_struct)
        fprintf(out, "Members<%s>()", parameter);
    for (int value = 0; value < inputs.value_count; value++) {
        const Input *input = &inputs.values[value];
        if (input->argument != index)
            continue;
        Label type;
        Description code = value_code(subject, step, input, value, &type);
        if (is_struct)
            fprintf(out, ".at(%d, ", input->offset);
        write_cast(out,
                   !is_struct         ? parameter
                   : input->is_null   ? "void*"
                   : input->count > 0 ? type.text
                                      : type_code(input->type),
                   type, code.text);
        fputs(is_struct ? ")" : "", out);
    }
    fputs(is_struct ? ".whole()" : "", out);
}

// From the global namespace, as the program has a Buffer and a Sample of its own.
static const char *scope_for(const char *type) {
    return type_at(type) || starts_with(type, "void") || starts_with(type, "nullptr") ? "" : "::";
}

// One to a line, after the line that opens the call.
static void put_arguments(Code *code, const Subject *subject, const Step *step, const char *end) {
    char *name = without_empty_namespace(
        new_text("%s", program_for(subject, step->work.kernel)->entry.name));
    Parameters parameters = parameters_of(name);
    for (int i = 0; i < parameters.count; i++) {
        Memo argument;
        char *type = new_text("%s%s", scope_for(parameters.items[i]), parameters.items[i]);
        write_argument(memo_open(&argument), subject, step, i, type);
        free(type);
        put(code, "    %s%s", memo_close(&argument), i + 1 < parameters.count ? "," : end);
        free(argument.text);
    }
    if (parameters.count == 0)
        put(code, "    %s", end);
    free(name);
}

static void put_launch_with_attributes(Code *code, const Subject *subject, const Step *step,
                                       const char *function) {
    const Work *work = &step->work;
    Extent cluster = extent_of(work->cluster, work->cluster_sides);
    int count = 0;
    put(code, "cudaLaunchAttribute attributes[2] = {};");
    if (work->cooperative) {
        put(code, "attributes[%d].id = cudaLaunchAttributeCooperative;", count);
        put(code, "attributes[%d].val.cooperative = 1;", count++);
    }
    if (work->cluster > 1) {
        put(code, "attributes[%d].id = cudaLaunchAttributeClusterDimension;", count);
        put(code, "attributes[%d].val.clusterDim = {%u, %u, %u};", count++, cluster.x, cluster.y,
            cluster.z);
    }
    put(code, "cudaLaunchConfig_t config = {grid, block, %ld, stream, attributes, %d};",
        (long)work->shared, count);
    bool has_arguments = inputs_of(subject->point, (KernelId)work->kernel).count > 0;
    put(code, "cudaLaunchKernelEx(&config, %s%s", function, has_arguments ? "," : "");
    put_arguments(code, subject, step, ");");
}

// Free it.
static char *function_code(const Program *program) {
    char *name =
        program->is_host_code
            ? new_text("%.*s", (int)parameters_start(program->key.function), program->key.function)
            : bare_name(program->entry.name);
    char *code =
        without_empty_namespace(new_text("%s%s", starts_with(name, "::") ? "" : "::", name));
    free(name);
    return code;
}

// With its type, which chooses among overloads. Free it.
static char *kernel_pointer_code(const Program *program) {
    char *name = without_empty_namespace(new_text("%s", program->entry.name));
    char *function = function_code(program);
    Parameters parameters = parameters_of(name);
    Memo memo;
    FILE *out = memo_open(&memo);
    fputs("(void (*)(", out);
    for (int i = 0; i < parameters.count; i++)
        fprintf(out, "%s%s%s", i ? ", " : "", scope_for(parameters.items[i]), parameters.items[i]);
    fprintf(out, "))%s", function);
    free(function);
    free(name);
    return memo_close(&memo);
}

static bool asks_for_its_shape(const Inputs *inputs) {
    for (int i = 0; i < inputs->value_count; i++)
        if (inputs->values[i].fill == FILL_GRID || inputs->values[i].fill == FILL_BLOCK)
            return true;
    return false;
}

static void put_launcher(Code *code, const Subject *subject, const Step *step) {
    const Work *work = &step->work;
    const Program *program = program_for(subject, work->kernel);
    Inputs inputs = inputs_of(subject->point, (KernelId)work->kernel);
    char *function = function_code(program);
    char *head = new_text("void streamlab::%s([[maybe_unused]] int w, cudaStream_t stream)",
                          launcher_of(subject, step).text);
    open_block(code, head);
    if (!program->is_host_code || asks_for_its_shape(&inputs))
        put(code, "dim3 grid(%s), block(%s);", grid_code(subject, work).text,
            shape_code(work->block, work->block_sides).text);
    if (program->is_host_code) {
        put(code, "call_and_check([&] { return %s(stream%s", function, inputs.count > 0 ? "," : "");
        put_arguments(code, subject, step, "); });");
    } else if (work->cooperative || work->cluster > 1) {
        char *pointer = kernel_pointer_code(program);
        put_launch_with_attributes(code, subject, step, pointer);
        free(pointer);
    } else {
        put(code, "%s<<<grid, block, %ld, stream>>>(", function, (long)work->shared);
        put_arguments(code, subject, step, ");");
    }
    close_block(code, head);
    put(code, "%s", "");
    free(head);
    free(function);
}

// What a kernel must be allowed before such a launch.
static void put_opt_ins(Code *code, const Subject *subject, const Step *step) {
    const Program *program = program_for(subject, step->work.kernel);
    char *function = kernel_pointer_code(program);
    if (!program->is_host_code && step->work.shared > 0)
        put(code, "allow_shared_memory(%s);", function);
    if (!program->is_host_code && step->work.cluster > PORTABLE_CLUSTER)
        put(code, "allow_large_clusters(%s);", function);
    free(function);
}

static void describe_launchers(Variables *variables, const Subject *subject) {
    Code *declarations = set_code(variables, "own_declarations");
    Code *launchers = set_code(variables, "own_launchers");
    Code *opt_ins = set_code(variables, "own_opt_ins");
    Code *first_calls = set_code(variables, "first_calls");
    Names written = {0};
    bool has_shared = false;
    bool has_large_clusters = false;
    FOR_EACH_STEP(step, subject) {
        int known = written.count;
        if (!launches_own_work(step) ||
            names_add(&written, launcher_of(subject, step).text) < known)
            continue;
        has_shared |= step->work.shared > 0;
        has_large_clusters |= step->work.cluster > PORTABLE_CLUSTER;
        put(declarations, "static void %s(int w, cudaStream_t stream);",
            launcher_of(subject, step).text);
        put_launcher(launchers, subject, step);
        put_opt_ins(opt_ins, subject, step);
        put_own_launch(first_calls, subject, step,
                       label("%d", step->target > 0 ? step->target : 0).text, "join");
    }
    names_free(&written);
    set_flag(variables, "own_shared", has_shared);
    set_flag(variables, "own_clusters", has_large_clusters);
}

// As the harness compiles the file. The linker drops its main(), and so all that only that needs.
static char *build_options(const Point *point, bool has_host_code, bool needs_cpp20) {
    Memo memo;
    FILE *out = memo_open(&memo);
    static const char *const always[] = {"-O2", LANGUAGE_OPTIONS, "-Xcompiler -ffunction-sections",
                                         "-Xlinker --gc-sections"};
    fprintf(out, " %s", dialect_option(needs_cpp20));
    for (int i = 0; i < COUNT_OF(always); i++)
        fprintf(out, " %s", always[i]);
    char *folders = new_text("%s", point->include);
    for (char *rest = *folders ? folders : NULL; rest;)
        fprintf(out, " -I%s", path_for_shell(unquote(strsep(&rest, ","))).text);
    free(folders);
    LibrarySet libraries = 0;
    Error checked_before;
    libraries_parse(point->libraries, &libraries, &checked_before);
    for (int i = 0; has_host_code && library_names[i]; i++)
        if (libraries >> i & 1)
            fprintf(out, " -l%s", library_names[i]);
    return memo_close(&memo);
}

static void describe_files(Variables *variables, const Subject *subject) {
    const Point *point = subject->point;
    const char *other = point_file(point, KERNEL_OTHER);
    bool has_host_code = false;
    bool needs_cpp20 = false;
    bool has_structs = false;
    bool has_short_floats = false;
    for (KernelId kernel = KERNEL_OWN; kernel < own_work_end(point); kernel++) {
        Inputs inputs = inputs_of(point, kernel);
        has_host_code |= program_for(subject, kernel)->is_host_code;
        needs_cpp20 |= program_for(subject, kernel)->needs_cpp20;
        for (const Input *input = inputs.values; input < inputs.values + inputs.value_count;
             input++) {
            has_structs |= inputs.at[input->argument].is_struct;
            has_short_floats |= is_short_float(input->type);
        }
    }
    Error checked_before;
    set_owned(variables, "defines", define_lines(point->define, &checked_before));
    set_text(variables, "file", point->own.file);
    set_text(variables, "other_file", strcmp(other, point->own.file) != 0 ? other : "");
    set_owned(variables, "options", build_options(point, has_host_code, needs_cpp20));
    set_flag(variables, "host_code", has_host_code);
    set_flag(variables, "has_structs", has_structs);
    set_flag(variables, "short_floats", has_short_floats);
}

void describe_own_work(Variables *variables, const Subject *subject) {
    set_flag(variables, "own", has_own_work(subject->point));
    if (!has_own_work(subject->point))
        return;
    Chunks chunks = chunks_of(subject->point);
    set_number(variables, "items", chunks.count > 0, chunks.items);
    set_number(variables, "unit", true, chunks.unit);
    describe_files(variables, subject);
    describe_own_buffers(variables, subject);
    describe_launchers(variables, subject);
}
