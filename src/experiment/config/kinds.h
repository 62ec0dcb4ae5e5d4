// The kinds of experiment, a row for each: the keys that it takes, and how it is run. How it is
// reported is in src/report/kinds, and its own figures are in src/experiment/figures.
#pragma once

#include "experiment/config/keys.h"

typedef struct {
    const char *name;
    KeySet keys;          // with the harness's kernel, or with the user's work
    const char *defaults; // those of its own, as "key=value; key=value"
    KeySet shown;         // the keys that its table has even when they are not swept
    bool planned;         // a plan expresses it, so it has timelines
    bool judged;          // its timelines get a verdict
    bool tries_cures;     // and each verdict is run again with its fixes
    bool times_events;    // it also reports what timing events around the work say
    bool chunked;         // its workers are chunks of one buffer, which share its streams
    bool needs_own_work;  // any other that takes `file` also has a kernel of its own
    bool fresh_process;   // each round needs a new one
} Kind;

extern const Kind kinds[];

// A kernel or a host function, which takes the place of the harness's kernel.
static inline bool has_own_work(const Point *point) {
    const Kind *kind = &kinds[point->kind];
    return kind->needs_own_work || (*point->own.file && (kind->keys & KEY_BIT(KEY_FILE)));
}

// The user's work is from KERNEL_OWN up to, but not including, this.
static inline KernelId own_work_end(const Point *point) {
    return (KernelId)(KERNEL_OWN + has_own_work(point) + (point->kind == KIND_SIDE_BY_SIDE));
}

static inline bool is_own_pipeline(const Point *point) {
    return kinds[point->kind].chunked && has_own_work(point);
}

// A worker is given the steps: it is one stream's work, or one chunk of a pipeline.
static inline int point_worker_count(const Point *point) {
    return (int)(kinds[point->kind].chunked ? point->chunks : point->streams);
}

// Some of a kind's keys describe only the user's work, and some only the harness's kernel.
KeySet keys_taken(KindId id, bool has_file);

// The keys that a user cannot change for this point, or that would make no difference to it.
KeySet idle_keys(const Point *point);

static inline bool point_has_partition(const Point *point) {
    return point->sms && !(idle_keys(point) & KEY_BIT(KEY_SMS));
}
