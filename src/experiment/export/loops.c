// The loops that take an export's workers through their steps, in the order of the plan.
#include "experiment/export/launches.h"

const char *pass_loop(const Subject *subject) {
    return subject->point->repeat > 1 ? "for (int pass = 0; pass < REPEAT; pass++)" : "";
}

Label worker_test(const Subject *subject, const Step *step) {
    return step->target >= 0 && subject->workers > 1 ? label("if (w == %d)", step->target)
                                                     : (Label){""};
}

static const char *worker_loop(const Subject *subject) {
    if (subject->plan.thread_count > 1)
        return "for (int w = thread; w < WORKERS; w += THREADS)";
    return subject->workers > 1 ? "for (int w = 0; w < WORKERS; w++)" : "";
}

// Within that loop.
static const char *worker_name(const Subject *subject) {
    return subject->workers > 1 ? "w" : "0";
}

// Where workers share a stream, its last one records its event.
static void put_join_record(Code *code, const Subject *subject) {
    const char *w = worker_name(subject);
    Label stream = stream_of_worker(subject, w);
    if (subject->plan.join_stream == subject->workers) {
        put(code, "CHECK(cudaEventRecord(done[%s], %s));", w, stream.text);
    } else if (subject->plan.join_stream > 0) {
        put(code, "if (w >= WORKERS - STREAMS) // the last worker in its stream");
        put(code, "    CHECK(cudaEventRecord(done[w %% STREAMS], %s));", stream.text);
    }
}

static void put_by_worker(Code *code, const Subject *subject) {
    const Step *last = &subject->steps.at[subject->steps.count - 1];
    open_block(code, worker_loop(subject));
    open_block(code, pass_loop(subject));
    FOR_EACH_STEP(step, subject) {
        Label test = worker_test(subject, step);
        if (step == subject->steps.at || step[-1].target != step->target)
            open_block(code, test.text);
        put_step(code, subject, step, worker_name(subject));
        if (step == last || step[1].target != step->target)
            close_block(code, test.text);
    }
    close_block(code, pass_loop(subject));
    if (subject->joins_early)
        put_join_record(code, subject);
    close_block(code, worker_loop(subject));
}

static void put_by_step(Code *code, const Subject *subject) {
    int threads = subject->plan.thread_count;
    open_block(code, pass_loop(subject));
    FOR_EACH_STEP(step, subject) {
        Label head = step->target < 0 ? label("%s", worker_loop(subject))
                     : threads > 1    ? label("if (thread == %d)", step->target % threads)
                                      : (Label){""};
        open_block(code, head.text);
        put_step(code, subject, step,
                 step->target < 0 ? worker_name(subject) : label("%d", step->target).text);
        close_block(code, head.text);
    }
    close_block(code, pass_loop(subject));
}

// The workers take turns as in config/turns.c.
static void put_in_turns(Code *code, const Subject *subject) {
    bool repeats = subject->point->repeat > 1;
    bool depth = subject->point->order == ORDER_DEPTH;
    const char *until_done = "for (bool more = true; more;)";
    put(code, "// In its turn, a worker %s.",
        depth ? "goes on until it must pause" : "takes one step, unless it must pause");
    put(code, "constexpr int STEPS = %d, END = %sSTEPS;", subject->steps.count,
        repeats ? "REPEAT * " : "");
    put(code, "int next[WORKERS] = {};");
    open_block(code, until_done);
    put(code, "more = false;");
    open_block(code, worker_loop(subject));
    put(code, "%s (next[w] < END && issue_step(w, %s))", depth ? "while" : "if",
        repeats ? "next[w] / STEPS, next[w] % STEPS" : "next[w]");
    put(code, "    next[w]++;");
    put(code, "more |= next[w] < END;");
    close_block(code, worker_loop(subject));
    close_block(code, until_done);
}

static void put_cases(Code *code, const Subject *subject) {
    FOR_EACH_STEP(step, subject) {
        Label test = worker_test(subject, step);
        put(code, "case %d:", step_index(subject, step));
        code->depth++;
        open_block(code, test.text);
        put_step(code, subject, step, "w");
        close_block(code, test.text);
        put(code, "break;");
        code->depth--;
    }
}

void describe_loops(Variables *variables, const Subject *subject) {
    static void (*const nestings[])(Code *, const Subject *) = {
        [BY_WORKER] = put_by_worker, [BY_STEP] = put_by_step, [IN_TURNS] = put_in_turns};
    Code *code = set_code(variables, "workers_code");
    nestings[subject->nesting](code, subject);
    if (!subject->joins_early && subject->plan.join_stream > 0) {
        open_block(code, worker_loop(subject));
        put_join_record(code, subject);
        close_block(code, worker_loop(subject));
    }
    set_flag(variables, "in_turns", subject->nesting == IN_TURNS);
    if (subject->nesting == IN_TURNS)
        put_cases(set_code(variables, "cases"), subject);
}
