#include "explain/advice.h"

#include "base/alloc.h"
#include "explain/fixes/fixes.h"

// Neither library knows that another stream still uses a block that it hands out again.
#define PYTORCH_ACROSS_STREAMS                                                                    \
    " Call record_stream() on each tensor that is used in another stream than the one that made " \
    "it, or PyTorch may reuse its memory too soon."
#define CUPY_ACROSS_STREAMS                                                                       \
    " Keep each array until every stream has finished with it, or CuPy may reuse its memory too " \
    "soon."
// The pool would hand a temporary's memory to another array, which each launch then overwrites.
#define CUPY_KEEPS_MEMORY                                                                         \
    " Capture under cupy.cuda.using_allocator(pool.malloc), with a MemoryPool that nothing else " \
    "uses, and keep that pool and the arrays as long as the graph."
#define SPREAD_ADVICE                                                                         \
    "Give each independent piece of work a stream from cudaStreamCreate, and launch into it." \
    " With cudaStreamWaitEvent, make those streams wait for the work that makes their "       \
    "input, and whatever uses their results wait for them."
#define SPREAD_ADVICE_IN                                                                           \
    {                                                                                              \
        [PYTORCH] = "Give each independent piece of work a torch.cuda.Stream, and run it under "   \
                    "torch.cuda.stream(s). First make every s wait_stream() for the current "      \
                    "stream. Once all the pieces are issued, make the current stream "             \
                    "wait_stream() for each s." PYTORCH_ACROSS_STREAMS,                            \
        [CUPY] = "Give each independent piece of work a cupy.cuda.Stream(non_blocking=True), and " \
                 "run it within that stream. With wait_event(), make it wait for its input, and "  \
                 "whatever uses its results wait for it." CUPY_ACROSS_STREAMS,                     \
        [JAX] = ""                                                                                 \
    }

