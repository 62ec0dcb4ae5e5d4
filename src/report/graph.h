// A graph is a script from plots/, and a function that writes the data it expects.
#pragma once

#include "base/embed.h"
#include "results/study.h"

typedef struct {
    const char *name;
    const char *script;
    bool (*applies)(const Study *study); // NULL for always
    bool (*write_data)(FILE *out, const Study *study, Error *error);
} Graph;

extern const Graph time_graph, speedup_graph, split_graph, timeline_graph, modes_graph;

bool graph_applies(const Graph *graph, const Study *study);

// Where one of a study's files goes: graphs/time.png, or graphs/2-name-time.png among several.
Path graph_path(const Study *study, const char *name, const char *extension);

typedef enum { DRAWN, NO_GNUPLOT, NOT_DRAWN } Drawing;

// Writes a script that holds its own data, and runs gnuplot on it for an SVG and a PNG.
Drawing graph_draw(const Graph *graph, const Study *study, Error *error);

// For write_data: a string variable, an element of an array, and the line under the title.
void plot_text(FILE *out, const char *variable, const char *text);
void plot_element(FILE *out, const char *array, int index, const char *text);
void plot_caption(FILE *out, const Study *study, const Row *row, KeySet fixed);
// Heads the key with "6 of 16 lines", when some are left out.
void plot_share_shown(FILE *out, int shown, int all, const char *things);

// The unit for an axis that spans this many microseconds.
typedef struct {
    const char *name;
    double us;
} TimeUnit;
TimeUnit time_unit_for(double us);
