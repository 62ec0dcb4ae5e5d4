#include "trace/sites.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "timeline/timeline.h"

uint32_t recording_add_site(Recording *recording, Site site) {
    Names *names = &recording->names;
    Record record = {.amount = site.line, .kind = RECORD_SITE, .variety = site.is_opening};
    record.name = (uint32_t)span_name_add(names, site.file);
    record.owner = (uint32_t)span_name_add(names, site.function);
    record.shared = (uint32_t)span_name_add(names, site.text);
    int known = recording->sites.count;
    int number = ids_add(&recording->sites, key_of_bytes(&record, sizeof record));
    if (number == known)
        recording_add(recording, record);
    return (uint32_t)number + 1;
}

static const char *name_or_nothing(const Names *names, uint32_t number) {
    return number < (uint32_t)names->count ? names->at[number] : "";
}

Site site_of_record(const Record *record, const Names *names) {
    return (Site){name_or_nothing(names, record->name), name_or_nothing(names, record->owner),
                  name_or_nothing(names, record->shared),
                  (int)MAX(0, MIN(record->amount, INT32_MAX)), record->variety};
}

// The lists have a space on each side of every word.
static bool starts_with_one_of(const char *path, const char *words) {
    return strstr(words, label(" %.*s ", (int)MIN(strcspn(path, "/."), 40), path).text);
}

// PyTorch's profiler cuts the installation's folder from a path, which leaves only the names of
// well-known packages to go by.
Authorship authorship_of_python(const char *file) {
    static const char frameworks[] =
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
        (strchr(within, '/') && starts_with_one_of(within, frameworks)) ||
        starts_with_one_of(within, standard))
        return OF_THE_FRAMEWORK;
    return packages || (strchr(file, '/') && starts_with_one_of(file, libraries)) ? OF_A_LIBRARY
                                                                                  : OF_THE_USER;
}
