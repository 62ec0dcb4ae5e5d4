// Talking to gnuplot. Its language can run commands, and the text of a graph may be a stranger's,
// so all text reaches a script as the value of a variable, through plot_text().
#pragma once

#include <stdio.h>

#include "base/file.h"

typedef enum { DRAWN, NO_GNUPLOT, NOT_DRAWN } Drawing;

void plot_text(FILE *out, const char *variable, const char *text);
// The same for an array's element, counted from 0.
void plot_element(FILE *out, const char *array, int index, const char *text);
// Adds a named tick to the axis "x", "y" or "y2".
void plot_tick(FILE *out, const char *axis, const char *text, double position);
// Heads the key with "6 of 16 lines", when some are left out.
void plot_share_shown(FILE *out, int shown, int all, const char *things);

// Runs STEM.gp in `folder`, which gains STEM.svg and STEM.png.
Drawing gnuplot_run(const char *folder, const char *stem, Error *error);
