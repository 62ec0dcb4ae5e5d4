// Advice in the terms of the library that makes a call, where it has an option for the fix.
#include <string.h>

#include "base/alloc.h"
#include "explain/baseline.h"
#include "explain/fixes/fixes.h"

static const struct {
    void (*edit)(Edit *edit);
    const char *sign;   // part of a file, function or range on the call's stack, or of its own name
    const char *advice; // NULL where the library leaves no way to make the fix
    const char *condition; // where the option makes the form's beside the point
    bool is_extra;         // it goes with the form's own advice, and does not replace it
    bool is_innermost;     // the sign must make the call itself, as it also runs the user's code
} rows[] = {
    {read_back_less_often, "grad_scaler.py",
     .advice = "GradScaler.step() reads back whether the gradients are finite. An optimizer "
               "that takes fused=True, such as Adam, tests that on the device. Lightning "
               "refuses it together with gradient clipping.",
     .condition = "your optimizer takes fused=True"},
    {read_back_less_often, "masking_utils.py",
     .advice = "transformers reads a value back to see whether sequences are packed or "
               "padded. A ready 4D attention_mask skips both tests. If yours are not packed, "
               "use_cache=True skips the first, though not under gradient checkpointing, which "
               "turns the cache off; with the Trainer, set it in TrainingArguments.",
     .condition = "your sequences are not packed, or you can pass a ready mask"},
    {read_back_less_often, "transformers/trainer.py",
     .advice = "The Trainer tests each loss for NaN. Pass logging_nan_inf_filter=False to "
               "TrainingArguments, and a NaN then shows in the logged loss.",
     .condition = "a NaN may show in the logged loss", .is_innermost = true},
    {read_back_less_often, "torchmetrics/aggregation.py",
     .advice =
         "MeanMetric and its like test each value for NaN. Keep the sums of the weighted values "
         "and of the weights in tensors of your own, and divide them when they are logged."},
    {read_back_less_often, "torchmetrics/",
     .advice = "Give a classification metric validate_args=False. Call update() in each step, and "
               "compute() only "
               "when it is logged."},
    {read_back_less_often, "callbacks/progress/",
     .advice = "Lightning's progress bar reads each value that it shows. Log with prog_bar=False."},
    {read_back_less_often, "sparse/linalg/_iterative.py",
     .advice = "CuPy's cg and its like test the residual in every iteration, and have no "
               "option to test less often. Write the loop out, and test every 16th time. For "
               "gmres, raise restart."},
    {read_back_less_often, "cublas",
     .advice = "cuBLAS waits when it returns a number to the host. Call cublasSetPointerMode "
               "with CUBLAS_POINTER_MODE_DEVICE, and copy the result only when it is needed. "
               "Every scalar for that handle, such as alpha and beta, must then be on the "
               "device."},
    {drop_waits, "cublas", .advice = NULL}, // it waits only as part of a read-back
    {drop_waits, "thrust::",
     .advice = "Thrust waits after each algorithm. Pass it the policy "
               "thrust::cuda::par_nosync.on(stream), and wait once before the host reads a "
               "result. One that returns a value, such as reduce, still waits."},
    {drop_waits, "transformers/trainer.py",
     .advice = "Pass accelerator_config={\"non_blocking\": True} to TrainingArguments, and "
               "keep dataloader_pin_memory on.",
     .is_innermost = true},
    {drop_waits, "accelerate/data_loader.py",
     .advice = "Pass accelerator_config={\"non_blocking\": True} to TrainingArguments, or "
               "DataLoaderConfiguration(non_blocking=True) to the Accelerator. The "
               "DataLoader must pin its memory."},
    {load_in_workers, "transformers/trainer.py",
     .advice = "With the Trainer, that is dataloader_num_workers in TrainingArguments.",
     .is_extra = true},
    {capture_runs, "transformers/generation/",
     .advice = "Pass cache_implementation=\"static\" to generate(). The cache then keeps its "
               "shape, and transformers compiles and captures the decoding step itself, "
               "unless the model is offloaded."},
    {capture_runs, "transformers/trainer.py",
     .advice = "Pass torch_compile=True and torch_compile_mode=\"reduce-overhead\" to "
               "TrainingArguments. That mode can fail with gradient accumulation."},
    {capture_runs, "lightning/",
     .advice = "Call compile(mode=\"reduce-overhead\") on the module that training_step "
               "runs, and give the training DataLoader drop_last=True so that every batch "
               "has the same shape. That mode can fail with gradient accumulation."},
    {pin_copies, "numba",
     .advice = "Allocate the host arrays once with cuda.pinned_array(). Copy with "
               "cuda.to_device(host, stream=s, to=a) and a.copy_to_host(host, stream=s), and "
               "call s.synchronize() before the host reads a download."},
    {pin_copies_and_wait, "numba",
     .advice = "Allocate the host arrays once with cuda.pinned_array(). A kernel that is "
               "passed a host array copies it both ways at each launch, so pass it device "
               "arrays, and fetch its results with copy_to_host()."},
    {set_up_once, "numba",
     .advice = "A kernel that is passed a host array allocates and copies at each launch. "
               "Make device arrays once with cuda.to_device() or cuda.device_array(), pass "
               "those, and fetch the results with copy_to_host()."},
    {set_up_once, "cudaMallocAsync",
     .advice = "The pool gives its memory back at each wait. With cudaMemPoolSetAttribute, "
               "set its cudaMemPoolAttrReleaseThreshold to UINT64_MAX, so that it keeps it."},
    {set_up_once, "cufft",
     .advice = "Make the cuFFT plan once before the loop, and destroy it after. Keep a plan "
               "for each size, each thread and each stream."},
    {set_up_once, "cublasCreate",
     .advice = "Create the cuBLAS handle once before the loop, and destroy it after. Keep a "
               "handle for each thread."},
};

