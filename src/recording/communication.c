#include "recording/communication.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

bool names_communication(const char *kernel) {
    static const char *const signs[] = {
        "nccl",
        "nvshmem",
        // DeepEP, whose other kernels only work out a layout.
        "::intranode::",
        "::internode::",
        "::internode_ll::",
        "cross_device_reduce", // vLLM's own all-reduce
        // TensorRT-LLM, FlashInfer and PyTorch's symmetric memory.
        "allreduce",
        "_all_reduce",
        "multimem_all_gather",
    };
    for (int i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(kernel, signs[i]))
            return !strstr(kernel, "get_dispatch_layout");
    return false;
}

int *count_communication(const Recording *recording) {
    int *verdicts = list_of_none(recording->names.count);
    int *counts = NEW(int, recording->processes);
    for (const Record *work = recording->work.at; work < recording->work.at + recording->work.count;
         work++) {
        if (work->kind != RECORD_KERNEL || !record_is_timed_work(work))
            continue;
        if (verdicts[work->name] == NONE)
            verdicts[work->name] = names_communication(recording->names.at[work->name]);
        counts[work->process] += verdicts[work->name];
    }
    free(verdicts);
    return counts;
}
