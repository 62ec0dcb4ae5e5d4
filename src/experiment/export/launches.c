#include "experiment/export/launches.h"

#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "experiment/config/launch.h"
#include "kernels.h"
#include "plan/fit.h"

enum { FITS_A_LINE = 64 }; // characters of a launch's shape and arguments

static bool needs_rate(const Step *step) {
    return step->action == DO_KERNEL && step->work.length > 0 &&
           !step_launches(step, KERNEL_SPIN) && !step_launches(step, KERNEL_DATA);
}

// Steps share a rate when one block of each is the same.
static const Step *first_with_rate_of(const Subject *subject, const Step *step) {
    const Step *first = subject->steps.at;
    while (!needs_rate(first) || first->work.kernel != step->work.kernel ||
           first->work.block != step->work.block || first->work.shared != step->work.shared)
        first++;
    return first;
}

static bool brings_new_rate(const Subject *subject, const Step *step) {
    return needs_rate(step) && first_with_rate_of(subject, step) == step;
}

static int rates_before(const Subject *subject, const Step *end) {
    int count = 0;
    for (const Step *step = subject->steps.at; step < end; step++)
        count += brings_new_rate(subject, step);
    return count;
}

// What makes the step's kernel work for so long: nanoseconds for spin, and otherwise passes.
static Label amount_for(const Subject *subject, const Step *step, int64_t ns) {
    if (!needs_rate(step) || ns == 0)
        return label("%ld", (long)ns);
    return label("llround(%.11g * passes_per_us[%d])", ns_to_us(ns),
                 rates_before(subject, first_with_rate_of(subject, step)));
}

static Label blocks_of(const Work *work) {
    return work->grid > PER_SM ? label("%ld * sm_count", (long)(work->grid - PER_SM))
                               : label("%ld", (long)work->grid);
}

static const char *results_of(const Subject *subject) {
    return subject->plan.mapped_results ? "host_results" : "device_results";
}

// Those that follow the amount, as kernels/export/kernel.cu.in has them.
static Description last_arguments(const Subject *subject, const Step *step, const char *lead,
                                  const char *blocks_each) {
    Description arguments = {""};
    if (subject->plan.dependent_launch)
        APPEND(arguments.text, ", %s", lead);
    if (launch_of(subject->point)->fused)
        APPEND(arguments.text, ", %s", blocks_each);
    if (step_launches(step, KERNEL_MEMORY))
        APPEND(arguments.text, ", table");
    return arguments;
}

static Description arguments_of(const Subject *subject, const Step *step, const char *w) {
    const Work *work = &step->work;
    Label lead = amount_for(subject, step, MIN(subject->plan.lead, work->length));
    Description arguments;
    SET_TEXT(arguments.text, "&%s[%s], ", results_of(subject), w);
    if (step_launches(step, KERNEL_DATA))
        APPEND(arguments.text,
               "(uint4 *)(on_device + offset[%s]), CHUNK_BYTES / sizeof(uint4), data_passes", w);
    else
        APPEND(arguments.text, "%s%s", amount_for(subject, step, work->length).text,
               last_arguments(subject, step, lead.text, blocks_of(work).text).text);
    return arguments;
}

void put_launch(Code *code, const Subject *subject, const Step *step, const char *w,
                const char *stream) {
    const Work *work = &step->work;
    const char *name = kernel_names[work->kernel];
    Description shape;
    SET_TEXT(shape.text, "%s%s, %ld, %ld, %s", launch_of(subject->point)->fused ? "WORKERS * " : "",
             blocks_of(work).text, (long)work->block,
             step_launches(step, KERNEL_DATA) ? 0 : (long)shared_bytes(work), stream);
    Description arguments = arguments_of(subject, step, w);
    if (!step_launches(step, KERNEL_DATA))
        put(code, "// One block alone lasts %s.", key_text(KEY_LENGTH, work->length).text);
    if (subject->plan.dependent_launch) {
        char *early = early_condition(subject, step);
        put(code, "launch(%s_kernel, %s, /* early */ %s,", name, shape.text, early);
        put(code, "       %s);", arguments.text);
        free(early);
        return;
    }
    if (strlen(shape.text) + strlen(arguments.text) <= FITS_A_LINE) {
        put(code, "%s_kernel<<<%s>>>(%s);", name, shape.text, arguments.text);
    } else {
        put(code, "%s_kernel<<<%s>>>(", name, shape.text);
        put(code, "    %s);", arguments.text);
    }
    put(code, "CHECK(cudaGetLastError());");
}

