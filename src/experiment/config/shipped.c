// The configs that the program carries, so that they run wherever it is installed.
#include "experiment/config/config.h"

#include <string.h>

#include "base/alloc.h"
#include "base/embed.h"

// Those that name a kernel's file are left out.
EMBED(blocking_config, "configs/blocking.ini");
EMBED(chain_config, "configs/chain.ini");
EMBED(cpu_overlap_config, "configs/cpu-overlap.ini");
EMBED(fanout_config, "configs/fanout.ini");
EMBED(latency_config, "configs/latency.ini");
EMBED(launch_modes_config, "configs/launch-modes.ini");
EMBED(loop_config, "configs/loop.ini");
EMBED(pipeline_config, "configs/pipeline.ini");
EMBED(pitfalls_config, "configs/pitfalls.ini");
EMBED(priority_config, "configs/priority.ini");
EMBED(producer_consumer_config, "configs/producer-consumer.ini");

const char *shipped_config(const char *name) {
    static const char *const configs[][2] = {{"blocking", blocking_config},
                                             {"chain", chain_config},
                                             {"cpu-overlap", cpu_overlap_config},
                                             {"fanout", fanout_config},
                                             {"latency", latency_config},
                                             {"launch-modes", launch_modes_config},
                                             {"loop", loop_config},
                                             {"pipeline", pipeline_config},
                                             {"pitfalls", pitfalls_config},
                                             {"priority", priority_config},
                                             {"producer-consumer", producer_consumer_config}};
    for (int i = 0; i < COUNT_OF(configs); i++)
        if (strcmp(name, configs[i][0]) == 0)
            return configs[i][1];
    return NULL;
}
