#include "experiment/export/program.h"

#include <string.h>

#include "base/embed.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"
#include "experiment/export/command.h"
#include "experiment/export/events.h"
#include "experiment/export/launches.h"
#include "experiment/export/own.h"

EMBED(opening_template, "kernels/export/opening.cu.in");
EMBED(work_template, "kernels/export/work.cu.in");
EMBED(kernel_template, "kernels/export/kernel.cu.in");
EMBED(own_template, "kernels/export/own.cu.in");
EMBED(loop_template, "kernels/export/loop.cu.in");
EMBED(issue_template, "kernels/export/issue.cu.in");
EMBED(set_up_template, "kernels/export/set_up.cu.in");
EMBED(round_template, "kernels/export/round.cu.in");
EMBED(sample_template, "kernels/export/sample.cu.in");
EMBED(core_probe_code, "kernels/core_probe.h");
EMBED(main_template, "kernels/export/main.cu.in");

// The section's name is printable, and the template closes it with a bracket in a // comment, so
// nothing in it can end that comment or carry it on to the next line.
static void describe_point(Variables *variables, const Point *point) {
    set_text(variables, "section", strcmp(point->experiment, "global") ? point->experiment : "");
    set_owned(variables, "keys", keys_that_give(point, 0));
}

static void describe_workers(Variables *variables, const Subject *subject) {
    const Point *point = subject->point;
    set_flag(variables, "persistent", false);
    set_text(variables, "steps", point->steps);
    set_number(variables, "workers", true, subject->plan.worker_count);
    set_number(variables, "chunk_bytes", kinds[point->kind].chunked && !has_own_work(point),
               subject->steps.at[0].work.bytes);
    set_number(variables, "repeat", point->repeat > 1, point->repeat);
}

static void describe_start(Variables *variables, const Point *point) {
    static const char *const schedules[] = {[WAIT_SPIN] = "cudaDeviceScheduleSpin",
                                            [WAIT_YIELD] = "cudaDeviceScheduleYield",
                                            [WAIT_BLOCK] = "cudaDeviceScheduleBlockingSync"};
    Code *code = set_code(variables, "environment");
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (keys[id].environment)
            put(code, "setenv(\"%s\", \"%s\", 1);", keys[id].environment,
                environment_value(point, id).text);
    set_text(variables, "schedule", schedules[point->startup.wait]);
    set_text(variables, "core_probe", core_probe_code);
    set_flag(variables, "cold", point->start == START_COLD);
}

static void describe_streams(Variables *variables, const Subject *subject) {
    const Plan *plan = &subject->plan;
    int count = plan->join_stream;
    int urgent = NONE;
    int apart = NONE;
    for (int i = 0; i < count; i++) {
        urgent = plan->streams[i].priority < 0 ? i : urgent;
        apart = plan->streams[i].sms > 0 ? i : apart;
    }
    bool legacy = false;
    FOR_EACH_STEP(step, subject)
        legacy |= is_on_legacy_stream(subject, step);
    set_number(variables, "streams", count > 0, count);
    set_flag(variables, "created", count > 0 && !plan->streams[0].per_thread);
    set_flag(variables, "per_thread", plan->streams[0].per_thread);
    set_flag(variables, "legacy", legacy);
    set_text(variables, "stream_flags",
             plan->streams[0].kind == STREAM_NONBLOCKING ? "cudaStreamNonBlocking"
                                                         : "cudaStreamDefault");
    set_number(variables, "urgent", urgent != NONE, urgent);
    set_number(variables, "apart", apart != NONE, apart);
    set_number(variables, "partition", apart != NONE, plan->partition);
    Label watched = stream_of_worker(subject, label("%d", plan->watched).text);
    set_text(variables, "watch", plan->watched == NONE ? "" : watched.text);
}

static void describe_launch(Variables *variables, const Subject *subject) {
    const LaunchMode *mode = launch_of(subject->point);
    const Plan *plan = &subject->plan;
    set_flag(variables, "gated", mode->gated);
    set_flag(variables, "graph", mode->graph);
    set_flag(variables, "fused", mode->fused);
    set_flag(variables, "forks", mode->gated || mode->graph);
    set_number(variables, "gate_limit", true, plan_gate_limit(plan));
    set_number(variables, "threads", plan->thread_count > 1, plan->thread_count);
    set_flag(variables, "counts_signals", subject->counts_signals);
}

