#include "report/machine.h"

#include <stdarg.h>

#include "results/row.h"

PRINTF_LIKE(3) static void set(Fact *fact, const char *name, const char *format, ...) {
    fact->name = name;
    va_list arguments;
    va_start(arguments, format);
    format_into(fact->value, sizeof fact->value, format, arguments);
    va_end(arguments);
}

Facts facts_of(const Meta *meta) {
    const Device *device = &meta->device;
    Facts facts = {0};
    Fact *fact = facts.at;
    set(fact++, "source", "%s", source_names[meta->source]);
    set(fact++, "device", "%s", device->name);
    set(fact++, "compute capability", "%s", device->compute_capability);
    set(fact++, "SMs", "%d, each with %d threads and %s of shared memory", device->sms,
        device->threads_per_sm, about_size(device->shared_per_sm).text);
    set(fact++, "memory", "%s, and %d copy engine%s",
        device->memory_bytes > 0 ? about_size(device->memory_bytes).text : "not known",
        device->copy_engines, plural(device->copy_engines));
    set(fact++, "device file", "%s", meta->profile);
    set(fact++, "driver", "%s", device->driver);
    set(fact++, "toolkit", "%s", device->toolkit);
    set(fact++, "environment", "%s", meta->environment);
    fact->is_private = true;
    set(fact++, "host", "%s", meta->host);
    set(fact++, "streamlab", "%s", meta->version);
    fact->varies = true;
    set(fact++, "started", "%s", meta->started);
    fact->varies = true;
    set(fact, "command", "%s", meta->command);
    return facts;
}

Description provenance(const Meta *meta) {
    Description text;
    SET_TEXT(text.text, "%s %s %s%s%s",
             meta->recorder == BY_STREAMLAB
                 ? source_names[meta->source]
                 : label("recorded by %s", recorder_names[meta->recorder]).text,
             meta->source == SOURCE_PREDICTED ? "for" : "on", meta->device.name,
             *meta->predicted_for ? ", beside the prediction for " : "", meta->predicted_for);
    return text;
}
