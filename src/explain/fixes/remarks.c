// What the report says of a large part of the account that has no finding.
#include <string.h>

#include "base/alloc.h"
#include "explain/baseline.h"

#define LARGE 0.15 // of the window

const char *const remark_names[] = {"tried", "hint", "slowed", NULL};
ONE_ROW_EACH(remark_names, REMARK_KINDS);

static Remark *add_remark(Explanation *explanation, RemarkKind kind, double time) {
    static Remark spare;
    Remark *remark = explanation->remark_count < MOST_REMARKS
                         ? &explanation->remarks[explanation->remark_count++]
                         : &spare;
    *remark = (Remark){.kind = kind, .time = time};
    return remark;
}

// Waits can each be worth the same time, so the most of those counts.
static double time_of_causes(const Account *account, unsigned causes) {
    double time = 0;
    for (const PathRow *row = account->at; row < account->at + account->count; row++)
        if (causes >> row->cause & 1)
            time = row->cause == CAUSE_WAIT ? fmax(time, row->at_most) : time + row->time;
    return time;
}

static void tell_what_was_tried(const Trials *trials, FixId fix, double window,
                                Explanation *explanation) {
    static const char *const tries[FIX_COUNT] = {[FIX_PIN] = "Pinning the host memory",
                                                 [FIX_ASYNC] = "Waiting less",
                                                 [FIX_OVERLAP_HOST] = "Overlapping the host's work",
                                                 [FIX_GRAPH] = "A graph"};
    for (int i = 0; i < trials->count; i++)
        if (trials->steps[i].fix == fix)
            return;
    double time = time_of_causes(&explanation->account, fixes[fix].causes);
    if (time - trials->together < LARGE * window || !tries[fix])
        return;
    double percent = 100 * trials->best[fix] / window;
    if (*trials->refusals[fix])
        SET_TEXT(add_remark(explanation, REMARK_TRIED, time)->text, "%s is no fix here, since %s.",
                 tries[fix], trials->refusals[fix]);
    else if (!isnan(trials->best[fix]))
        SET_TEXT(add_remark(explanation, REMARK_TRIED, time)->text, "%s is predicted to save %s.",
                 tries[fix], percent < 1 ? "under 1%" : label("only %.0f%%", percent).text);
}

// Losses that a kernel's name gives away.
static const struct {
    const char *signs[4];
    const char *loss;
    const char *advice[FRAMEWORK_COUNT];
    const char *price;
    double least_capability;
} hints[] = {
    {{"simt_sgemm", "gemm_f32f32_f32f32_f32", "_sgemm_"},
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

static void give_hint(const Baseline *baseline, int index, Explanation *explanation) {
    const Account *account = &explanation->account;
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
        SET_TEXT(add_remark(explanation, REMARK_HINT, time)->text, "%s; %s%s.", hints[index].loss,
                 advice, hints[index].price ? hints[index].price : "");
}

void make_remarks(const Baseline *baseline, const Trials *trials, Explanation *explanation) {
    explanation->remark_count = 0;
    if (trials->paced > 0)
        SET_TEXT(add_remark(explanation, REMARK_TRIED, trials->paced)->text,
                 "The loop sleeps in most passes, so a clock seems to set its pace. Whatever a fix "
                 "saved would go to that sleep, and none was tried.");
    for (FixId fix = 0; fix < FIX_COUNT; fix++)
        tell_what_was_tried(trials, fix, baseline->time, explanation);
    for (int i = 0; i < COUNT_OF(hints); i++)
        give_hint(baseline, i, explanation);
    Remark slowed;
    if (baseline->trace.ranks.count == 0 && find_slowed_kernel(baseline, &slowed))
        *add_remark(explanation, slowed.kind, slowed.time) = slowed;
}
