// bench [PART ...]
#include "base/alloc.h"
#include "bench/bench.h"
#include "experiment/measure/measurer.h"
#include "experiment/measure/protocol.h"
#include "support/points.h"

#include <string.h>

static int met_count, target_count;

void target(bool met) {
    puts(met ? "  met" : "  MISSED");
    met_count += met;
    target_count++;
}

static bool name_the_gpu(void) {
    Error error;
    Point point = point_with("streams=1");
    Executor *gpu = gpu_open(0, &point, &error);
    if (!gpu) {
        tell("%s", error.text);
        return false;
    }
    printf("%s, driver %s\n", gpu->device.name, gpu->device.driver);
    gpu->close(gpu);
    return true;
}

int main(int argc, char **argv) {
    // Those that start CUDA in this process come last, so that the others have the GPU alone.
    static const char *const names[] = {"sweeps",    "process", "repeat",  "model",    "predict",
                                        "questions", "trace",   "periods", "overhead", "controls",
                                        "steps",     "gains",   NULL};
    static void (*const parts[])(void) = {
        bench_sweeps, bench_process, bench_repeat,   bench_model,    bench_predict, bench_questions,
        bench_trace,  bench_periods, bench_overhead, bench_controls, bench_steps,   bench_gains};
    if (argc > 1 && strcmp(argv[1], CHILD_COMMAND) == 0)
        return serve_parent();
    setlinebuf(stdout);
    Error error;
    for (int i = 1, index = 0; i < argc; i++)
        require(choose_word(names, argv[i], "part", &index, &error), &error);
    if (!name_the_gpu())
        return EXIT_NO_GPU;
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (argc == 1 || find_word((const char *const *)argv + 1, names[i]) != NONE)
            parts[i]();
    printf("\n%d of %d targets met\n", met_count, target_count);
    return EXIT_DONE;
}
