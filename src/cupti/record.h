// CUPTI's activity records, cut down to what a timeline needs. A traced process writes them to a
// file as they are, and the streamlab that started it reads them back.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RECORDS_FOLDER "STREAMLAB_RECORDS" // the variable that says where
#define RECORDS_SUFFIX ".records"

enum { LONGEST_NAME = 65536 };

typedef enum {
    RECORD_CALL,
    RECORD_KERNEL,
    RECORD_UPLOAD,
    RECORD_DOWNLOAD,
    RECORD_DEVICE_COPY,
    RECORD_MEMSET,
    RECORD_EVENT,
    RECORD_WAIT,
    RECORD_STREAM,  // `variety` is its StreamKind
    RECORD_DROPPED, // `amount` were lost
    RECORD_NAME,    // `amount` bytes follow: the next name
    RECORD_TROUBLE, // `name` says why the process could not be traced
    RECORD_END,     // the process left in good order
} RecordKind;

typedef struct {
    int64_t start, end;   // on the host's clock
    int64_t amount;       // a kernel's blocks, or a copy's bytes
    uint32_t correlation; // shared by a call and its work
    uint32_t owner;       // a call's thread, or the work's stream
    uint32_t name;
    uint32_t id; // an event's, or a graph node's
    uint32_t shared;
    uint16_t block, registers;
    uint16_t process; // set by the reader
    uint8_t kind;
    uint8_t device;
    uint8_t variety; // a copy's HostMemory
    uint8_t padding[3];
} Record;

static inline bool record_is_work(const Record *record) {
    return record->kind >= RECORD_KERNEL && record->kind <= RECORD_MEMSET;
}

// Work that had not ended when it was recorded has no times. CUPTI 12.6.2 to 13.0 can also leave
// them out of a kernel that had.
static inline bool record_is_timed_work(const Record *record) {
    return record_is_work(record) && record->start > 0 && record->end >= record->start;
}
