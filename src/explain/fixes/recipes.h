// A recipe is a small program before and after one fix, with the sentence that the report gives for
// it. Each is a file in recipes/, and the GPU tests run them all.
#pragma once

typedef struct {
    const char *name;
    const char *form;       // the name of the one that it makes
    const char *frameworks; // their names, or "any"
    // For a library's own way: words, of which one is part of a file or starts a function on the
    // call's stack, or is the call's name. Otherwise NULL.
    const char *within;
    const char *advice;
    const char *condition, *check; // in place of the form's; or NULL
    const char *change;            // the program, as a diff
} Recipe;

// One with no name ends them.
extern const Recipe recipes[];

// NULL if there is none, as for a finding of another release.
const Recipe *recipe_named(const char *name);
