// Any bytes as a config, and as a profile. What loads must expand into points that can be planned.
#include "experiment/config/config.h"
#include "experiment/config/build.h"
#include "experiment/config/inputs.h"
#include "fuzz/fuzz.h"
#include "model/profile.h"
#include "plan/fit.h"

enum { MOST_STREAMS_PLANNED = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    write_whole("fuzzed.ini", data, size);
    Config config;
    Error error;
    bool loaded = config_load(&config, &(ConfigSource){.path = "fuzzed.ini"}, &error);
    for (int i = 0; loaded && i < config.experiment_count; i++) {
        Point point =
            experiment_point(&config.experiments[i], config.experiments[i].point_count - 1);
        inputs_of(&point, KERNEL_OWN);
        inputs_of(&point, KERNEL_OTHER);
        if (!plan_is_possible(&point, &error) || point.streams > MOST_STREAMS_PLANNED)
            continue;
        Plan plan = plan_build(&point);
        buffer_bytes(&plan);
        plan_free(&plan);
    }
    config_free(&config);
    Profile profile;
    profile_load("./fuzzed.ini", &profile, &error);
    return 0;
}
