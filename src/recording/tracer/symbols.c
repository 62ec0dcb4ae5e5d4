#include "recording/tracer/symbols.h"

#include <ctype.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/file.h"
#include "base/text.h"
#include "recording/tracer/autograd.h"

enum { MOST_SITES = 128 };

// A function at some address. Inlining makes several.
typedef struct {
    const char *function, *file; // the second is empty with no debug information
    int line;
    bool is_users;
    Dwfl_Module *library; // whose symbols are slow to search, so its function is not yet named
    Dwarf_Addr address;
    const char *backward_operator; // or NULL
} Frame;

typedef struct {
    Frame *at; // innermost first
    int count;
} Frames;

struct Symbols {
    Dwfl *modules; // or NULL
    Names words;
    Ids addresses;
    Frames *frames; // by address
    BackwardOperators backward_operators;
    // Of the stack at hand.
    Site sites[MOST_SITES];
    int site_count;
    char stub[1024]; // the latest of nvcc's launch stubs
};

// The usual finder follows .gnu_debuglink and build ids, and would also ask any server that is
// named in this variable.
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found) {
    static const char variable[] = "DEBUGINFOD_URLS";
    char *servers = getenv(variable) ? new_text("%s", getenv(variable)) : NULL;
    unsetenv(variable);
    int opened =
        dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
    if (servers)
        setenv(variable, servers, 1);
    free(servers);
    return opened;
}

Symbols *symbols_open(const char *maps) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_debug_file};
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
    for (int i = 0; i < symbols->addresses.count; i++)
        free(symbols->frames[i].at);
    free(symbols->frames);
    backward_operators_free(&symbols->backward_operators);
    ids_free(&symbols->addresses);
    names_free(&symbols->words);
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
        if (starts_with(text, *starts))
            return true;
    return false;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool is_python(const char *name) {
    return starts_with(name, "libpython") ||
           (starts_with(name, "python") &&
            !name[strlen("python") + strspn(name + strlen("python"), "0123456789.td")]);
}

static bool is_library_module(const char *path) {
    return starts_with_any(path, WORDS("/usr/lib", "/lib", "/memfd:", "[")) ||
           strstr(path, "-packages/") || is_python(basename(path)) ||
           starts_with_any(basename(path), WORDS("libnccl", "libtorch", "libc10", "libstdc++",
                                                 "libgomp", "libc.so"));
}

// NVIDIA ships no debug information, so one with such a name that has some is the user's.
static bool may_be_nvidias(const char *path) {
    return starts_with_any(basename(path), WORDS("libcu", "libnv", "libnpp"));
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
        if (starts_with(name, *start) && isupper((unsigned char)name[strlen(*start)]))
            return true;
    size_t scope = strcspn(name, "<(");
    for (const char *const *space =
             WORDS("thrust::", "cub::", "cuda::", "std::", "cutlass::", " cudaLaunch");
         *space; space++)
        if (memmem(name, scope, *space, strlen(*space)))
            return true;
    return *name == '_' || starts_with(name, "libcudart");
}

