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
#define STREAMS_ARE_APART "the streams' work is independent"
#define STREAMS_ARE_APART_CHECK \
    "Look for a buffer that two of them use, on the device or on the host."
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
         .causes = 1 << CAUSE_COPY,
         .forms =
             {{.edit = pin_copies,
               .limit = LIMIT_HOST_BLOCK,
               .detail = DETAIL_PAGEABLE,
               .title = "Pin the host memory, and do not wait for the copies",
               .advice = "Allocate the host buffers with cudaMallocHost, or pin them with "
                         "cudaHostRegister. Do that once, and copy with cudaMemcpyAsync. Drop "
                         "any wait straight after an upload, but wait for the stream before the "
                         "host reads a download.",
               .condition = "the host leaves each buffer alone until its copy has run",
               .check = "Look for a write to an uploaded buffer, or a read of a downloaded one, "
                        "before the next wait.",
               .advice_in =
                   {[CUPY] =
                        "Allocate the host arrays once with cupyx.empty_pinned(). With s as the "
                        "stream that runs the kernels, upload with a.set(host, stream=s), and "
                        "download with a.get(stream=s, out=host, blocking=False). Call "
                        "s.synchronize() before the host reads a download.",
                    [JAX] =
                        "Keep the host's copy in pinned memory, by jax.device_put() with a "
                        "sharding whose memory_kind is \"pinned_host\", and move it from there."}},
              {.edit = pin_copies_and_wait,
               .limit = LIMIT_HOST_BLOCK,
               .detail = DETAIL_PAGEABLE,
               .title = "Pin the host memory",
               .advice = "Allocate the host buffers once with cudaMallocHost, or pin them with "
                         "cudaHostRegister. A cudaMemcpyAsync then no longer waits by itself, so "
                         "follow each with cudaStreamSynchronize.",
               .advice_in =
                   {[PYTORCH] =
                        "Use DataLoader(pin_memory=True), or call pin_memory() once and keep "
                        "what it returns. Download with copy_() into one tensor that has "
                        "pin_memory=True, and clone() what must outlast the next download.",
                    [CUPY] = "Allocate the host arrays once with cupyx.empty_pinned(). Upload with "
                             "a.set(host), download with a.get(out=host), and call the stream's "
                             "synchronize() after each upload.",
                    [JAX] = ""}}}},
    [FIX_ASYNC] =
        {.name = "async",
         .causes = 1 << CAUSE_WAIT,
         .forms =
             {{.edit = drop_waits,
               .limit = LIMIT_HOST_BLOCK,
               .detail = DETAIL_SYNC,
               .title = "Stop waiting between launches",
               .advice = "Take the wait out of the loop, and use cudaMemcpyAsync for copies. "
                         "Wait once before the host reads a download or a result. Where one "
                         "stream needs another's results, use cudaStreamWaitEvent.",
               .condition = "nothing after those waits needs the work to have ended",
               .check = "Look after each wait for a read of a result, a write to an uploaded "
                        "buffer, a timer such as cudaEventElapsedTime, or another stream's kernel "
                        "that reads the results.",
               .advice_in =
                   {[PYTORCH] =
                        "Take torch.cuda.synchronize() and stream.synchronize() out of the "
                        "loop. Where one stream needs another's results, use "
                        "wait_stream()." PYTORCH_ACROSS_STREAMS,
                    [CUPY] = "Take synchronize() out of the loop. Where one stream needs another's "
                             "results, use wait_event()." CUPY_ACROSS_STREAMS,
                    [JAX] = "Take block_until_ready() out of the loop, and wait once at the end."}},
              {.edit = upload_before_waiting,
               .limit = LIMIT_HOST_BLOCK,
               .detail = DETAIL_SYNC,
               .title = "Start the next upload while the kernel runs",
               .advice = "Upload into two device buffers in turn. In place of the wait, record "
                         "an event after each kernel, and make each upload's stream wait for the "
                         "event of the kernel that last used its buffer, with "
                         "cudaStreamWaitEvent.",
               .condition = "the upload does not need the results of the kernel before it",
               .check = "Look at where the uploaded data comes from.",
               .advice_in = {[PYTORCH] = "", [CUPY] = "", [JAX] = ""}},
              {.edit = read_back_less_often,
               .limit = LIMIT_HOST_BLOCK,
               .detail = DETAIL_SYNC,
               .title = "Read values back less often",
               .advice =
                   "Keep the value on the device, and read it every 16th time or once at the end.",
               .trust = TRUST_LOSSY,
               .condition = "the host can do with every 16th value",
               .check = "Look at what is done with the value. A log or a test for convergence "
                        "can wait, and the choice of the next work cannot.",
               .advice_in =
                   {[PYTORCH] =
                        "Keep the value in a detached tensor, and call .item() every 16th time "
                        "or once at the end. An if, a print or .cpu() reads a tensor back too.",
                    [CUPY] =
                        "Keep the value in a cupy array, and call .get() or .item() every 16th "
                        "time or once at the end. An if or float() reads it back too.",
                    [JAX] = "Keep the value in a jax array, and call jax.device_get() or float() "
                            "every 16th time or once at the end."}}}},
    [FIX_OVERLAP_HOST] =
        {.name = "overlap-host",
         .causes = 1 << CAUSE_HOST,
         .forms =
             {{.edit = work_before_waiting,
               .limit =
                   LIMIT_HOST_WORK,
               .title =
                   "Do the host's work while the GPU runs",
               .advice =
                   "Use two host buffers, so that the host works on one while the GPU has "
                   "the other, and wait only for the buffer that is needed next. If that work "
                   "can end the loop, one more pass will have been issued by then.",
               .condition = "the next launch does not need what the host works out after the wait",
               .check =
                   "Look at whether that work feeds the next launch, and is not a sleep "
                   "that sets the pace.",
               .advice_in =
                   {[PYTORCH] =
                        "Do the host's work for the next pass before the line that waits, or "
                        "wait a pass later. If it fills a pinned tensor, take turns between "
                        "two, since the last upload may still be reading the other.",
                    [CUPY] = "Prepare the next chunk in a second pinned array before the line that "
                             "waits.",
                    [JAX] =
                        "Prepare the next batch before the line that waits, since JAX computes "
                        "in the meantime."}},
              {.edit = move_host_functions,
               .limit = LIMIT_HOST_WORK,
               .detail = DETAIL_HOST_FUNCTION,
               .title = "Give the host functions their own stream",
               .advice = "Record an event where cudaLaunchHostFunc is now, and launch the "
                         "function in a second, non-blocking stream that waits for that event. "
                         "Wait for that stream too at the end.",
               .condition = "the work behind each host function neither needs it nor overwrites "
                            "what it reads",
               .check = "Compare what the function touches with what the next kernels do.",
               .advice_in =
                   {[CUPY] = "Call launch_host_func on a cupy.cuda.Stream(non_blocking=True) that "
                             "waits for an event of the first stream, and synchronize() it at the "
                             "end.",
                    [PYTORCH] = "",
                    [JAX] = ""}},
              {.edit = load_in_workers,
               .limit = LIMIT_HOST_WORK,
               .title = "Load the batches in worker processes",
               .advice = "Give the DataLoader more workers.",
               .condition = "the machine has a free core for each worker",
               .check = "nproc gives the cores that the job may use."}}},
    [FIX_GRAPH] =
        {.name = "graph",
         .causes = 1 << CAUSE_CALL | 1 << CAUSE_FRAMEWORK,
         .forms =
             {{.edit = capture_runs,
               .limit =
                   LIMIT_LAUNCH,
               .title =
                   "Launch the repeated work as a graph",
               .advice = "Capture the work once with cudaStreamBeginCapture, and replay it with "
                         "cudaGraphLaunch. Capture cannot start on the legacy default stream, so "
                         "launch the work into a stream from cudaStreamCreate. Capturing does "
                         "not run the work, and every wait must stay outside it.",
               .condition = "the launches have the same arguments each time, or can read what "
                            "changes from device memory",
               .check =
                   "Look for a counter, a size, a grid or a pointer that the loop passes to them, "
                   "or that other input would change. A capture keeps its first value.",
               .advice_in =
                   {[PYTORCH] =
                        "Warm the pass up in a side stream, capture it with torch.cuda.graph, "
                        "and replay() it. Leave out every line that waits, such as .item(). "
                        "Copy each new input into the tensors that were captured, and clone() "
                        "any output that must outlast the next replay. In training, call "
                        "zero_grad(set_to_none=False), or the weights go wrong while the loss "
                        "looks right, and give a captured optimizer such as Adam capturable=True. "
                        "For a model, "
                        "torch.compile(mode=\"reduce-overhead\") does the capturing.",
                    [CUPY] =
                        "Capture cannot start on the default stream, so within a "
                        "cupy.cuda.Stream(), run the work once between begin_capture() and "
                        "end_capture(), with no wait or download in it, and no call of cuBLAS, "
                        "cuRAND, cuSOLVER or cuSPARSE, which CuPy refuses. Call launch() on the "
                        "graph each time, the first time too, and write new inputs into its "
                        "arrays in place." CUPY_KEEPS_MEMORY,
                    [JAX] = "Put the whole pass under one jax.jit, with jax.lax.scan or fori_loop "
                            "for its loops."}},
              {.edit = keep_graphs,
               .limit = LIMIT_LAUNCH,
               .title = "Keep the graph",
               .advice = "Instantiate the graph once and launch it each time. Pass what changes "
                         "through device memory. cudaGraphExecUpdate also works, but wins less "
                         "than is counted here.",
               .condition = "the graph has the same shape and arguments each time",
               .check = "Look at whether the code that builds it has a branch, a size or a pointer "
                        "that changes.",
               .advice_in =
                   {[PYTORCH] =
                        "Capture one torch.cuda.CUDAGraph and replay() it, copying new inputs "
                        "into the tensors that it captured. Each replay overwrites its outputs, "
                        "so clone() any that must last.",
                    [CUPY] = "Keep the graph that end_capture() returns, write new inputs into its "
                             "arrays in place, and call its launch() each time." CUPY_KEEPS_MEMORY,
                    [JAX] = "Keep the shapes and static arguments of the jax.jit function the same "
                            "from call to call."}}}},
    [FIX_STREAMS] =
        {.name = "streams",
         .forms =
             {{.edit = spread_by_buffers,
               .limit =
                   LIMIT_SERIAL,
               .title =
                   "Spread the kernels over 8 streams",
               .advice = SPREAD_ADVICE,
               .condition = "the kernels share no memory by other ways than their arguments",
               .check =
                   "Look for a __device__ variable, or a pointer that they read from "
                   "device memory.",
               .advice_in = SPREAD_ADVICE_IN},
              {.edit = spread_like_kernels,
               .limit =
                   LIMIT_SERIAL,
               .title =
                   "Spread the kernels over 8 streams",
               .advice = SPREAD_ADVICE,
               .trust =
                   TRUST_GUESS,
               .condition = "those launches do not need each other's results",
               .check =
                   "Look at whether each reads what the one before wrote. streamlab trace "
                   "shows their buffers.",
               .advice_in = SPREAD_ADVICE_IN},
              {.edit = spread_slices,
               .limit =
                   LIMIT_SERIAL,
               .title =
                   "Spread the kernels over 8 streams",
               .advice = SPREAD_ADVICE,
               .trust =
                   TRUST_GUESS,
               .condition = "each pass works on its own part of the buffers",
               .check =
                   "Look at whether a launch reads the part that the pass before wrote.",
               .advice_in = SPREAD_ADVICE_IN},
              {.edit = spread_copies,
               .limit =
                   LIMIT_SERIAL,
               .title =
                   "Give the copies their own streams",
               .advice = "Upload the next chunk and download the last in streams of their own, "
                         "into second buffers, and order them with cudaStreamWaitEvent. Create "
                         "them with cudaStreamNonBlocking, and wait for a download's stream "
                         "before the host reads it.",
               .trust =
                   TRUST_GUESS,
               .condition = "no upload needs the results of the chunk before it",
               .check =
                   "Look at where the uploaded data comes from.",
               .advice_in =
                   {[PYTORCH] =
                        "Copy the next batch in a second torch.cuda.Stream while this one is "
                        "computed. The computing stream must wait_stream() for it before it "
                        "uses an upload, and it must wait_stream() for the computing stream "
                        "before a download. Synchronize it before the host reads a "
                        "download." PYTORCH_ACROSS_STREAMS,
                    [CUPY] =
                        "Copy the next chunk in a second cupy.cuda.Stream(non_blocking=True), "
                        "into a second array. With wait_event(), make the kernels wait for "
                        "their upload, and each copy for the kernels that last used its array. "
                        "Synchronize that stream before the host reads a "
                        "download." CUPY_ACROSS_STREAMS,
                    [JAX] =
                        ""}},
              {.edit = spread_threads,
               .limit = LIMIT_SERIAL,
               .title = "Give each thread a stream",
               .advice = "Create a stream in each thread with cudaStreamCreateWithFlags and "
                         "cudaStreamNonBlocking, launch into it, and wait for it with "
                         "cudaStreamSynchronize and not for the device.",
               .condition = "the threads do not need each other's results",
               .check = "Look for a buffer that two of them use.",
               .advice_in =
                   {[PYTORCH] = "Make a torch.cuda.Stream in each thread, and run its work under "
                                "torch.cuda.stream(s)." PYTORCH_ACROSS_STREAMS,
                    [CUPY] =
                        "Run each thread's work within a cupy.cuda.Stream(non_blocking=True) of "
                        "its own, and wait with its synchronize()." CUPY_ACROSS_STREAMS,
                    [JAX] =
                        ""}}}},
    [FIX_NONBLOCKING] =
        {.name = "nonblocking",
         .forms =
             {{.edit = leave_default_stream,
               .limit =
                   LIMIT_DEFAULT_STREAM,
               .title =
                   "Keep out of the default stream",
               .advice = "Issue that work in the stream that needs it, with cudaMemsetAsync or "
                         "cudaMemcpyAsync in place of the plain calls. Or create the streams "
                         "with cudaStreamCreateWithFlags and cudaStreamNonBlocking. The default "
                         "stream then orders nothing, not even for cudaMemcpy or cudaMemset, so "
                         "use events where one stream needs another's results.",
               .condition =
                   "the other streams do not rely on the default stream to keep their work "
                   "in order",
               .check =
                   "Look at which streams read what that work writes.",
               .advice_in =
                   {[PYTORCH] =
                        "Run that work under torch.cuda.stream(s), and use wait_stream() where "
                        "one stream needs another's results." PYTORCH_ACROSS_STREAMS,
                    [CUPY] =
                        "Create the streams with cupy.cuda.Stream(non_blocking=True), or run "
                        "that work within a stream. The default stream then orders nothing, so "
                        "use wait_event() where one stream needs another's "
                        "results." CUPY_ACROSS_STREAMS,
                    [JAX] =
                        ""}}}},
    [FIX_REUSE] =
        {.name = "reuse",
         .forms =
             {{.edit = set_up_once,
               .limit =
                   LIMIT_HOST_BLOCK,
               .detail = DETAIL_ALLOCATION,
               .title =
                   "Set up once, outside the loop",
               .advice = "Make these calls before the loop and after it, and keep the buffers, "
                         "handles, plans and answers in between, with a set for each stream. "
                         "Where a free was the only wait for a copy, a wait must take its place.",
               .condition = "nothing relies on a fresh buffer or handle, or on a free's wait for "
                            "the whole device",
               .check =
                   "Look for sizes that change, for a result that is kept past its pass, and for a "
                   "read of a result with only a free before it.",
               .advice_in =
                   {[PYTORCH] =
                        "Make the tensors, pinned buffers and streams once, before the loop. If "
                        "the loop calls torch.cuda.empty_cache(), take that out.",
                    [CUPY] =
                        "Make the arrays, pinned buffers and streams once, before the loop. "
                        "Leave CuPy's memory pool on, and do not call free_all_blocks() in the "
                        "loop.",
                    [JAX] =
                        "Let JAX keep its memory: unset XLA_PYTHON_CLIENT_ALLOCATOR=platform."}}}},
    [FIX_REORDER] =
        {.name = "reorder",
         .forms = {{.edit = issue_breadth_first,
                    .limit = LIMIT_QUEUES,
                    .title = "Issue the work breadth first",
                    .advice = "Swap the loops: issue one step to every stream, then the next step.",
                    .condition = STREAMS_ARE_APART,
                    .check = STREAMS_ARE_APART_CHECK,
                    .advice_in = {[JAX] = ""}},
                   {.edit = fill_queues_in_turn,
                    .limit = LIMIT_HOST_BLOCK,
                    .detail = DETAIL_FULL_QUEUE,
                    .title = "Feed the streams in turn",
                    .advice = "Swap the loops: issue one step to every stream, then the next step.",
                    .condition = STREAMS_ARE_APART,
                    .check = STREAMS_ARE_APART_CHECK,
                    .advice_in = {[JAX] = ""}},
                   {.edit = issue_small_copies_first,
                    .limit = LIMIT_COPY_ENGINE,
                    .title = "Issue the small copies first",
                    .advice = "Issue the small copies that kernels wait for before the large one.",
                    .condition = STREAMS_ARE_APART,
                    .check = STREAMS_ARE_APART_CHECK,
                    .advice_in = {[JAX] = ""}},
                   {.edit = wait_a_buffer_earlier,
                    .limit = LIMIT_SERIAL,
                    .title = "Let each upload wait only for its own buffer",
                    .advice = "Upload into two buffers in turn, and make each upload wait for the "
                              "event of the kernel that last used that buffer.",
                    .condition = "the upload does not overwrite what the latest kernel reads",
                    .check = "Look at which buffer each of the two uses.",
                    .advice_in = {[JAX] = ""}}}},
    [FIX_CONNECTIONS] =
        {.name = "connections",
         .variable = "CUDA_DEVICE_MAX_CONNECTIONS",
         .value = "32",
         .forms = {{.edit = add_queues,
                    .limit = LIMIT_QUEUES,
                    .title = "Ask for more hardware queues",
                    .advice = "Set CUDA_DEVICE_MAX_CONNECTIONS=32 before the program starts CUDA.",
                    .check = "Look at who sets it. Megatron, for one, needs it to be 1."}}},
    [FIX_EAGER] =
        {.name = "eager",
         .variable = "CUDA_MODULE_LOADING",
         .value = "EAGER",
         .forms = {{.edit = load_beforehand,
                    .limit = LIMIT_LAZY_LOAD,
                    .title = "Load the kernels beforehand",
                    .advice =
                        "Set CUDA_MODULE_LOADING=EAGER, or launch each kernel once beforehand "
                        "on data that does not matter."}}},
    [FIX_UNBLOCK] =
        {.name = "unblock",
         .variable = "CUDA_LAUNCH_BLOCKING",
         .value = "0",
         .forms = {{.edit = let_launches_return,
                    .limit = LIMIT_HOST_BLOCK,
                    .detail = DETAIL_BLOCKING_LAUNCH,
                    .title = "Stop launches from blocking",
                    .advice = "Unset CUDA_LAUNCH_BLOCKING.",
                    .condition =
                        "nothing relies on each kernel's having ended when its launch returns",
                    .check = "Run it both ways, and compare the results."}}},
    [FIX_BATCH] =
        {.name = "batch",
         .forms =
             {{.edit = merge_copies,
               .limit =
                   LIMIT_LAUNCH,
               .title =
                   "Make one copy of the many small ones",
               .advice = "Keep the pieces side by side and copy them with one call, or use "
                         "cudaMemcpy2D or a kernel to gather them.",
               .condition =
                   "the pieces can lie together, and none is needed before the last is ready",
               .check =
                   "Look at what happens between two of the copies.",
               .advice_in =
                   {[PYTORCH] =
                        "Join the tensors with torch.cat() or torch.stack(), and copy that once.",
                    [CUPY] = "Join the arrays with concatenate() or stack(), and copy that once.",
                    [JAX] = "Join the arrays with stack(), and pass that once to jax.device_put() "
                            "or jax.device_get()."}},
              {.edit = merge_kernels,
               .limit = LIMIT_LAUNCH,
               .title = "Make one launch of the many small ones",
               .advice = "Launch the kernel once for all the items, with a table of their "
                         "offsets and sizes.",
               .condition = "the launches in a run do not need each other's results",
               .check = "Look at whether each reads what the one before wrote.",
               .advice_in =
                   {[PYTORCH] = "Work on one stacked tensor, or use the torch._foreach functions; "
                                "optimizers take foreach=True or fused=True.",
                    [CUPY] = "Work on one stacked array and not on each item in a loop.",
                    [JAX] = "Replace the loop over items with jax.vmap."}}}},
    [FIX_PRIORITY] =
        {.name = "priority",
         .forms =
             {{.edit = raise_small_kernels,
               .limit =
                   LIMIT_SM_RESOURCES,
               .title =
                   "Give the small kernels a high priority",
               .advice = "Create their stream with cudaStreamCreateWithPriority, the flags that "
                         "it has now, and the greatest priority that "
                         "cudaDeviceGetStreamPriorityRange gives. Other flags would change what "
                         "waits for the default stream.",
               .advice_in =
                   {[PYTORCH] =
                        "Create their stream with torch.cuda.Stream(priority=-1). If they run "
                        "in the default stream now, they lose their order with the rest of it, "
                        "so use wait_stream() before and after them." PYTORCH_ACROSS_STREAMS,
                    [CUPY] =
                        "Add priority=-1 to the cupy.cuda.Stream() that they run in, and leave "
                        "non_blocking as it is: with it, a stream no longer waits for the "
                        "default stream.",
                    [JAX] =
                        ""}}}},
    [FIX_PREFETCH] =
        {.name = "prefetch",
         .forms = {{.edit = move_pages_first,
                    .limit = LIMIT_COPY_ENGINE,
                    .title = "Prefetch the managed memory",
                    .advice =
                        "Call cudaMemPrefetchAsync in the kernel's stream before the launch. If "
                        "the host works on that memory next, prefetch it back too, which can "
                        "win more than is counted here.",
                    .advice_in =
                        {[PYTORCH] = "Keep those tensors in ordinary device memory.",
                         [CUPY] =
                             "Call prefetch(stream) on the ManagedMemory before the launch, or use "
                             "ordinary device arrays.",
                         [JAX] = "Unset TF_FORCE_UNIFIED_MEMORY, if the data fits the GPU."}}}},
    [FIX_SHARE] =
        {.name = "share",
         .forms = {{.edit = run_side_by_side,
                    .limit = LIMIT_SERIAL,
                    .title = "Let the processes share the GPU",
                    .advice = "Do their work in one process, with a stream for each. Or start MPS "
                              "first, with nvidia-cuda-mps-control -d."}}},
    [FIX_KEEP] =
        {.name = "keep",
         .forms = {{.edit = upload_once,
                    .limit = LIMIT_COPY_ENGINE,
                    .title = "Upload it once",
                    .advice = "Upload it before the loop, and keep it on the device.",
                    .condition =
                        "the data never changes, and no kernel overwrites it on the device",
                    .check = "Look for a write to the host's buffer in the loop, and for a kernel "
                             "that writes the device's."},
                   {.edit = keep_on_device,
                    .limit = LIMIT_COPY_ENGINE,
                    .title = "Do not upload what was just downloaded",
                    .advice = "Upload it once before the loop, since the device still has it.",
                    .condition = "the host never changes it in between",
                    .check = "Look for a write to the host's buffer between the download and the "
                             "upload."}}},
    [FIX_FETCH] =
        {.name = "fetch",
         .forms = {{.edit = fetch_by_kernel,
                    .limit = LIMIT_COPY_ENGINE,
                    .title = "Let a kernel fetch the small uploads",
                    .advice = "In place of each small cudaMemcpyAsync, launch a kernel that copies "
                              "from the pinned buffer, whose pointer works on the device too.",
                    .advice_in = {[PYTORCH] = "", [CUPY] = "", [JAX] = ""}}}},
    [FIX_UNLOCK] =
        {.name = "unlock",
         .forms = {{.edit = wait_without_lock,
                    .limit = LIMIT_HOST_BLOCK,
                    .detail = DETAIL_SYNC,
                    .title = "Release the lock before the wait",
                    .advice =
                        "Hold the lock only while the shared state is touched, and wait for the "
                        "stream outside it.",
                    .condition =
                        "a lock makes the threads take turns, and it guards nothing that their "
                        "work on the GPU uses",
                    .check = "Look for a lock that is held at this line."}}},
    [FIX_POLL] =
        {.name = "poll",
         .forms = {{.edit = wait_instead_of_polling,
                    .limit = LIMIT_HOST_WORK,
                    .title = "Wait instead of polling",
                    .advice =
                        "Replace the loop with cudaStreamSynchronize or cudaEventSynchronize. "
                        "With cudaDeviceScheduleBlockingSync or cudaEventBlockingSync, that "
                        "takes no core either.",
                    .condition = "the loop does nothing else between its questions",
                    .check = "Look at its body.",
                    .advice_in =
                        {[PYTORCH] = "Replace the loop around query() with synchronize().",
                         [CUPY] = "Replace the loop around done with synchronize().",
                         [JAX] = "Replace the loop around is_ready() with block_until_ready()."}}}},
    [FIX_FREEZE] =
        {.name = "freeze",
         .forms = {{.edit = freeze_old_objects,
                    .limit = LIMIT_HOST_WORK,
                    .title = "Keep Python's collector away from the start-up objects",
                    .advice = "Call gc.collect() and then gc.freeze() once, after the model and "
                              "the data are loaded. Later collections then skip all that exists "
                              "at that point.",
                    .condition = "most of the program's objects are made before the loop",
                    .check = "Compare len(gc.get_objects()) before the loop and after it."}}},
    [FIX_BUCKET] =
        {
            .name = "bucket",
            .forms = {{.edit = bucket_collectives,
                       .limit = LIMIT_LAUNCH,
                       .title = "Send the small collectives as one",
                       .advice = "Put the calls between ncclGroupStart and ncclGroupEnd.",
                       .condition = "none of them needs the result of the one before",
                       .check = "Look at what is computed between them. A kernel's name does not "
                                "tell a MAX from a SUM, so look at each call's operation too.",
                       .advice_in =
                           {[PYTORCH] =
                                "Join the all-reduces that have the same operation and dtype: "
                                "flatten their tensors, torch.cat them, make one call, and split "
                                "the result. For gradients, DistributedDataParallel does that.",
                            [JAX] = "Concatenate the arrays that have the same reduction and "
                                    "dtype, and make one call."}}}},
    [FIX_OVERLAP_COMMUNICATION] =
        {.name = "overlap-communication",
         .forms = {{.edit = overlap_collectives,
                    .limit = LIMIT_SERIAL,
                    .title = "Communicate while the kernels still run",
                    .advice =
                        "Split the data into four parts or more. Start each part's collective in a "
                        "stream of its own as soon as an event shows that the part is ready.",
                    .condition =
                        "parts of the data are ready before the last kernel, as gradients are",
                    .check = "Look at which kernels write what is sent.",
                    .advice_in = {[PYTORCH] = "For gradients, use DistributedDataParallel, with a "
                                              "bucket_cap_mb of a quarter of their size or less. "
                                              "Otherwise start each part with async_op=True as "
                                              "soon as it is ready, and wait() where it is used.",
                                  [JAX] = ""}}}},
    {0},
};
ONE_ROW_EACH(fixes, FIX_COUNT);
