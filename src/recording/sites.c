#include "recording/sites.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/printable.h"
#include "plan/timeline.h"

// A path from the file's package or from the working folder, or else only the file's name. The rest
// of the path would say whose machine it is.
static const char *short_path(const char *file) {
    const char *packages = strstr(file, "-packages");
    if (packages && strspn(packages + strlen("-packages"), "/\\") > 0)
        return packages + strlen("-packages/");
    if (*file && file[1] == ':' && file[2] && strchr("\\/", file[2])) // a profile from Windows
        return strrchr(file, file[2]) + 1;
    while (starts_with(file, "./"))
        file += strlen("./");
    if (*file != '/')
        return strstr(file, "../") ? strrchr(file, '/') + 1 : file;
    Path here;
    size_t length = getcwd(here.text, sizeof here.text) ? strlen(here.text) : 0;
    bool is_below = length > 1 && strncmp(file, here.text, length) == 0 && file[length] == '/';
    return is_below && !strstr(file, "../") ? file + length + 1 : strrchr(file, '/') + 1;
}

uint32_t recording_add_site(Recording *recording, Site site) {
    Names *names = &recording->names;
    Record record = {.amount = site.line,
                     .kind = RECORD_SITE,
                     .id = (uint32_t)site.caller,
                     .variety = site.is_opening,
                     .authorship = site.authorship + 1};
    record.name = (uint32_t)span_name_add(names, short_path(site.file));
    record.owner = (uint32_t)span_name_add(names, site.function);
    record.text = (uint32_t)span_name_add(names, site.text);
    record.correlation = site.range ? (uint32_t)span_name_add(names, site.range) + 1 : 0;
    int known = recording->sites.count;
    int number = ids_add(&recording->sites, key_of_bytes(&record, sizeof record));
    if (number == known)
        recording_add(recording, record);
    return (uint32_t)number + 1;
}

static const char *name_or_nothing(const Names *names, uint32_t number) {
    return number < (uint32_t)names->count ? names->at[number] : "";
}

// An earlier release stored the whole path, and no authorship.
Site site_of_record(const Record *record, const Names *names) {
    const char *file = name_or_nothing(names, record->name);
    return (Site){
        .file = short_path(file),
        .function = name_or_nothing(names, record->owner),
        .text = name_or_nothing(names, record->text),
        .line = (int)MAX(0, MIN(record->amount, INT32_MAX)),
        .range = record->correlation ? name_or_nothing(names, record->correlation - 1) : NULL,
        .is_opening = record->variety,
        .caller = (int)MIN(record->id, INT32_MAX),
        .authorship = record->authorship ? (Authorship)MIN(record->authorship - 1, OF_THE_USER)
                                         : authorship_of_python(file)};
}

void recording_quote(Recording *recording, const char *file, int line, const char *text) {
    Records facts = recording->facts;
    for (Record *fact = facts.at; fact < facts.at + facts.count; fact++)
        if (fact->kind == RECORD_SITE && fact->amount == line &&
            strcmp(site_of_record(fact, &recording->names).file, file) == 0)
            fact->text = (uint32_t)span_name_add(&recording->names, text);
}

const char *without_class(const char *function) {
    const char *dot = strrchr(function, '.');
    return dot ? dot + 1 : function;
}

// Such as cudaMemcpy or cuLaunchKernel, after which the place itself is named.
static bool is_cuda_call(const Site *site) {
    size_t lead = starts_with(site->function, "cuda") ? strlen("cuda") : strlen("cu");
    return !*site->file && starts_with(site->function, "cu") &&
           isupper((unsigned char)site->function[lead]);
}

// A private function, a lambda or a decorator's wrapper, as Python's custom names them. A
// special method, such as __call__, says nothing without its class.
bool site_only_passes_on(const Site *site) {
    const char *name = without_class(site->function);
    bool is_special_method = name != site->function && starts_with(name, "__");
    bool is_private = *name == '_' && !is_special_method;
    return is_private || *site->function == '<' || *name == '<' || strstr(name, "wrap") ||
           strstr(name, "decorate") || strcmp(name, "inner") == 0 || is_cuda_call(site);
}

// The lists have a space on each side of every word.
static bool starts_with_one_of(const char *path, const char *words) {
    return strstr(words, label(" %.*s ", (int)MIN(strcspn(path, "/."), 40), path).text);
}

// PyTorch's profiler cuts the installation's folder from a path, which leaves only the names of
// well-known packages to go by.
Authorship authorship_of_python(const char *file) {
    static const char of_frameworks[] =
        " torch functorch triton cupy cupyx cupy_backends jax jaxlib numpy numba ";
    static const char standard[] =
        " abc asyncio collections concurrent contextlib copy dataclasses enum functools importlib"
        " inspect logging multiprocessing queue runpy selectors threading typing warnings weakref ";
    static const char libraries[] =
        " accelerate apex deepspeed diffusers einops flash_attn flashinfer flax ignite keras"
        " lightning lightning_fabric megatron optax peft pytorch_lightning sglang timm torchaudio"
        " torchmetrics torchrec torchvision tqdm transformer_engine transformers vllm xformers ";
    const char *packages = strstr(file, "-packages/");
    const char *within = packages ? packages + strlen("-packages/") : file;
    bool is_generated = strstr(file, "/torchinductor_") ||
                        (*file == '<' && strcmp(file, "<stdin>") != 0 &&
                         strcmp(file, "<string>") != 0 && !strstr(file, "ipython-input"));
    if (is_generated || (!packages && strstr(file, "/lib/python3")) ||
        (strchr(within, '/') && starts_with_one_of(within, of_frameworks)) ||
        starts_with_one_of(within, standard))
        return OF_THE_FRAMEWORK;
    return packages || (strchr(file, '/') && starts_with_one_of(file, libraries)) ? OF_A_LIBRARY
                                                                                  : OF_THE_USER;
}

Label file_and_line(const Site *site) {
    enum { LONGEST_FILE = 39 }; // so that the line fits too
    const char *file = basename(site->file);
    if (strlen(file) <= LONGEST_FILE)
        return label("%s:%d", file, site->line);
    return label("%.*s...:%d", (int)whole_letters(file, LONGEST_FILE - strlen("...")), file,
                 site->line);
}
