// freeze: Python's full collections stop walking the objects that were made at start-up.
#include "explain/fixes/fix.h"

static void freeze_old_objects(Edit *edit) {
    double all = 0;
    for (int i = 0; i < edit->plan.op_count; i++)
        if (host_time(edit, i, HOST_COLLECTING) >= FULL_COLLECTION_US) {
            all += take_host_time(edit, i, HOST_COLLECTING);
            blame(edit, i);
        }
    if (edit->count == 1) // it may not come again
        edit->count = 0;
    SET_TEXT(edit->evidence, "the garbage collector stops the program %d times, for %s in all",
             edit->count, about_time(all).text);
}

const Fix freeze_fix = {
    .name = "freeze",
    .forms = {
        {.name = "freeze",
         .change = freeze_old_objects,
         .limit = LIMIT_HOST_WORK,
         .trust = TRUST_ASKED,
         .title = "Keep Python's collector away from the start-up objects",
         .condition = "most of the program's objects are made before the loop",
         .check = "Compare len(gc.get_objects()) before the loop and after it."},
    }};
