// What the report says of the fixes.
#pragma once

#include "plan/limit.h"

// A fix that saves enough to be worth making. Savings are predicted, for a run with no tracer.
typedef struct {
    char fix[32];    // its name; empty in a folder of format 1, which has only `lost`
    char recipe[48]; // likewise; empty in the folder of a release that had none
    Limit limit;
    Detail detail;
    double lost, saves; // the same, under their older and their newer name
    double low, high;
    int device, process;
    int count;     // of the operations that the fix changes
    double proved; // the saving that was measured, or NAN
    double once;   // what it costs once, or NAN
    double after;  // the window with this fix and those before it
    int is_sure;   // 1 or 0; NONE in a folder of an earlier release
    char title[64];
    char evidence[672];
    char calls[256];   // the costliest few
    char kernels[512]; // likewise
    char advice[960];
    char condition[480], check[320]; // for a question
    // The costliest of the places that the fix changes.
    char range[256];
    char file[256];
    int line;       // or NONE
    int is_opening; // 1 if that is only the first line of the function
    char caller[256];
    char source[256]; // the line's text
    char other_lines[512];
    char library_file[256]; // the costliest line of a library's below that one
    int library_line;
    char ranks[48]; // in a job, those that need it: "rank 1" or "every rank"
} Finding;

enum { MOST_FINDINGS = 256 };

typedef enum { REMARK_TRIED, REMARK_HINT, REMARK_SLOWED, REMARK_KINDS } RemarkKind;
extern const char *const remark_names[];

// What is no finding, and still worth saying.
typedef struct {
    RemarkKind kind;
    double time; // of the account's rows that it is about
    char text[640];
} Remark;

enum { MOST_REMARKS = 8 };

typedef struct {
    Remark at[MOST_REMARKS];
    int count;
} Remarks;
