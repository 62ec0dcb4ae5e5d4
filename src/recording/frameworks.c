#include "recording/frameworks.h"

#include <string.h>

#include "base/text.h"

const FrameworkFacts frameworks[FRAMEWORK_COUNT] = {
    [PLAIN_CUDA] = {.name = "cuda", .helper = "library"},
    [PYTORCH] = {.name = "pytorch",
                 .library = "/libtorch",
                 .signs = {"aten::", "void at::native::", "at::native::"},
                 .thin_files = {"torch/_tensor", "torch/cuda/", "torch/functional.py"},
                 .helper = "backward",
                 .waits_after_uploads = true},
    [CUPY] = {.name = "cupy",
              .library = "/cupy/",
              .signs = {"cupy_"},
              .thin_files = {"cupy/"},
              .helper = "library",
              .cannot_capture_libraries = true},
    [JAX] = {.name = "jax",
             .library = "/jaxlib/",
             .signs = {"XlaModule:", "TSL:XlaModule:", "loop_add_fusion", "input_reduce_fusion",
                       "gemm_fusion_dot"},
             .thin_files = {"jax/_src/"},
             .helper = "library",
             .downloads_in_a_helper = true},
};

// CuPy often serves as another framework's tool, so it comes last.
Framework framework_by_libraries(const char *maps) {
    static const Framework in_turn[] = {PYTORCH, JAX, CUPY, PLAIN_CUDA};
    const Framework *found = in_turn;
    while (*found != PLAIN_CUDA && !strstr(maps, frameworks[*found].library))
        found++;
    return *found;
}

// A sign must start a name, as "occupy_sms" is no kernel of CuPy's.
Framework framework_by_names(char *const *names, int count) {
    for (Framework framework = 0; framework < FRAMEWORK_COUNT; framework++)
        for (const char *const *sign = frameworks[framework].signs; *sign; sign++)
            for (int i = 0; i < count; i++)
                if (starts_with(names[i], *sign))
                    return framework;
    return PLAIN_CUDA;
}
