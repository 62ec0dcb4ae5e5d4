// poll: a loop that sleeps between its questions to the device becomes one wait, which ends with
// the work.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

static bool asks_again(const Edit *edit, int op, int next) {
    const Op *ops = edit->plan.ops;
    return next != NONE && ops[next].task != NONE &&
           edit->plan.tasks[ops[next].task].action == DO_QUERY && ops[next].task == ops[op].task &&
           ops[next].stream == ops[op].stream && ops[next].slot == ops[op].slot;
}

static void wait_instead_of_polling(Edit *edit) {
    Op *ops = edit->plan.ops;
    bool *is_repeated = NEW(bool, edit->plan.op_count);
    double sleeping = 0;
    for (int i = 0; i < edit->plan.op_count; i++) {
        int next = edit->next[i];
        if (ops[i].action != DO_QUERY || !asks_again(edit, i, next))
            continue;
        double gap = ops[next].recorded.gap;
        bool sleeps = 2 * host_time(edit, next, HOST_ASLEEP) > gap;
        bool is_a_loop = is_repeated[i] || asks_again(edit, i, edit->next[next]);
        if (!(sleeps || is_a_loop) || !is_selected(edit, i))
            continue;
        is_repeated[next] = true;
        sleeping += gap;
        blame(edit, i);
        drop_call(&ops[i]);
        add_own_work(&ops[next], (float)-gap);
        if (!asks_again(edit, next, edit->next[next])) {
            ops[next].action = ops[next].slot == NONE ? DO_SYNC : DO_EVENT_SYNC;
            forget_call(&ops[next]);
        }
    }
    free(is_repeated);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "the host asks %d times whether the work has ended, and lets %s pass on average "
             "before it asks again",
             edit->count, about_time(sleeping / fmax(1, edit->count)).text);
}

const Fix poll_fix = {.name = "poll",
                      .forms = {
                          {.name = "poll",
                           .change = wait_instead_of_polling,
                           .is_at_the_call = true,
                           .limit = LIMIT_HOST_WORK,
                           .trust = TRUST_ASKED,
                           .title = "Wait instead of polling",
                           .condition = "the loop does nothing else between its questions",
                           .check = "Look at its body."},
                      }};
