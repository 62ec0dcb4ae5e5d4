// Stands where src/experiment/cuda would, in a build made without the CUDA toolkit.
#include "experiment/measure/protocol.h"

void backend_answer(const Request *request, Reply *reply, Timeline *timeline) {
    (void)request;
    (void)timeline;
    reply->status = STATUS_FAILED;
    error_set(&reply->error, "this streamlab was built without CUDA; install NVIDIA's toolkit, put "
                             "nvcc on the PATH and run make again");
}
