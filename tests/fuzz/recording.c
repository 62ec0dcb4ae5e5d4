// A folder's recording.bin. What loads must be explained, and give a timeline that reads back.
#include "explain/explanation.h"
#include "fuzz/fuzz.h"
#include "recording/recording_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Profile profile;
    static Explanation explanation;
    Error error;
    if (!*profile.device.name && !profile_load("h100", &profile, &error))
        abort();
    Path path = path_in(".", "fuzzed.bin");
    write_whole(path.text, data, size);
    Recording recording;

    if (recording_load(&recording, path, &error) && recording_busiest_device(&recording) != NONE) {
        explain(&recording, &profile, &(TraceCosts){1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 50, 50, 1.5},
                (WindowChoice){0}, &explanation);
        Timeline timeline;
        if (!timeline_write(&explanation.timeline, NULL, path, &error) ||
            !timeline_read(&timeline, path, &error)) {
            tell("%s", error.text);
            abort();
        }
        timeline_free(&timeline);
        timeline_free(&explanation.timeline);
    }
    recording_free(&recording);
    return 0;
}