// The helpers that more than one part of a program can need.
static void describe_helpers(Variables *variables, const Subject *subject) {
    const Steps *steps = &subject->steps;
    bool gated = subject->plan.gated;
    set_flag(variables, "atomics", subject->counts_signals || is_set(variables, "threads"));
    set_flag(variables, "busy",
             gated || has_step(steps, DO_CPU) || has_step(steps, DO_HOST_FUNCTION));
    set_flag(variables, "queries", gated || has_step(steps, DO_QUERY));
    set_flag(variables, "timer", gated || is_set(variables, "spin") || is_set(variables, "memory"));
    set_flag(variables, "arithmetic", is_set(variables, "compute") || is_set(variables, "data"));
    set_flag(variables, "attributes",
             is_set(variables, "per_sm") || is_set(variables, "memory") ||
                 is_set(variables, "opt_ins") || is_set(variables, "dependent") ||
                 (is_set(variables, "own") && is_set(variables, "own_shared")));
}

static void print_kernels(FILE *out, Variables *variables) {
    template_print(out, work_template, variables);
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        set_text(variables, "name", kernel_names[kernel]);
        set_text(variables, "amount", kernel == KERNEL_SPIN ? "ns" : "passes");
        set_flag(variables, "reads_table", kernel == KERNEL_MEMORY);
        if (is_set(variables, kernel_names[kernel]))
            template_print(out, kernel_template, variables);
    }
}

static void print_steps(FILE *out, Variables *variables, const Point *point) {
    static const char *const host_templates[] = {issue_template, set_up_template, round_template,
                                                 sample_template, main_template};
    Subject subject = subject_of(point);
    describe_workers(variables, &subject);
    describe_streams(variables, &subject);
    describe_launch(variables, &subject);
    describe_kernels(variables, &subject);
    describe_own_work(variables, &subject);
    describe_memory(variables, &subject);
    describe_events(variables, &subject);
    describe_loops(variables, &subject);
    describe_helpers(variables, &subject);
    template_print(out, opening_template, variables);
    print_kernels(out, variables);
    if (has_own_work(point))
        template_print(out, own_template, variables);
    for (int i = 0; i < COUNT_OF(host_templates); i++)
        template_print(out, host_templates[i], variables);
    plan_free(&subject.plan);
}

static void print_loop(FILE *out, Variables *variables, const Point *point) {
    static const char *const unused[] = {"own",     "dependent", "atomics",     "calibrates",
                                         "pool",    "threads",   "partition",   "workers",
                                         "streams", "busy",      "chunk_bytes", "repeat"};
    for (int i = 0; i < COUNT_OF(unused); i++)
        set_flag(variables, unused[i], false);
    Control control = (Control)point->control;
    bool copies = control == CONTROL_SYNC || control == CONTROL_BATCHED;
    set_number(variables, "items", true, point->items);
    set_number(variables, "passes", true, point->passes);
    set_number(variables, "every", !(idle_keys(point) & KEY_BIT(KEY_EVERY)), point->every);
    set_flag(variables, "copies", copies);
    set_flag(variables, "plain_gather", copies || control == CONTROL_UNROLLED);
    set_flag(variables, "mapped", control == CONTROL_MAPPED);
    set_flag(variables, "queries", control == CONTROL_MAPPED);
    set_flag(variables, "graph", control == CONTROL_WHILE || control == CONTROL_UNROLLED);
    set_flag(variables, "persistent", control == CONTROL_PERSISTENT);
    set_flag(variables, "attributes", control == CONTROL_PERSISTENT);
    template_print(out, opening_template, variables);
    template_print(out, loop_template, variables);
}

void program_print(FILE *out, const Point *point) {
    Variables variables = {0};
    describe_point(&variables, point);
    describe_start(&variables, point);
    if (point->kind == KIND_LOOP)
        print_loop(out, &variables, point);
    else
        print_steps(out, &variables, point);
    variables_free(&variables);
}
