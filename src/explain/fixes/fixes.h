// Each fix has a file here, and each of its forms is an edit of a recorded plan. It blames what it
// changed, and gives the evidence. It leaves `count` at 0 where it does not apply, and the plan is
// then thrown away.
#pragma once

#include "explain/fixes/edit.h"

enum { SEVERAL = -2 };

// Start from NONE, and this gives the only stream or thread that was seen, or SEVERAL.
static inline int one_or_several(int so_far, int seen) {
    return so_far == NONE || so_far == seen ? seen : SEVERAL;
}

enum { LARGEST_VALUE = 256 }; // a download of no more bytes is one that the host likely looks at

void pin_copies(Edit *edit);
void pin_copies_and_wait(Edit *edit);
void drop_waits(Edit *edit);
void upload_before_waiting(Edit *edit);
void read_back_less_often(Edit *edit);
void work_before_waiting(Edit *edit);
void move_host_functions(Edit *edit);
void load_in_workers(Edit *edit);
bool follows_loading(const Edit *edit, int op); // by a DataLoader
void capture_runs(Edit *edit);
void keep_graphs(Edit *edit);
void spread_by_buffers(Edit *edit);
void spread_like_kernels(Edit *edit);
void spread_slices(Edit *edit);
void spread_copies(Edit *edit);
void spread_threads(Edit *edit);
void leave_default_stream(Edit *edit);
void set_up_once(Edit *edit);
void issue_breadth_first(Edit *edit);
void fill_queues_in_turn(Edit *edit);
void issue_small_copies_first(Edit *edit);
void wait_a_buffer_earlier(Edit *edit);
void add_queues(Edit *edit);
void load_beforehand(Edit *edit);
void let_launches_return(Edit *edit);
void merge_copies(Edit *edit);
void merge_kernels(Edit *edit);
void raise_small_kernels(Edit *edit);
void move_pages_first(Edit *edit);
void run_side_by_side(Edit *edit);
void upload_once(Edit *edit);
void keep_on_device(Edit *edit);
void wait_without_lock(Edit *edit);
void wait_instead_of_polling(Edit *edit);
void fetch_by_kernel(Edit *edit);
void freeze_old_objects(Edit *edit);
void bucket_collectives(Edit *edit);
void overlap_collectives(Edit *edit);

// Whether the user can change the call: it is in their code, or its library has an option for the
// fix.
bool is_within_reach(void (*fix)(Edit *edit), const Trace *trace, int op);
