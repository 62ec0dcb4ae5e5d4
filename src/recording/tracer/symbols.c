#include "recording/tracer/symbols.h"

#include <ctype.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/file.h"
#include "base/text.h"

struct Symbols {
    Dwfl *modules; // or NULL
    Path file;
    char function[256];
    char stub[1024]; // the latest of nvcc's launch stubs in this stack
    int line;
    bool found; // the site, though perhaps not yet the name of its function
};

// The usual finder may ask a server.
static int find_no_other_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum,
                              char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    *found = NULL;
    return -1;
}

Symbols *symbols_open(const char *maps) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_other_file};
    Symbols *symbols = NEW(Symbols, 1);
    if (!*maps)
        return symbols;
    FILE *text = must_exist(fmemopen((void *)maps, strlen(maps), "r"));
    symbols->modules = must_exist(dwfl_begin(&callbacks));
    bool ok = dwfl_linux_proc_maps_report(symbols->modules, text) == 0;
    if (dwfl_report_end(symbols->modules, NULL, NULL) != 0 || !ok) {
        dwfl_end(symbols->modules);
        symbols->modules = NULL;
    }
    fclose(text);
    return symbols;
}

void symbols_close(Symbols *symbols) {
    dwfl_end(symbols->modules);
    free(symbols);
}

static bool has_any(const char *text, const char *const *parts) {
    for (; *parts; parts++)
        if (strstr(text, *parts))
            return true;
    return false;
}

static bool starts_with_any(const char *text, const char *const *starts) {
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool is_library_module(const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return starts_with_any(path, WORDS("/usr/lib", "/lib", "/memfd:", "[")) ||
           strstr(path, "-packages/") ||
           starts_with_any(name, WORDS("libcuda", "libcupti", "libcublas", "libcudnn", "libcufft",
                                       "libcurand", "libcusolver", "libcusparse", "libcutensor",
                                       "libnccl", "libnpp", "libnv", "libtorch", "libc10",
                                       "libpython", "python", "libstdc++", "libgomp", "libc.so"));
}

static bool is_library_source(const char *path) {
    return starts_with_any(path, WORDS("/usr/include/", "/usr/lib/", "/usr/local/cuda")) ||
           has_any(path, WORDS("/thrust/", "/cub/", "/cccl/", "/include/cuda/", "/include/cutlass/",
                               "/include/c++/", "/crt/", "cuda_runtime.h", "cudafe1", "tmpxft_",
                               "-packages/"));
}

// For a function with no debug information, such as those of the static runtime.
static bool is_library_function(const char *name) {
    for (const char *const *start =
             WORDS("cuda", "cublas", "cudnn", "cufft", "cusolver", "cusparse", "curand", "nccl");
         *start; start++)
        if (strncmp(name, *start, strlen(*start)) == 0 &&
            isupper((unsigned char)name[strlen(*start)]))
            return true;
    size_t scope = strcspn(name, "<(");
    for (const char *const *space =
             WORDS("thrust::", "cub::", "cuda::", "std::", "cutlass::", " cudaLaunch");
         *space; space++)
        if (memmem(name, scope, *space, strlen(*space)))
            return true;
    return *name == '_' || starts_with_any(name, WORDS("libcudart"));
}

// nvcc gives each kernel a host function of its name, which only calls a stub. The stub's name
// holds the kernel's.
static bool is_launch_stub(Symbols *symbols, const char *function) {
    if (strstr(function, "__device_stub_")) {
        APPEND(symbols->stub, "%s", function);
        return true;
    }
    char *name = short_name(function);
    int length = (int)strcspn(name, "<");
    char *mangled = new_text("%d%.*s", length, length, name);
    bool is_kernel = strstr(symbols->stub, mangled) != NULL;
    free(name);
    free(mangled);
    return is_kernel;
}

// Gives true once the site is whole. A lambda has no name, and takes that of the function that
// calls it.
static bool take_frame(Symbols *symbols, const char *function, const char *file, int line) {
    if (is_launch_stub(symbols, function) ||
        (*file ? is_library_source(file) : is_library_function(function)))
        return false;
    if (!symbols->found) {
        SET_TEXT(symbols->file.text, "%s", file);
        symbols->line = line;
        symbols->found = true;
    }
    bool is_lambda = strncmp(function, "operator()", strlen("operator()")) == 0;
    char *name = short_name(function);
    SET_TEXT(symbols->function, "%s", is_lambda ? "a lambda" : name);
    free(name);
    return !is_lambda;
}

static int number_in(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 && number < INT_MAX
               ? (int)number
               : 0;
}

static Path full_path(Dwarf_Die *unit, const char *file) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    Path path = path_in(folder ? folder : ".", file ? file : "");
    if (!file || *file == '/')
        SET_TEXT(path.text, "%s", file ? file : "");
    return path;
}