const Fix fixes[] = {
    [FIX_PIN] =
        {.name = "pin",
         .forms =
             {{pin_copies,
               LIMIT_HOST_BLOCK,
               DETAIL_PAGEABLE,
               "Pin the host memory",
               "Allocate the host buffers with cudaMallocHost, or pin them with cudaHostRegister."
               " Do that once, and copy with cudaMemcpyAsync. Drop any wait straight after an "
               "upload, but wait for the stream before the host reads a download.",
               "The host leaves each buffer alone until its copy has run, and needs nothing else "
               "from those waits.",
               {[CUPY] = "Allocate the host arrays once with cupyx.empty_pinned(). With s as the "
                         "stream that runs the kernels, upload with a.set(host, stream=s), and "
                         "download with a.get(stream=s, out=host, blocking=False). Call "
                         "s.synchronize() before the host reads a download.",
                [JAX] =
                    "Keep the host's copy in pinned memory, by jax.device_put() with a sharding "
                    "whose memory_kind is \"pinned_host\", and move it from there."}}}},
    [FIX_ASYNC] =
        {.name = "async",
         .forms =
             {{drop_waits,
               LIMIT_HOST_BLOCK,
               DETAIL_SYNC,
               "Stop waiting between launches",
               "Take the wait out of the loop, and use cudaMemcpyAsync for copies. Wait once "
               "before the host reads a download or a result. Where one stream needs another's "
               "results, use cudaStreamWaitEvent.",
               "The host needs no result at those waits and refills no buffer that is being "
               "uploaded, and streams that run the same kernel do not need each other's.",
               {[PYTORCH] =
                    "Take torch.cuda.synchronize() and stream.synchronize() out of the loop. Where "
                    "one stream needs another's results, use wait_stream()." PYTORCH_ACROSS_STREAMS,
                [CUPY] = "Take synchronize() out of the loop. Where one stream needs another's "
                         "results, use wait_event()." CUPY_ACROSS_STREAMS,
                [JAX] = "Take block_until_ready() out of the loop, and wait once at the end."}},
              {read_back_less_often,
               LIMIT_HOST_BLOCK,
               DETAIL_SYNC,
               "Read values back less often",
               "Keep the value on the device, and read it every 16th time or once at the end. If "
               "it steers the loop, configs/loop.ini compares the ways.",
               "The host can do with every 16th value.",
               {[PYTORCH] = "Keep the value in a detached tensor, and call .item() every 16th time "
                            "or once at the end. An if, a print or .cpu() reads a tensor back too.",
                [CUPY] = "Keep the value in a cupy array, and call .get() or .item() every 16th "
                         "time or once at the end. An if or float() reads it back too.",
                [JAX] = "Keep the value in a jax array, and call jax.device_get() or float() every "
                        "16th time or once at the end."}}}},
    [FIX_OVERLAP_HOST] =
        {.name = "overlap-host",
         .forms =
             {{work_before_waiting,
               LIMIT_HOST_WORK,
               DETAIL_NONE,
               "Do the host's work while the GPU runs",
               "Use two host buffers, so that the host works on one while the GPU has the other, "
               "and wait only for the buffer that is needed next.",
               "The host's work does not need the results that it has just waited for.",
               {[PYTORCH] = "Do the host's work for the next pass before the line that waits, or "
                            "wait a pass later. If it fills a pinned tensor, take turns between "
                            "two, since the last upload may still be reading the other.",
                [CUPY] =
                    "Prepare the next chunk in a second pinned array before the line that waits.",
                [JAX] = "Prepare the next batch before the line that waits, since JAX computes in "
                        "the meantime."}},
              {move_host_functions,
               LIMIT_HOST_WORK,
               DETAIL_HOST_FUNCTION,
               "Give the host functions their own stream",
               "Record an event where cudaLaunchHostFunc is now, and launch the function in a "
               "second, non-blocking stream that waits for that event. Wait for that stream too at "
               "the end.",
               "The work behind each host function does not need it to have run, and does not "
               "overwrite what it reads.",
               {[CUPY] = "Call launch_host_func on a cupy.cuda.Stream(non_blocking=True) that "
                         "waits for an event of the first stream, and synchronize() it at the end.",
                [PYTORCH] = "",
                [JAX] = ""}},
              {load_in_workers, LIMIT_HOST_WORK, DETAIL_NONE,
               "Load the batches in worker processes", "Give the DataLoader a num_workers above 0.",
               .condition = "There are enough workers, and cores for them, to load a batch in the "
                            "time of a pass. Each worker has its own copy of the dataset, so an "
                            "IterableDataset must share out its items by get_worker_info()."}}},
    [FIX_GRAPH] =
        {.name = "graph",
         .forms =
             {{capture_runs,
               LIMIT_LAUNCH,
               DETAIL_NONE,
               "Launch the repeated work as a graph",
               "Capture the work once with cudaStreamBeginCapture, and replay it with "
               "cudaGraphLaunch."
               " Capture cannot start on the legacy default stream, so launch the work into a "
               "stream from cudaStreamCreate. Capturing does not run the work, and every wait must "
               "stay outside it.",
               "The launches have the same arguments each time, or can read what changes from "
               "device memory.",
               {[PYTORCH] = "Warm the pass up in a side stream, capture it with torch.cuda.graph, "
                            "and replay() it. Leave out every line that waits, such as .item(). "
                            "Copy each new input into the tensors that were captured, and clone() "
                            "any output that must outlast the next replay. For a model, "
                            "torch.compile(mode=\"reduce-overhead\") does the capturing.",
                [CUPY] =
                    "Capture cannot start on the default stream, so within a cupy.cuda.Stream(), "
                    "run the work once between begin_capture() and end_capture(), with no wait or "
                    "download in it. Call launch() on the graph each time, the first time too, and "
                    "write new inputs into its arrays in place." CUPY_KEEPS_MEMORY,
                [JAX] = "Put the whole pass under one jax.jit, with jax.lax.scan or fori_loop for "
                        "its loops."}},
              {keep_graphs,
               LIMIT_LAUNCH,
               DETAIL_NONE,
               "Keep the graph",
               "Instantiate the graph once and launch it each time. Pass what changes through "
               "device memory. cudaGraphExecUpdate also works, but wins less than is counted here.",
               "The graph has the same shape each time.",
               {[PYTORCH] = "Capture one torch.cuda.CUDAGraph and replay() it, copying new inputs "
                            "into the tensors that it captured. Each replay overwrites its "
                            "outputs, so clone() any that must last.",
                [CUPY] = "Keep the graph that end_capture() returns, write new inputs into its "
                         "arrays in place, and call its launch() each time." CUPY_KEEPS_MEMORY,
                [JAX] = "Keep the shapes and static arguments of the jax.jit function the same "
                        "from call to call."}}}},
    [FIX_STREAMS] =
        {.name = "streams",
         .forms =
             {{spread_by_buffers, LIMIT_SERIAL, DETAIL_NONE, "Spread the kernels over 8 streams",
               SPREAD_ADVICE,
               "They share no memory by other ways, such as a __device__ variable or a table of "
               "pointers.",
               SPREAD_ADVICE_IN},
              {spread_like_kernels, LIMIT_SERIAL, DETAIL_NONE, "Spread the kernels over 8 streams",
               SPREAD_ADVICE,
               "Those launches do not need each other's results, which this recording cannot show.",
               SPREAD_ADVICE_IN},
              {spread_copies,
               LIMIT_SERIAL,
               DETAIL_NONE,
               "Give the copies their own streams",
               "Upload the next chunk and download the last in streams of their own, into second "
               "buffers, and order them with cudaStreamWaitEvent. Create them with "
               "cudaStreamNonBlocking, and wait for a download's stream before the host reads it.",
               "No upload needs the results of the chunk before it, which a recording cannot show.",
               {[PYTORCH] =
                    "Copy the next batch in a second torch.cuda.Stream while this one is computed. "
                    "The computing stream must wait_stream() for it before it uses an upload, and "
                    "it must wait_stream() for the computing stream before a download. Synchronize "
                    "it before the host reads a download." PYTORCH_ACROSS_STREAMS,
                [CUPY] =
                    "Copy the next chunk in a second cupy.cuda.Stream(non_blocking=True), into a "
                    "second array. With wait_event(), make the kernels wait for their upload, and "
                    "each copy for the kernels that last used its array. Synchronize that stream "
                    "before the host reads a download." CUPY_ACROSS_STREAMS,
                [JAX] = ""}}}},
    [FIX_NONBLOCKING] =
        {.name = "nonblocking",
         .forms =
             {{leave_default_stream,
               LIMIT_DEFAULT_STREAM,
               DETAIL_NONE,
               "Keep out of the default stream",
               "Create the streams with cudaStreamCreateWithFlags and cudaStreamNonBlocking."
               " Or give that work a stream. The default stream then orders nothing, not even for "
               "cudaMemcpy or cudaMemset, so use events where one stream needs another's results.",
               "The other streams do not rely on the default stream to keep their work in order.",
               {[PYTORCH] = "Run that work under torch.cuda.stream(s), and use wait_stream() where "
                            "one stream needs another's results." PYTORCH_ACROSS_STREAMS,
                [CUPY] =
                    "Create the streams with cupy.cuda.Stream(non_blocking=True), or run that work "
                    "within a stream. The default stream then orders nothing, so use wait_event() "
                    "where one stream needs another's results." CUPY_ACROSS_STREAMS,
                [JAX] = ""}}}},
    [FIX_REUSE] =
        {.name = "reuse",
         .forms = {{set_up_once,
                    LIMIT_HOST_BLOCK,
                    DETAIL_ALLOCATION,
                    "Set up once, outside the loop",
                    "Make these calls before the loop and after it, and keep the buffers, handles "
                    "and answers in between. A library may be making them, as when a cuBLAS handle "
                    "is created.",
                    "What one pass makes can serve the next, once that pass has finished with it. "
                    "Where a free was the only wait for a copy, a wait must take its place.",
                    {[PYTORCH] = "Make the tensors, pinned buffers and streams once, before the "
                                 "loop. If the loop calls torch.cuda.empty_cache(), take that out.",
                     [CUPY] =
                         "Make the arrays, pinned buffers and streams once, before the loop. Leave "
                         "CuPy's memory pool on, and do not call free_all_blocks() in the loop.",
                     [JAX] =
                         "Let JAX keep its memory: unset XLA_PYTHON_CLIENT_ALLOCATOR=platform."}}}},
    [FIX_REORDER] =
        {.name = "reorder",
         .forms = {{issue_breadth_first, LIMIT_QUEUES, DETAIL_NONE, "Issue the work breadth first",
                    .advice = "Swap the loops: issue one step to every stream, then the next step.",
                    .advice_in[JAX] = ""},
                   {issue_small_copies_first, LIMIT_COPY_ENGINE, DETAIL_NONE,
                    "Issue the small copies first",
                    .advice = "Issue the small copies that kernels wait for before the large one.",
                    .advice_in[JAX] = ""},
                   {wait_a_buffer_earlier, LIMIT_SERIAL, DETAIL_NONE,
                    "Let each upload wait only for its own buffer",
                    "Upload into two buffers in turn, and make each upload wait for the event of "
                    "the kernel that last used that buffer.",
                    "The upload does not overwrite what the latest kernel reads.",
                    .advice_in[JAX] = ""}}},
    [FIX_CONNECTIONS] =
        {.name = "connections",
         .forms =
             {{add_queues, LIMIT_QUEUES, DETAIL_NONE, "Ask for more hardware queues",
               .advice = "Set CUDA_DEVICE_MAX_CONNECTIONS=32 before the program starts CUDA."}},
         .variable = "CUDA_DEVICE_MAX_CONNECTIONS",
         .value = "32"},
    [FIX_EAGER] =
        {.name = "eager",
         .forms = {{load_beforehand, LIMIT_LAZY_LOAD, DETAIL_NONE, "Load the kernels beforehand",
                    "Set CUDA_MODULE_LOADING=EAGER, or launch each kernel once beforehand on data "
                    "that does not matter.",
                    .condition =
                        "A longer start-up does not matter, since the loading moves there."}},
         .variable = "CUDA_MODULE_LOADING",
         .value = "EAGER"},
    [FIX_UNBLOCK] = {.name = "unblock",
                     .forms = {{let_launches_return, LIMIT_HOST_BLOCK, DETAIL_BLOCKING_LAUNCH,
                                "Stop launches from blocking",
                                .advice = "Unset CUDA_LAUNCH_BLOCKING."}},
                     .variable = "CUDA_LAUNCH_BLOCKING",
                     .value = "0"},
    [FIX_BATCH] =
        {.name = "batch",
         .forms =
             {{merge_copies,
               LIMIT_LAUNCH,
               DETAIL_NONE,
               "Make one copy of the many small ones",
               "Keep the pieces side by side and copy them with one call, or use cudaMemcpy2D or a "
               "kernel to gather them.",
               "The pieces can lie together, and none is needed before the last is ready.",
               {[PYTORCH] =
                    "Join the tensors with torch.cat() or torch.stack(), and copy that once.",
                [CUPY] = "Join the arrays with concatenate() or stack(), and copy that once.",
                [JAX] = "Join the arrays with stack(), and pass that once to jax.device_put() or "
                        "jax.device_get()."}},
              {merge_kernels,
               LIMIT_LAUNCH,
               DETAIL_NONE,
               "Make one launch of the many small ones",
               "Launch the kernel once for all the items, with a table of their offsets and sizes.",
               "The launches in a run do not need each other's results.",
               {[PYTORCH] = "Work on one stacked tensor, or use the torch._foreach functions; "
                            "optimizers take foreach=True or fused=True.",
                [CUPY] = "Work on one stacked array and not on each item in a loop.",
                [JAX] = "Replace the loop over items with jax.vmap."}}}},
    [FIX_PRIORITY] =
        {.name = "priority",
         .forms =
             {{raise_small_kernels, LIMIT_SM_RESOURCES, DETAIL_NONE,
               "Give the small kernels a high priority",
               "Create their stream with cudaStreamCreateWithPriority, the flags that it has now, "
               "and the greatest priority that cudaDeviceGetStreamPriorityRange gives. Other flags "
               "would change what waits for the default stream.",
               .advice_in =
                   {[PYTORCH] =
                        "Create their stream with torch.cuda.Stream(priority=-1). If they run in "
                        "the default stream now, they lose their order with the rest of it, so use "
                        "wait_stream() before and after them." PYTORCH_ACROSS_STREAMS,
                    [CUPY] = "Add priority=-1 to the cupy.cuda.Stream() that they run in, and "
                             "leave non_blocking as it is: with it, a stream no longer waits for "
                             "the default stream.",
                    [JAX] = ""}}}},
    [FIX_PREFETCH] =
        {.name = "prefetch",
         .forms = {{move_pages_first,
                    LIMIT_COPY_ENGINE,
                    DETAIL_NONE,
                    "Prefetch the managed memory",
                    "Call cudaMemPrefetchAsync in the kernel's stream before the launch. If the "
                    "host works on that memory next, prefetch it back too, which can win more than "
                    "is counted here.",
                    "The kernel uses most of what is prefetched, and that fits the GPU's memory.",
                    {[PYTORCH] = "Keep those tensors in ordinary device memory.",
                     [CUPY] = "Call prefetch(stream) on the ManagedMemory before the launch, or "
                              "use ordinary device arrays.",
                     [JAX] = "Unset TF_FORCE_UNIFIED_MEMORY, if the data fits the GPU."}}}},
    [FIX_SHARE] = {.name = "share",
                   .forms = {{run_side_by_side, LIMIT_SERIAL, DETAIL_NONE,
                              "Let the processes share the GPU",
                              "Do their work in one process, with a stream for each. Or start MPS "
                              "first, with nvidia-cuda-mps-control -d.",
                              .condition = "MPS is not running already."}}},
    {0},
};
ONE_ROW_EACH(fixes, FIX_COUNT);