static bool site_shows(const Trace *trace, int site, const char *sign) {
    return site != NONE && trace->sites[site].authorship != OF_THE_USER &&
           (strstr(trace->sites[site].file, sign) ||
            starts_with(trace->sites[site].function, sign));
}

static bool name_shows(const Trace *trace, int name, const char *sign) {
    return name != NONE && starts_with(trace->plan.names->at[name], sign);
}

static bool op_shows(const Trace *trace, int op, const char *sign) {
    const Origin *origin = &trace->origins[op];
    for (int site = origin->stack; site != NONE; site = trace->sites[site].caller - 1)
        if (site_shows(trace, site, sign))
            return true;
    for (int at = origin->scope; at != NONE; at = scope_of(trace, at)->outer) {
        const Scope *scope = scope_of(trace, at);
        if (name_shows(trace, scope->name, sign) || site_shows(trace, scope->library, sign))
            return true;
    }
    return site_shows(trace, library_line_of(trace, op), sign) ||
           strcmp(op_call_name(&trace->plan, &trace->plan.ops[op]), sign) == 0;
}

// A wait is the innermost library's, which is the first row to match. Past the last if none does.
static int row_for(void (*fix)(Edit *edit), const Trace *trace, int op) {
    int row = 0;
    for (; row < COUNT_OF(rows); row++)
        if (rows[row].edit == fix &&
            (rows[row].is_innermost ? site_shows(trace, library_line_of(trace, op), rows[row].sign)
                                    : op_shows(trace, op, rows[row].sign)))
            break;
    return row;
}

bool is_within_reach(void (*fix)(Edit *edit), const Trace *trace, int op) {
    int row = row_for(fix, trace, op);
    return row < COUNT_OF(rows) ? rows[row].advice != NULL : library_line_of(trace, op) == NONE;
}

// A library's advice is given where it covers a fair share of the calls, and the form's where some
// are left over. The same goes for their conditions.
bool add_library_advice(const Form *form, const Edit *edit, Finding *finding) {
    enum { MOST_LOOKED_AT = 2000, ONE_IN = 8 };
    int counts[COUNT_OF(rows) + 1] = {0};
    int looked_at = 0;
    for (int i = 0; i < edit->count; i += 1 + 2 * (edit->count / MOST_LOOKED_AT), looked_at++)
        counts[row_for(form->edit, edit->trace, edit->blamed[i])]++;
    int covered = 0;
    int conditioned = 0;
    for (int row = 0; row < COUNT_OF(rows); row++) {
        if (counts[row] == 0 || !rows[row].advice || counts[row] * ONE_IN < looked_at)
            continue;
        APPEND(finding->advice, "%s%s", *finding->advice ? " " : "", rows[row].advice);
        covered += rows[row].is_extra ? 0 : counts[row];
        if (rows[row].condition) {
            APPEND(finding->condition, "%s%s", conditioned ? ", and " : "", rows[row].condition);
            conditioned += counts[row];
        }
    }
    if ((looked_at - conditioned) * ONE_IN >= looked_at)
        *finding->condition = '\0';
    return (looked_at - covered) * ONE_IN < looked_at;
}