typedef struct {
    Dwarf_Addr address;
    Dwarf_Die found;
} Search;

// A lambda's code lies within its function's entry, but outside that function's addresses.
static int find_function(Dwarf_Die *function, void *context) {
    Search *search = context;
    if (dwarf_haspc(function, search->address) <= 0)
        return DWARF_CB_OK;
    search->found = *function;
    return DWARF_CB_ABORT;
}

enum { MOST_INLINED = 64 };

// The function at this address, and then each that was inlined in the one before. Gives their
// count.
static int functions_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *functions) {
    Search search = {address, {0}};
    if (dwarf_getfuncs(unit, find_function, &search, 0) <= 0)
        return 0;
    int count = 0;
    functions[count++] = search.found;
    Dwarf_Die at;
    for (int status = dwarf_child(&search.found, &at); status == 0 && count < MOST_INLINED;) {
        bool holds = dwarf_haspc(&at, address) > 0;
        if (holds && dwarf_tag(&at) == DW_TAG_inlined_subroutine)
            functions[count++] = at;
        status = holds ? dwarf_child(&at, &at) : dwarf_siblingof(&at, &at);
    }
    return count;
}

// libdw looks in .debug_aranges, where clang lists nothing.
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static bool take_address(Symbols *symbols, Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    Dwarf_Die functions[MOST_INLINED];
    Dwarf_Die *unit = unit_at(module, address, &bias);
    Dwarf_Line *place = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    Dwarf_Files *files = NULL;
    int line = 0;
    int count =
        place && dwarf_lineno(place, &line) == 0 && dwarf_getsrcfiles(unit, &files, NULL) == 0
            ? functions_at(unit, address - bias, functions)
            : 0;
    if (count == 0) {
        const char *symbol = dwfl_module_addrname(module, address);
        char *name = symbol ? demangle(symbol) : NULL;
        bool is_whole = name && take_frame(symbols, name, "", 0);
        free(name);
        return is_whole;
    }
    for (const char *file = dwarf_linesrc(place, NULL, NULL); count-- > 0;) {
        const char *name = dwarf_diename(&functions[count]);
        if (take_frame(symbols, name ? name : "operator()", full_path(unit, file).text, line))
            return true;
        file =
            dwarf_filesrc(files, (size_t)number_in(&functions[count], DW_AT_call_file), NULL, NULL);
        line = number_in(&functions[count], DW_AT_call_line);
    }
    return false;
}

bool native_site(Symbols *symbols, const char *addresses, Site *site) {
    symbols->found = false;
    symbols->stub[0] = '\0';
    char *end = NULL;
    for (Dwarf_Addr address = 0; symbols->modules && (address = strtoull(addresses, &end, 16)) > 0;
         addresses = end) {
        address--; // from where the call returns to the call itself
        Dwfl_Module *module = dwfl_addrmodule(symbols->modules, address);
        if (module &&
            !is_library_module(
                dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL)) &&
            take_address(symbols, module, address))
            break;
    }
    *site = (Site){symbols->file.text, symbols->function, "", .line = symbols->line};
    return symbols->found;
}