// A cold program's own process never starts CUDA.
static void put_rate(Code *code, const Subject *subject, const Step *step) {
    bool cold = subject->plan.cold;
    put(code, "passes_per_us[%d] = %smeasure_rate([](long long passes) {",
        rates_before(subject, step), cold ? "in_new_process([] { return " : "");
    put(code, "    %s_kernel<<<1, %ld, %ld>>>(%s, passes%s);", kernel_names[step->work.kernel],
        (long)step->work.block, (long)shared_bytes(&step->work), results_of(subject),
        last_arguments(subject, step, "0", "1").text);
    put(code, "});%s", cold ? " });" : "");
}

// A pipeline's length is that of its kernel on all the data in one chunk.
static void describe_whole_data(Variables *variables, const Subject *subject, const Step *step) {
    Point unchunked = *subject->point;
    unchunked.chunks = 1;
    Work whole = point_steps(&unchunked).at[step_index(subject, step)].work;
    set_owned(variables, "whole_shape", new_text("%ld, %ld", (long)whole.grid, (long)whole.block));
    set_number(variables, "whole_count", true, whole.bytes / DATA_ENTRY_BYTES);
}

static void describe_calibration(Variables *variables, const Subject *subject) {
    Code *code = set_code(variables, "calibration");
    FOR_EACH_STEP(step, subject) {
        if (brings_new_rate(subject, step))
            put_rate(code, subject, step);
        if (!step_launches(step, KERNEL_DATA))
            continue;
        describe_whole_data(variables, subject, step);
        put(code, "data_passes = find_data_passes(%.11g);", ns_to_us(subject->point->work.length));
    }
    int rates = rates_before(subject, subject->steps.at + subject->steps.count);
    set_number(variables, "rates", rates > 0, rates);
    set_flag(variables, "calibrates", is_set(variables, "calibration"));
}

// NONE if no step launches it.
static int64_t most_shared(const Subject *subject, KernelId kernel) {
    int64_t most = NONE;
    FOR_EACH_STEP(step, subject)
        if (step_launches(step, kernel) && shared_bytes(&step->work) > most)
            most = shared_bytes(&step->work);
    return most;
}

// The user's work writes no word of results.
static int workers_without_kernel(const Subject *subject) {
    int count = 0;
    for (int worker = 0; worker < subject->plan.worker_count; worker++) {
        bool has_one = false;
        FOR_EACH_STEP(step, subject)
            has_one |= step->action == DO_KERNEL && !kernel_is_own(step->work.kernel) &&
                       step_runs_on(step, worker);
        count += !has_one;
    }
    return count;
}

static void describe_preparation(Variables *variables, const Subject *subject) {
    Code *opt_ins = set_code(variables, "opt_ins");
    Code *preloads = set_code(variables, "preloads");
    if (workers_without_kernel(subject) < subject->plan.worker_count)
        put(preloads, "cudaFuncAttributes attributes;");
    for (KernelId kernel = 0; kernel <= KERNEL_DATA; kernel++) {
        const char *name = kernel_names[kernel];
        int64_t shared = most_shared(subject, kernel);
        set_flag(variables, name, shared != NONE);
        if (shared != NONE)
            put(preloads, "CHECK(cudaFuncGetAttributes(&attributes, %s_kernel));", name);
        if (shared <= SHARED_WITHOUT_OPT_IN)
            continue;
        put(opt_ins, "CHECK(cudaFuncSetAttribute(%s_kernel, %s,", name,
            "cudaFuncAttributeMaxDynamicSharedMemorySize");
        put(opt_ins, "%27sdevice_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)));", "");
    }
    if (has_step(&subject->steps, DO_MEMSET))
        put(preloads, "CHECK(cudaMemset(on_device, 1, offset[WORKERS]));");
}

void describe_kernels(Variables *variables, const Subject *subject) {
    bool per_sm = false;
    FOR_EACH_STEP(step, subject)
        per_sm |= step->work.grid > PER_SM;
    set_flag(variables, "per_sm", per_sm);
    set_flag(variables, "dependent",
             subject->plan.dependent_launch && has_step(&subject->steps, DO_KERNEL));
    set_number(variables, "without_kernel", true, workers_without_kernel(subject));
    set_number(variables, "table_over_cache", true, TABLE_OVER_CACHE);
    describe_preparation(variables, subject);
    describe_calibration(variables, subject);
}
