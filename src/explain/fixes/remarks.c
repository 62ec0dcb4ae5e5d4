// What the report says of a large part of the account, besides the findings.
#include <string.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "explain/fixes/trials.h"

const char *const remark_names[] = {"tried", "hint", "slowed", NULL};
ONE_ROW_EACH(remark_names, REMARK_KINDS);

PRINTF_LIKE(4)
static void remark(Remarks *remarks, RemarkKind kind, double time, const char *format, ...) {
    if (remarks->count == MOST_REMARKS)
        return;
    Remark *added = &remarks->at[remarks->count++];
    *added = (Remark){.kind = kind, .time = time};
    va_list arguments;
    va_start(arguments, format);
    format_into(added->text, sizeof added->text, format, arguments);
    va_end(arguments);
}

// Waits can each be worth the same time, so the most of those counts.
static double time_of_causes(const Account *account, unsigned causes) {
    double time = 0;
    for (const PathRow *row = account->at; row < account->at + account->count; row++)
        if (causes >> row->cause & 1)
            time = row->cause == CAUSE_WAIT ? fmax(time, row->at_most) : time + row->time;
    return time;
}

static void tell_what_was_tried(const Baseline *baseline, const Trials *trials, const Fix *fix,
                                Remarks *remarks) {
    for (int i = 0; i < trials->count; i++)
        if (step_of_finding(trials, i)->fix == fix)
            return;
    double time = time_of_causes(baseline->account, fix->causes);
    if (time - trials->together < WORTH_A_REMARK * baseline->time)
        return;
    const Step *best = NULL;
    for (const Step *step = trials->steps; step < trials->steps + trials->step_count; step++) {
        if (step->fix == fix && *step->refusal) {
            remark(remarks, REMARK_TRIED, time, "%s is not advised, since %s.", fix->attempt,
                   step->refusal);
            return;
        }
        if (step->fix == fix && step->alone > (best ? best->alone : -INFINITY))
            best = step;
    }
    if (!best)
        return;
    // The form is named, since another way to the same end may save much more.
    double percent = 100 * best->alone / baseline->time;
    remark(remarks, REMARK_TRIED, time, "The fix \"%s\" would save %s.", best->form->title,
           percent < 1 ? "under 1%" : label("only %.0f%%", percent).text);
}

// Losses that a kernel's name gives away.
static const struct {
    const char *signs[4];
    const char *loss;
    const char *advice[FRAMEWORK_COUNT];
    const char *price;
    double least_capability;
} hints[] = {
    {{"simt_sgemm", "xmma_gemm_f32f32_f32f32_f32", "ampere_sgemm_"},
     "multiply float32 matrices without the tensor cores",
     {[PLAIN_CUDA] = "cublasSetMathMode with CUBLAS_TF32_TENSOR_OP_MATH allows TF32",
      [PYTORCH] = "torch.set_float32_matmul_precision(\"high\") allows TF32",
      [CUPY] = "CUPY_TF32=1 allows TF32",
      [JAX] = "a precision below \"highest\" allows TF32"},
     .price = ", which rounds more",
     .least_capability = 8},
    {{"nchwToNhwc", "nhwcToNchw"},
     "only convert layouts for cuDNN",
     .advice = {[PLAIN_CUDA] = "tensors in NHWC need none",
                [PYTORCH] = "a model and inputs with memory_format=torch.channels_last need none",
                [CUPY] = "arrays in NHWC need none",
                [JAX] = "arrays in NHWC need none"}},
    {{"softmax_warp_forward", "softmax_warp_backward"},
     "are softmaxes of their own",
     .advice = {[PYTORCH] = "if they are an attention's, scaled_dot_product_attention fuses them"}},
};

static void give_hint(const Baseline *baseline, int index, Remarks *remarks) {
    const Account *account = baseline->account;
    double time = 0;
    for (const PathRow *row = account->at; row < account->at + account->count; row++) {
        bool shows = false;
        for (const char *const *sign = hints[index].signs; *sign && row->cause == CAUSE_KERNEL;
             sign++)
            shows |= strstr(row->name, *sign) != NULL;
        time += shows ? row->time : 0;
    }
    const char *advice = hints[index].advice[baseline->trace.framework];
    bool applies = strtod(baseline->machine.profile.device.compute_capability, NULL) >=
                   hints[index].least_capability;
    if (advice && applies && time >= WORTH_NAMING * baseline->time)
        remark(remarks, REMARK_HINT, time, "%s; %s%s.", hints[index].loss, advice,
               hints[index].price ? hints[index].price : "");
}

// Where other kernels run beside it, the rest of the GPU is not idle.
static void hint_at_few_blocks(const Baseline *baseline, const Trials *trials, Remarks *remarks) {
    const Account *account = baseline->account;
    const PathRow *row = account->at;
    while (row < account->at + account->count && !(row->sms_used <= FEW_SMS_PERCENT))
        row++;
    if (row == account->at + account->count ||
        row->time - trials->together < WORTH_A_REMARK * baseline->time)
        return;
    double all = 0;
    const Plan *plan = &baseline->trace.plan;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        all += op->action == DO_KERNEL ? op->recorded.duration : 0;
    char *name = short_name(row->name);
    if (all <= (1 + WORTH_A_REMARK) * time_of_causes(account, 1 << CAUSE_KERNEL))
        remark(remarks, REMARK_HINT, row->time,
               "have too few blocks for this GPU: %.80s reaches %.0f%% of its %d SMs. More work in "
               "each launch would reach more, and so would smaller blocks in a kernel of your own.",
               name, fmax(1, row->sms_used), baseline->machine.profile.device.sms);
    free(name);
}

// Streams cannot help where the GPU has no room, which is what their user most wants to know.
static void hint_at_a_full_gpu(const Baseline *baseline, const Trials *trials, Remarks *remarks) {
    const Plan *plan = &baseline->trace.plan;
    double time = 0;
    for (const Leg *leg = baseline->path.at; leg < baseline->path.at + baseline->path.count; leg++)
        time += leg->kind == LEG_WORK && plan->ops[leg->op].action == DO_KERNEL &&
                        plan->ops[leg->op].held_up
                    ? leg->time
                    : 0;
    if (time - trials->together >= WORTH_A_REMARK * baseline->time)
        remark(remarks, REMARK_HINT, time,
               "were ready, and waited while other streams' kernels took the GPU's room. More "
               "streams would only wait too.");
}

void make_remarks(const Baseline *baseline, const Trials *trials, Remarks *remarks) {
    remarks->count = 0;
    if (trials->paced > 0)
        remark(remarks, REMARK_TRIED, trials->paced,
               "The loop sleeps in most passes, so a clock seems to set its pace. Whatever a fix "
               "saved would go to that sleep, and none was tried.");
    for (const Fix *const *fix = fixes; *fix; fix++)
        tell_what_was_tried(baseline, trials, *fix, remarks);
    for (int i = 0; i < COUNT_OF(hints); i++)
        give_hint(baseline, i, remarks);
    hint_at_few_blocks(baseline, trials, remarks);
    hint_at_a_full_gpu(baseline, trials, remarks);
    Error slowed;
    double lost = baseline->trace.ranks.count > 0 ? 0 : find_slowed_kernel(baseline, &slowed);
    if (lost > 0)
        remark(remarks, REMARK_SLOWED, lost, "%s", slowed.text);
}
