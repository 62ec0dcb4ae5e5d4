// A site is a place in a program's source. In a live trace each leads on to the site that called
// it, so that one stands for a whole stack.
#pragma once

#include "base/text.h"
#include "recording/recording.h"

// Whose code it is. The framework's includes Python's own, CUDA's and the system's.
typedef enum { OF_THE_FRAMEWORK, OF_A_LIBRARY, OF_THE_USER } Authorship;

typedef struct {
    const char *file; // empty where there is no debug information
    const char *function;
    const char *text; // of the line, or empty
    int line;         // 0 if it is not known
    bool is_opening;  // the line is the function's first, since the profile gives no other
    Authorship authorship;
    int caller;        // its number, from 1; or 0
    const char *range; // the one that the source opens around the line; or NULL
} Site;

// Gives its number, from 1. The recording keeps its own copy of the words, with a short path.
uint32_t recording_add_site(Recording *recording, Site site);
// Gives this text to the sites at that line.
void recording_quote(Recording *recording, const char *file, int line, const char *text);
// For a record of the kind RECORD_SITE. The words are the recording's.
Site site_of_record(const Record *record, const Names *names);
// Such as "train.py:41". A long name is cut, and says so.
Label file_and_line(const Site *site);

// The one frame that is kept of a native stack in PyTorch's backward pass.
static inline bool is_backward_operator(const Site *site) {
    return !*site->file && !site->caller && site->authorship == OF_THE_FRAMEWORK;
}

// "Net.forward" is forward, as Python before 3.11 and PyTorch's profiler have it.
const char *without_class(const char *function);
// Whether its function only passes a call on, and so tells a reader nothing.
bool site_only_passes_on(const Site *site);
Authorship authorship_of_python(const char *file);
