// What to change in CUDA, as both an experiment's cures and a traced program's findings say it.
#pragma once

#define GRAPH_ADVICE \
    "Capture the work once with cudaStreamBeginCapture, and replay it with cudaGraphLaunch."
#define FUSE_ADVICE                                                                         \
    "Launch one kernel that holds every stream's blocks, and find each block's input from " \
    "blockIdx."
#define PIN_ADVICE \
    "Allocate the host buffers with cudaMallocHost, or pin them with cudaHostRegister."
#define STREAMS_ADVICE \
    "Give each independent piece of work a stream from cudaStreamCreate, and launch into it."
#define ALLOCATION_ADVICE \
    "Call cudaMalloc before the loop and cudaFree after it, and reuse the buffers."
#define BLOCKING_LAUNCH_ADVICE "Unset CUDA_LAUNCH_BLOCKING."
#define CPU_LAST_ADVICE \
    "Issue the GPU's work to every stream first, and do the CPU's while it runs."
#define FLUSH_ADVICE "Call cudaStreamQuery after the launch, so that the driver sends it."
#define NONBLOCKING_ADVICE \
    "Create the streams with cudaStreamCreateWithFlags and cudaStreamNonBlocking."
#define BREADTH_ADVICE "Swap the loops: issue one step to every stream, then the next step."
#define CONNECTIONS_ADVICE "Set CUDA_DEVICE_MAX_CONNECTIONS=32 before the program starts CUDA."
#define SMALL_COPIES_ADVICE "Issue the small copies that kernels wait for before the large one."
#define PRELOAD_ADVICE \
    "Launch each kernel once before the work that matters, or set CUDA_MODULE_LOADING=EAGER."
#define CARVEOUT_ADVICE                                            \
    "Launch the kernel with the most shared memory first, or set " \
    "cudaFuncAttributePreferredSharedMemoryCarveout to 100 on the kernels that run beside it."
#define FULL_ADVICE "The GPU is simply full, so streams cannot help: only less work will."
#define NO_ADVICE "No single change is known to cure this. The timeline shows where the time goes."
