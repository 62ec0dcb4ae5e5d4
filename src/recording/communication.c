#include "recording/communication.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

// A word such as "all_reduce" says nothing by itself, as kernels also reduce within a block.
bool names_communication(const char *kernel) {
    static const char *const signs[][2] = {
        {"nccl", "Kernel"},
        {"nvshmem", ""},
        // DeepEP, whose other kernels only work out a layout.
        {"::intranode::", ""},
        {"::internode::", ""},
        {"::internode_ll::", ""},
        {"::cross_device_reduce_", ""}, // vLLM's and SGLang's own
        {"tensorrt_llm::", "allreduce"},
        {"flashinfer::", "allreduce"},
        // PyTorch's symmetric memory.
        {"multimem_all_", "_kernel"},
        {"_shot_all_reduce_kernel", ""}};
    for (int i = 0; i < COUNT_OF(signs); i++)
        if (strstr(kernel, signs[i][0]) && strcasestr(kernel, signs[i][1]))
            return !strstr(kernel, "get_dispatch_layout");
    return false;
}

Ids communicating_processes(const Recording *recording) {
    int *verdicts = list_of_none(recording->names.count); // by name
    Ids processes = {0};
    for (const Record *work = recording->work.at; work < recording->work.at + recording->work.count;
         work++) {
        if (work->kind != RECORD_KERNEL || !record_is_timed_work(work))
            continue;
        if (verdicts[work->name] == NONE)
            verdicts[work->name] = names_communication(recording->names.at[work->name]);
        if (verdicts[work->name])
            ids_add(&processes, work->process);
    }
    free(verdicts);
    return processes;
}
