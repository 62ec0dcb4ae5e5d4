// keep: data that the device already has is not uploaded again.
#include "explain/fixes/fix.h"

static void drop_uploads(Edit *edit, Seen seen, const char *what) {
    double bytes = 0;
    for (int i = 0; i < edit->plan.op_count; i++) {
        Op *op = &edit->plan.ops[i];
        if (op->action != DO_H2D || op_is_in_graph(op) || !was_always(op, seen, SEEN_NEW_BYTES) ||
            !is_selected(edit, i))
            continue;
        int wait = op_blocks(&edit->plan, op) ? wait_after(edit, i) : NONE;
        bytes += (double)work_of(&edit->plan, op)->bytes;
        blame(edit, i);
        drop_call(op);
        if (wait != NONE)
            drop_wait(&edit->plan.ops[wait]);
    }
    require_repeats(edit);
    SET_TEXT(edit->evidence, "of %d uploads of %s on average, each that was compared held %s",
             edit->count, about_size((int64_t)(bytes / fmax(1, edit->count))).text, what);
}

static void upload_once(Edit *edit) {
    drop_uploads(edit, SEEN_SAME_BYTES, "the same bytes as the one before it");
}

static void keep_on_device(Edit *edit) {
    drop_uploads(edit, SEEN_JUST_DOWNLOADED, "what had just been downloaded from the same place");
}

const Fix keep_fix = {
    .name = "keep",
    .forms = {
        {.name = "upload-once",
         .change = upload_once,
         .is_at_the_call = true,
         .limit = LIMIT_COPY_ENGINE,
         .trust = TRUST_ASKED,
         .title = "Upload it once",
         .condition = "the data never changes, and no kernel overwrites it on the device",
         .check = "Look for a write to the host's buffer in the loop, and for a kernel that writes "
                  "the device's."},
        {.name = "no-round-trip",
         .change = keep_on_device,
         .is_at_the_call = true,
         .limit = LIMIT_COPY_ENGINE,
         .trust = TRUST_ASKED,
         .title = "Do not upload what was just downloaded",
         .condition = "the host never changes it in between",
         .check = "Look for a write to the host's buffer between the download and the upload."},
    }};
