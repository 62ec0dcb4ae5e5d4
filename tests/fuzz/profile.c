// A PyTorch or Nsight Systems profile. What is read must be explained, and give a recording that
// loads.
#include "explain/explanation.h"
#include "fuzz/fuzz.h"
#include "recording/import/assume.h"
#include "recording/recording_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Profile usual;
    Error error;
    if (!*usual.device.name && !profile_load("h100", &usual, &error))
        abort();
    write_whole("fuzzed.profile", data, size);
    Imported imported;
    if (import_profile("fuzzed.profile", &imported, &error)) {
        Profile profile = usual;
        TraceCosts costs = assume_the_rest(&imported, &usual, false, &error);
        profile.device = imported.device;
        Recording again = {0};
        Path path = path_in(".", "fuzzed.bin");
        if (!recording_save(&imported.recording, path, WITHOUT_SOURCE, &error) ||
            !recording_load(&again, path, &error)) {
            tell("%s", error.text);
            abort();
        }
        recording_free(&again);
        ExplainOptions options = {.window.kind = size % 2 ? WINDOW_WHOLE : WINDOW_STEADY};
        explanation_free(explain(&imported.recording, &profile, &costs, options));
    }
    recording_free(&imported.recording);
    return 0;
}
