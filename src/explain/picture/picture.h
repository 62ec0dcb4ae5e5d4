// What the page and the Perfetto file draw of a recording, beyond its timeline.
#pragma once

#include "plan/action.h"

typedef enum { AS_RECORDED, AS_PREDICTED, VERSION_COUNT } Version;
typedef enum {
    BAR_CALL,
    BAR_WAIT,
    BAR_HOST_WORK,
    BAR_KERNEL,
    BAR_UPLOAD,
    BAR_DOWNLOAD,
    BAR_OTHER_WORK,
    BAR_KINDS
} BarKind;
extern const char *const version_names[];
extern const char *const bar_kind_names[];

static inline BarKind bar_for_work(Action action) {
    return action == DO_KERNEL ? BAR_KERNEL
           : action == DO_H2D  ? BAR_UPLOAD
           : action == DO_D2H  ? BAR_DOWNLOAD
                               : BAR_OTHER_WORK;
}

typedef struct {
    Version version;
    BarKind kind;
    int lane;          // a thread, or a stream's number; NONE for the legacy default stream
    double start, end; // from the start of the pass
    int count;         // of the operations that were too small to draw apart
    int finding;       // the number of the one that changes it, from 1; or else less
    char name[128];
    char lane_name[48]; // empty in a folder of an earlier release
    int is_on_path;     // 1 or 0; likewise NONE
} Bar;

enum { MOST_BARS = 4096 };
enum { CRITICAL_PATH = 0 }; // a mark's finding, where it shows that

// One pass as it ran and with the first finding's fix, or the marks above a timeline: the program's
// ranges, the calls that findings change, and the critical path.
typedef struct {
    Bar bars[MOST_BARS];
    int count;
} Picture;
