#include "recording/evidence/copies.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/units.h"
#include "recording/evidence/fingerprint.h"
#include "recording/evidence/watch.h"

// Looking takes this share of the time, and what it does not use is saved up to a limit. Reading
// whole buffers has an allowance of its own.
#define ALLOWED_SHARE 0.01
#define MOST_SAVED_UP (2 * MILLISECOND)
#define MOST_READ_WHOLE (256 * MIB)
enum { IN_A_ROW = 3, KEPT = 4096, MOST_PENDING = 4 };
// malloc() can give new addresses for about ten passes, though each result is freed.
enum { NEW_IN_A_ROW = 16 };

// The copies to and from one piece of device memory.
typedef struct {
    uint64_t key;
    uintptr_t host; // the latest one's buffer
    uint32_t count;
    uint32_t upload_number;          // the latest upload's, among all those of its size
    uint64_t skimmed, whole;         // the latest one's fingerprints, or 0
    bool was_download, was_uploaded; // the latest, and any
    int wholes_wanted;               // once skimming has found two alike, the next are read whole
    bool was_read_whole;
} History;

// A place's latest downloads that each went to a new array.
typedef struct {
    uint32_t count;
    uintptr_t end; // of the latest. One that starts just there is the next slice of the same array.
} Streak;

static struct {
    Witness witness;
    _Atomic int64_t paid_until; // nothing more is looked at before then
    _Atomic size_t read_whole;
    atomic_bool cannot_watch, cannot_read;
    pthread_mutex_t lock;
    History histories[KEPT];
    uint32_t place_counts[KEPT];
    Streak streaks[KEPT]; // by place
    bool has_long_streak;
    uintptr_t destinations[KEPT];   // of downloads
    _Atomic uint32_t uploads[KEPT]; // by size
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

// A copy whose host buffer is to be looked at again.
typedef struct {
    Copy copy; // of no size where there is none
    uint64_t skimmed;
    bool has_moved_on; // a kernel has followed an upload, or a wait a download
} Pending;

static _Thread_local struct {
    Pending uploads[MOST_PENDING], watched;
    Copy arriving; // a download whose bytes are wanted
    Watch watch;
    bool has_uploads;
    int64_t spent;  // the ns of looking since copies_time_taken()
    int64_t exempt; // the ns of the latest look that were spent on reading a whole buffer
} thread;

static pthread_key_t at_thread_end;

static void close_watch(void *watch) {
    watch_close(watch);
}

void copies_start(Witness witness) {
    all.witness = witness;
    all.cannot_watch = pthread_key_create(&at_thread_end, close_watch) != 0;
}

static void charge(int64_t since) {
    int64_t now = now_ns();
    thread.spent += now - since;
    int64_t earliest = now - (int64_t)(MOST_SAVED_UP / ALLOWED_SHARE);
    all.paid_until = MAX(all.paid_until, earliest) +
                     (int64_t)((double)(now - since - thread.exempt) / ALLOWED_SHARE);
    thread.exempt = 0;
}

int64_t copies_time_taken(void) {
    int64_t time = thread.spent;
    thread.spent = 0;
    return time;
}

// The 2nd to the 6th, the 8th to the 10th, the 16th to the 18th, and so on.
static bool is_due(uint32_t count) {
    return count >= 2 && count - (1U << (31 - __builtin_clz(count))) < IN_A_ROW;
}

static uint64_t key_of(Copy copy) {
    uint64_t parts[] = {copy.device, copy.size};
    return key_of_bytes(parts, sizeof parts);
}

static History history_of(Copy copy) {
    uint64_t key = key_of(copy);
    pthread_mutex_lock(&all.lock);
    History history = all.histories[key % KEPT];
    pthread_mutex_unlock(&all.lock);
    return history.key == key ? history : (History){.key = key};
}

static void keep(History history) {
    pthread_mutex_lock(&all.lock);
    all.histories[history.key % KEPT] = history;
    pthread_mutex_unlock(&all.lock);
}

static size_t place_of(Copy copy) {
    return (copy.place + copy.size * 31) % KEPT;
}

static bool is_place_due(Copy copy) {
    pthread_mutex_lock(&all.lock);
    uint32_t count = ++all.place_counts[place_of(copy)];
    pthread_mutex_unlock(&all.lock);
    return is_due(count);
}

// Gives the history with this copy's bytes as the latest.
static History with_bytes(History history, Copy copy) {
    history.skimmed = skimmed_fingerprint(copy.host, copy.size);
    history.whole = copy.size <= SKIMMED_BYTES ? history.skimmed : 0;
    if (history.wholes_wanted > 0) {
        history.wholes_wanted--;
        if (all.read_whole + copy.size <= MOST_READ_WHOLE) {
            all.read_whole += copy.size;
            int64_t start = now_ns();
            history.whole = fingerprint(copy.host, copy.size);
            thread.exempt += now_ns() - start;
        }
    }
    return history;
}

static void tell_seen(Copy copy, Seen seen) {
    all.witness.tell(copy.correlation, seen, 0);
}

// Gives what that shows, or 0. Memory that is used again is worth telling only to take back a
// streak.
static Seen note_destination(Copy download) {
    uintptr_t *known = &all.destinations[key_of_bytes(&download.host, sizeof download.host) % KEPT];
    Streak *streak = &all.streaks[place_of(download)];
    pthread_mutex_lock(&all.lock);
    bool is_new = *known != download.host && streak->end != download.host;
    *streak = (Streak){is_new ? streak->count + 1 : 0, download.host + download.size};
    *known = download.host;
    Seen seen = streak->count >= NEW_IN_A_ROW ? SEEN_NEW_MEMORY : 0;
    all.has_long_streak |= seen != 0;
    if (!is_new && all.has_long_streak)
        seen = SEEN_OLD_MEMORY;
    pthread_mutex_unlock(&all.lock);
    return seen;
}

// Bytes are called the same only where all of them were compared, in one buffer. A ring of buffers
// that all hold the same is only made-up input.
static void compare_upload(Copy copy, History before, History *now) {
    if (!before.skimmed || !now->skimmed)
        return;
    bool knows_whole = before.whole && now->whole;
    if (before.skimmed != now->skimmed || (knows_whole && before.whole != now->whole)) {
        tell_seen(copy, SEEN_NEW_BYTES);
    } else if (knows_whole && before.was_download) {
        tell_seen(copy, SEEN_JUST_DOWNLOADED);
    } else if (knows_whole) {
        if (copy.host == before.host)
            all.witness.tell(copy.correlation, SEEN_SAME_BYTES,
                             now->upload_number - before.upload_number);
    } else if (!now->was_read_whole) {
        now->wholes_wanted = 2;
        now->was_read_whole = true;
    }
}

static void remember_upload(Copy copy, uint64_t skimmed) {
    if (!skimmed && !atomic_exchange(&all.cannot_read, true))
        all.witness.miss("uploads were not compared, as this machine forbids process_vm_writev");
    for (Pending *slot = thread.uploads; skimmed && slot < thread.uploads + MOST_PENDING; slot++)
        if (slot->copy.size == 0) {
            *slot = (Pending){.copy = copy, .skimmed = skimmed};
            thread.has_uploads = true;
            return;
        }
}

static void watch_download(Copy copy) {
    if (thread.watch.count > 0 || all.cannot_watch)
        return;
    thread.watch = watch_open(copy.host, copy.size);
    thread.watched = (Pending){.copy = copy};
    if (thread.watch.count > 0) {
        pthread_setspecific(at_thread_end, &thread.watch);
    } else if (!atomic_exchange(&all.cannot_watch, true)) {
        char note[200];
        SET_TEXT(note, "whether the host reads its downloads was not seen, as %s",
                 thread.watch.why_not);
        all.witness.miss(note);
    }
}

void copies_after_copy(Copy copy) {
    History before = history_of(copy);
    History now = before;
    now.count++;
    now.host = copy.host;
    now.was_uploaded |= copy.is_upload;
    if (copy.is_upload)
        now.upload_number = ++all.uploads[key_of_bytes(&copy.size, sizeof copy.size) % KEPT];
    now.skimmed = now.whole = 0;
    bool is_its_turn = is_place_due(copy);
    Seen destination = copy.is_upload ? 0 : note_destination(copy);
    if (is_its_turn && destination)
        tell_seen(copy, destination);
    bool is_watched = is_its_turn && now_ns() >= all.paid_until;
    // What has been begun is finished, though it runs over.
    bool is_compared = now.wholes_wanted > 0 || (is_due(now.count) && now.was_uploaded &&
                                                 (before.skimmed || now_ns() >= all.paid_until));
    if ((is_watched || is_compared) && copy.size > 0) {
        int64_t start = now_ns();
        if (copy.is_upload) {
            now = with_bytes(now, copy);
            compare_upload(copy, before, &now);
            remember_upload(copy, now.skimmed);
        } else {
            if (now.was_uploaded)
                thread.arriving = copy;
            if (is_watched)
                watch_download(copy);
        }
        charge(start);
    }
    now.was_download = !copy.is_upload;
    keep(now);
}

static void end_watch(void) {
    int64_t start = now_ns();
    if (watch_close(&thread.watch))
        tell_seen(thread.watched.copy, SEEN_READ);
    else if (thread.watched.has_moved_on)
        tell_seen(thread.watched.copy, SEEN_UNREAD);
    charge(start);
}

void copies_before_work(bool is_kernel) {
    if (thread.watch.count > 0 && thread.watched.has_moved_on)
        end_watch();
    for (int i = 0; i < MOST_PENDING && is_kernel && thread.has_uploads; i++)
        thread.uploads[i].has_moved_on = true;
}

// The driver's own writes would count.
void copies_before_download(uintptr_t host, size_t size) {
    Copy watched = thread.watched.copy;
    if (thread.watch.count > 0 && host < watched.host + watched.size && watched.host < host + size)
        end_watch();
}

// A wait straight after an upload is the very one that a fix would drop.
void copies_before_wait(void) {
    if (!thread.has_uploads)
        return;
    thread.has_uploads = false;
    for (Pending *upload = thread.uploads; upload < thread.uploads + MOST_PENDING; upload++) {
        if (upload->copy.size > 0 && upload->has_moved_on) {
            int64_t start = now_ns();
            uint64_t now = skimmed_fingerprint(upload->copy.host, upload->copy.size);
            if (now) // a buffer that has been unmapped shows nothing
                tell_seen(upload->copy, now == upload->skimmed ? SEEN_LEFT_ALONE : SEEN_REWRITTEN);
            upload->copy.size = 0;
            charge(start);
        }
        thread.has_uploads |= upload->copy.size > 0;
    }
}

void copies_after_wait(void) {
    thread.watched.has_moved_on = true;
    Copy copy = thread.arriving;
    if (copy.size == 0)
        return;
    int64_t start = now_ns();
    History history = history_of(copy);
    if (history.was_download)
        keep(with_bytes(history, copy));
    thread.arriving.size = 0;
    charge(start);
}
