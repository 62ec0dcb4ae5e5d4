#include "experiment/own/compiler.h"

#include <dlfcn.h>
#include <libgen.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/embed.h"
#include "base/library.h"

// Declared here, so that streamlab builds where NVRTC is not installed. 0 is success.
typedef struct Unit *Unit;
int nvrtcCreateProgram(Unit *, const char *, const char *, int, const char *const *,
                       const char *const *);
int nvrtcAddNameExpression(Unit, const char *);
int nvrtcCompileProgram(Unit, int, const char *const *);
int nvrtcGetLoweredName(Unit, const char *, const char **);
int nvrtcGetProgramLogSize(Unit, size_t *);
int nvrtcGetProgramLog(Unit, char *);
int nvrtcGetPTXSize(Unit, size_t *);
int nvrtcGetPTX(Unit, char *);
int nvrtcGetCUBINSize(Unit, size_t *);
int nvrtcGetCUBIN(Unit, char *);
int nvrtcGetNumSupportedArchs(int *);
int nvrtcGetSupportedArchs(int *);
int nvrtcDestroyProgram(Unit *);
const char *nvrtcGetErrorString(int);

// clang-format off
#define FUNCTIONS(X) \
    X(nvrtcCreateProgram) X(nvrtcAddNameExpression) X(nvrtcCompileProgram) X(nvrtcGetLoweredName) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcDestroyProgram) X(nvrtcGetErrorString) \
    X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)
// clang-format on

static struct { FUNCTIONS(AS_MEMBER) } nvrtc;

EMBED(standard_header, "kernels/standard.cuh");

// All but the first of these only include the first.
static const char *const header_names[] = {"streamlab-standard.h",
                                           "stdint.h",
                                           "cstdint",
                                           "math.h",
                                           "cmath",
                                           "float.h",
                                           "cfloat",
                                           "limits.h",
                                           "climits",
                                           "stdio.h",
                                           "cstdio",
                                           "stdlib.h",
                                           "cstdlib",
                                           "stddef.h",
                                           "cstddef",
                                           "assert.h",
                                           "cassert",
                                           "string.h",
                                           "cstring",
                                           "algorithm",
                                           "cuda.h",
                                           "cuda_runtime.h",
                                           "device_launch_parameters.h"};

static bool nvrtc_ok(int result, Error *error) {
    return result == 0 || FAIL(error, "NVRTC failed: %s", nvrtc.nvrtcGetErrorString(result));
}

static bool fetch(Unit unit, int (*get_size)(Unit, size_t *), int (*get)(Unit, char *), char **text,
                  size_t *size, Error *error) {
    if (!nvrtc_ok(get_size(unit, size), error))
        return false;
    *text = NEW(char, *size + 1);
    return nvrtc_ok(get(unit, *text), error);
}

static bool explain_failure(Unit unit, const char *path, Error *error) {
    char *log = NULL;
    size_t size = 0;
    if (fetch(unit, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &log, &size, error))
        error_set(error, "%.200s does not compile:\n%.600s", path, trim(log));
    free(log);
    return false;
}

static char *folder_option(const char *file, const char *below) {
    char *copy = new_text("%s", file);
    char *option = new_text("-I%s%s", dirname(copy), below);
    free(copy);
    return option;
}

// The newest architecture that NVRTC knows and the GPU can run.
static bool choose_target(const char *capability, Target *target, Error *error) {
    int wanted = (int)lround(10 * strtod(capability, NULL));
    int count = 0;
    if (!nvrtc_ok(nvrtc.nvrtcGetNumSupportedArchs(&count), error))
        return false;
    int *known = NEW(int, count); // in rising order
    bool ok = nvrtc_ok(nvrtc.nvrtcGetSupportedArchs(known), error);
    Dl_info library = {.dli_fname = ""};
    dladdr((void *)nvrtc.nvrtcCompileProgram, &library);
    *target = (Target){0};
    for (int i = 0; i < count && known[i] <= wanted; i++)
        *target = (Target){known[i], known[i] == wanted, library.dli_fname};
    free(known);
    return ok &&
           (target->arch > 0 ||
            FAIL(error, "this NVRTC is too new for a GPU of compute capability %s", capability));
}

// Headers come from beside the file, from the config's folders, and from NVRTC's toolkit.
static bool run_compiler(Unit unit, const SourceFile *source, Target target, Error *error) {
    char **options = NULL;
    int count = 0;
    PUSH(options, count, new_text("%s", target_option(target).text));
    PUSH(options, count, new_text("-w"));
    PUSH(options, count, folder_option(source->path, ""));
    for (int i = 0; i < source->folder_count; i++)
        PUSH(options, count, new_text("-I%s", source->folders[i]));
    PUSH(options, count, folder_option(target.nvrtc, "/../include"));
    PUSH(options, count, folder_option(target.nvrtc, "/../include/cccl"));
    int result = nvrtc.nvrtcCompileProgram(unit, count, (const char *const *)options);
    for (int i = 0; i < count; i++)
        free(options[i]);
    free(options);
    return result == 0 || explain_failure(unit, source->path, error);
}

static bool create_unit(Unit *unit, const SourceFile *source, Error *error) {
    const char *headers[COUNT_OF(header_names)];
    for (int i = 0; i < COUNT_OF(headers); i++)
        headers[i] = i == 0 ? standard_header : "#include <streamlab-standard.h>\n";
    char *text = new_text("%s#line 1\n%s\n%s", source->before, source->text, source->after);
    int result = nvrtc.nvrtcCreateProgram(unit, text, source->path, COUNT_OF(headers), headers,
                                          header_names);
    free(text);
    return nvrtc_ok(result, error);
}

static bool nvrtc_compile(const SourceFile *source, Target target, Compiled *output, Error *error) {
    Unit unit = NULL;
    if (!create_unit(&unit, source, error))
        return false;
    const char *instance = source->instance;
    const char *symbol = NULL;
    size_t size = 0;
    bool ok = (!instance || nvrtc_ok(nvrtc.nvrtcAddNameExpression(unit, instance), error)) &&
              run_compiler(unit, source, target, error) &&
              (!instance || nvrtc_ok(nvrtc.nvrtcGetLoweredName(unit, instance, &symbol), error)) &&
              fetch(unit, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, &output->ptx, &size, error) &&
              (!target.native || fetch(unit, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN,
                                       &output->native, &output->native_size, error));
    output->instance = symbol ? new_text("%s", symbol) : NULL;
    int destroyed = nvrtc.nvrtcDestroyProgram(&unit);
    return ok && nvrtc_ok(destroyed, error);
}

bool compile(const SourceFile *source, const char *capability, Compiled *output, Error *error) {
    *output = (Compiled){0};
    Target target;
    if (!library_load(TOOLKIT_LIBRARY("nvrtc"), (const char *const[]){FUNCTIONS(AS_NAME) NULL},
                      &nvrtc, error))
        return FAIL_IN(error, "cannot load NVRTC");
    if (!choose_target(capability, &target, error))
        return false;
    error_set(error, "%.200s cannot be compiled.", source->path);
    if (!source->is_host_code && nvrtc_compile(source, target, output, error))
        return true;
    compiled_free(output);
    return nvcc_compile(source, target, output, error);
}
