// A folder's recording.bin. What loads must be explained, and give a timeline that reads back.
#include "base/alloc.h"
#include "explain/explanation.h"
#include "fuzz/fuzz.h"
#include "recording/recording_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Profile profile;
    Error error;
    if (!*profile.device.name && !profile_load("h100", &profile, &error))
        abort();
    Path path = path_in(".", "fuzzed.bin");
    write_whole(path.text, data, size);
    Recording recording;

    if (recording_load(&recording, path, &error) && recording_busiest_device(&recording) != NONE) {
        WhatIfs *asked = NEW(WhatIfs, 1);
        if (!what_if_parse("host:*=0.5", asked, &error) ||
            !what_if_parse("wait:x=0", asked, &error))
            abort();
        Explanation *explanation = explain(&recording, &profile,
                                           &(TraceCosts){.launch = 1,
                                                         .event = 1,
                                                         .call = 1,
                                                         .graph_launch = 1,
                                                         .graph_node = 1,
                                                         .graph_build = 2,
                                                         .range = 1,
                                                         .frame = 1,
                                                         .kernel = 1,
                                                         .node = 1,
                                                         .upload = 50,
                                                         .download = 50,
                                                         .crossing = 1.5},
                                           (ExplainOptions){.what_ifs = asked});
        free(asked);
        Timeline timeline;
        if (!timeline_write(&explanation->timeline, NULL, path, &error) ||
            !timeline_read(&timeline, path, &error)) {
            tell("%s", error.text);
            abort();
        }
        timeline_free(&timeline);
        explanation_free(explanation);
    }
    recording_free(&recording);
    return 0;
}