// nvcc gives each kernel a host function of its name, which only calls a stub. The stub's name
// holds the kernel's.
static bool is_launch_stub(Symbols *symbols, const char *function) {
    if (!*function)
        return false;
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

// With -gsplit-dwarf the lines stay in the program, and the functions are in a .dwo file.
static Dwarf_Die with_functions(Dwarf_Die *unit) {
    uint8_t type = 0;
    Dwarf_Die split = {0};
    bool is_split = dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                    type == DW_UT_skeleton && split.cu;
    return is_split ? split : *unit;
}

// A copy that lasts as long as the symbols.
static const char *kept(Symbols *symbols, const char *word) {
    int number = names_add(&symbols->words, word);
    return symbols->words.at[number];
}

static void add_frame(Symbols *symbols, Frames *frames, Frame frame) {
    frame.function = kept(symbols, frame.function);
    frame.file = kept(symbols, frame.file);
    PUSH(frames->at, frames->count, frame);
}

static void add_debug_frames(Symbols *symbols, Frames *frames, Dwfl_Module *module,
                             Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(module, address, &bias);
    Dwarf_Line *place = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    Dwarf_Files *files = NULL;
    int line = 0;
    if (!place || dwarf_lineno(place, &line) != 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;
    Dwarf_Die functions[MOST_INLINED];
    Dwarf_Die whole = with_functions(unit);
    int count = functions_at(&whole, address - bias, functions);
    for (const char *file = dwarf_linesrc(place, NULL, NULL); count-- > 0;) {
        const char *name = dwarf_diename(&functions[count]);
        Path path = full_path(unit, file);
        add_frame(symbols, frames,
                  (Frame){name ? name : "operator()", path.text, line,
                          .is_users = !is_library_source(path.text)});
        file =
            dwarf_filesrc(files, (size_t)number_in(&functions[count], DW_AT_call_file), NULL, NULL);
        line = number_in(&functions[count], DW_AT_call_line);
    }
}

// Empty if there is none. Free the text.
static char *symbol_at(Dwfl_Module *module, Dwarf_Addr address) {
    const char *symbol = dwfl_module_addrname(module, address);
    char *name = demangle(symbol ? symbol : "");
    name[strcspn(name, "@")] = '\0';
    return name;
}

static Frames frames_at(Symbols *symbols, Dwarf_Addr address) {
    Frames frames = {0};
    Dwfl_Module *module = symbols->modules ? dwfl_addrmodule(symbols->modules, address) : NULL;
    Dwarf_Addr end = 0;
    const char *path = dwfl_module_info(module, NULL, NULL, &end, NULL, NULL, NULL, NULL);
    if (address >= end)
        return frames;
    if (!is_library_module(path))
        add_debug_frames(symbols, &frames, module, address);
    if (frames.count > 0)
        return frames;
    if (is_library_module(path) || may_be_nvidias(path)) {
        add_frame(symbols, &frames,
                  (Frame){"", "", .library = module, .address = address,
                          .backward_operator =
                              backward_operator_at(&symbols->backward_operators, module, address)});
        return frames;
    }
    char *name = symbol_at(module, address);
    add_frame(symbols, &frames, (Frame){name, "", .is_users = *name && !is_library_function(name)});
    free(name);
    return frames;
}

static const char *short_function(Symbols *symbols, Frame *frame) {
    if (frame->library) {
        char *symbol = symbol_at(frame->library, frame->address);
        frame->function = kept(symbols, symbol);
        frame->library = NULL;
        free(symbol);
    }
    char *name = short_name(frame->function);
    const char *function = kept(symbols, name);
    free(name);
    return function;
}

// Debug information gives a function no namespace, and the advice needs to know Thrust's.
static const char *library_function(Symbols *symbols, Frame *frame) {
    const char *function = short_function(symbols, frame);
    return strstr(frame->file, "/thrust/")
               ? kept(symbols, label("thrust::%.*s", (int)strcspn(function, "<"), function).text)
               : function;
}

// A lambda has no name, and takes that of the function that calls it.
static void take_users_frame(Symbols *symbols, Frame *frame) {
    static const char lambda[] = "a lambda";
    bool is_lambda = starts_with(frame->function, "operator()");
    Site site = {.file = frame->file,
                 .function = is_lambda ? lambda : short_function(symbols, frame),
                 .line = frame->line,
                 .authorship = OF_THE_USER};
    for (int i = symbols->site_count - 1; i >= 0 && symbols->sites[i].function == lambda; i--)
        symbols->sites[i].function = site.function;
    if (symbols->site_count < MOST_SITES)
        symbols->sites[symbols->site_count++] = site;
}

static Frames frames_before(Symbols *symbols, uintptr_t address) {
    int known = symbols->addresses.count;
    int index = ids_add(&symbols->addresses, address);
    if (index == known) // one less leads from where the call returns to the call itself
        PUSH(symbols->frames, known, frames_at(symbols, address - 1));
    return symbols->frames[index];
}

const Site *native_sites(Symbols *symbols, const uintptr_t *addresses, int count, int *site_count) {
    symbols->site_count = 0;
    symbols->stub[0] = '\0';
    Frame *called = NULL; // the library's outermost so far
    const char *backward_operator = NULL;
    for (int i = 0; i < count; i++) {
        Frames frames = frames_before(symbols, addresses[i]);
        for (int at = 0; at < frames.count; at++) {
            Frame *frame = &frames.at[at];
            if (is_launch_stub(symbols, frame->function))
                continue;
            if (!frame->is_users) {
                called = frame;
                backward_operator =
                    backward_operator ? backward_operator : frame->backward_operator;
                continue;
            }
            if (symbols->site_count == 0 && called && *short_function(symbols, called))
                symbols->sites[symbols->site_count++] =
                    (Site){.file = "", .function = library_function(symbols, called)};
            take_users_frame(symbols, frame);
        }
    }
    if (symbols->site_count == 0 && backward_operator)
        symbols->sites[symbols->site_count++] = (Site){.file = "", .function = backward_operator};
    *site_count = symbols->site_count;
    return symbols->sites;
}
