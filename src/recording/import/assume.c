#include "recording/import/assume.h"

#include <math.h>

#include "base/printable.h"
#include "base/units.h"

#define PCIE_3_GB_S 12.0 // each generation doubles it
#define TELLING_COPY MIB // a smaller one is mostly latency

// From an H100's host. A call's costs are CUPTI's own, as trace measures them, and those of
// PyTorch's ranges and frames are from tests/bench/profiler_cost.py. Nsight's range and graph_build
// are fitted, so that the test programs' times with the cost taken out match their times with no
// recorder.
static const TraceCosts usual_costs[] = {
    [BY_PYTORCH] = {.launch = 1.5,
                    .event = 0.8,
                    .call = 0.8,
                    .graph_launch = 2,
                    .graph_node = 0.9,
                    .graph_build = 5.8,
                    .range = 2.6,
                    .frame = 0.8,
                    .kernel = 0.2,
                    .node = 0.3},
    [BY_NSIGHT] = {.launch = 1.5,
                   .event = 0.8,
                   .call = 0.3,
                   .graph_launch = 2,
                   .graph_node = 0.9,
                   .graph_build = 9.5,
                   .range = 0.5,
                   .kernel = 0.2,
                   .node = 0.3},
};

static int given_or(int given, int otherwise) {
    return given > 0 ? given : otherwise;
}

static Device completed(const Device *given, const Device *usual) {
    Device device = *usual;
    SET_TEXT(device.name, "%s", *given->name ? given->name : UNNAMED_GPU);
    make_printable(device.name);
    SET_TEXT(device.compute_capability, "%s", given->compute_capability);
    device.driver[0] = device.toolkit[0] = '\0';
    device.sms = given_or(given->sms, usual->sms);
    device.threads_per_sm = given_or(given->threads_per_sm, usual->threads_per_sm);
    device.blocks_per_sm = given_or(given->blocks_per_sm, usual->blocks_per_sm);
    device.registers_per_sm = given_or(given->registers_per_sm, usual->registers_per_sm);
    device.shared_per_sm = given_or(given->shared_per_sm, usual->shared_per_sm);
    device.copy_engines = given_or(given->copy_engines, usual->copy_engines);
    device.memory_bytes =
        given->memory_bytes > 0 && given->memory_bytes < 65536 * GIB ? given->memory_bytes : 0;
    return device;
}

// In GB/s over all such copies, or NAN if there are none.
static double rate_seen(const Recording *recording, RecordKind kind, HostMemory memory) {
    double bytes = 0;
    double ns = 0;
    for (const Record *copy = recording->work.at; copy < recording->work.at + recording->work.count;
         copy++)
        if (copy->kind == kind && copy->variety == memory && copy->amount >= TELLING_COPY) {
            bytes += (double)copy->amount;
            ns += (double)(copy->end - copy->start);
        }
    return ns > 0 ? bytes / ns : NAN;
}

// The PCIe generation came with the GPU's: 3 until compute capability 8, and 5 from 9.
static double rate_assumed(const Device *device, double profiles_rate, bool is_chosen) {
    long major = strtol(device->compute_capability, NULL, 10);
    return is_chosen || major >= 9 ? profiles_rate : major == 8 ? 2 * PCIE_3_GB_S : PCIE_3_GB_S;
}

// Gives whether the file shows the speed of pinned copies.
static bool settle_link(const Imported *imported, const Profile *profile, bool is_chosen,
                        TraceCosts *costs) {
    const Recording *recording = &imported->recording;
    double seen = fmax(rate_seen(recording, RECORD_UPLOAD, HOST_PINNED),
                       rate_seen(recording, RECORD_DOWNLOAD, HOST_PINNED));
    double least = fmax(rate_seen(recording, RECORD_UPLOAD, HOST_PAGEABLE),
                        rate_seen(recording, RECORD_DOWNLOAD, HOST_PAGEABLE));
    double up = rate_assumed(&imported->device, profile->copy.up, is_chosen);
    double down = rate_assumed(&imported->device, profile->copy.down, is_chosen);
    costs->upload = fmax(least, isnan(seen) ? up : seen);
    costs->download = fmax(least, isnan(seen) ? down : seen);
    costs->crossing = profile->copy.crossing;
    return !isnan(seen);
}

TraceCosts assume_the_rest(Imported *imported, const Profile *profile, bool is_chosen,
                           Error *said) {
    TraceCosts costs = usual_costs[imported->recorder];
    error_set(said,
              "that the profiler adds %.1f us to a launch and %.1f us to an operator or range",
              costs.launch, costs.range);
    if (!settle_link(imported, profile, is_chosen, &costs))
        APPEND(said->text, "; that pinned uploads would move at %.0f GB/s", costs.upload);
    if (imported->device.sms == 0)
        APPEND(said->text, "; that the GPU has the limits of an %.100s, as the file gives none",
               profile->device.name);
    imported->device = completed(&imported->device, &profile->device);
    return costs;
}
