// A graph is a script from plots/, and a function that writes the data it expects.
#pragma once

#include "base/embed.h"
#include "explain/picture/picture.h"
#include "plan/timeline.h"
#include "report/gnuplot.h"
#include "report/lines.h"

typedef struct {
    const char *name;
    const char *script;
    bool (*applies)(const Sweep *sweep); // NULL for always
    bool (*write_data)(FILE *out, const Sweep *sweep, Error *error);
    const Curves *curves; // or NULL; a graph that has these needs no script or write_data
} Graph;

extern const Graph panels_graph, time_graph, speedup_graph, split_graph, timeline_graph,
    modes_graph;

bool graph_applies(const Graph *graph, const Sweep *sweep);

// Where one of a sweep's files goes: graphs/time.png, or graphs/2-name-time.png among several.
Path graph_path(const Sweep *sweep, const char *name, const char *extension);

// A drawing takes about half a second, and adds about 100 kB to the page.
enum { MOST_EXPERIMENTS_DRAWN = 25 };

// Makes graphs/. It must not be a link, which could lead out of the results folder.
bool make_graphs_folder(const Sweep *sweep, Error *error);
// A script that holds its own data, or NULL on failure. Free it.
char *graph_script(const Graph *graph, const Sweep *sweep, Error *error);
// Saves that script, and runs gnuplot on it for an SVG and a PNG.
Drawing graph_draw(const Graph *graph, const Sweep *sweep, Error *error);
// The SVG, if there is one that was drawn from the results as they are now; or NULL. Free it.
char *graph_current_svg(const Graph *graph, const Sweep *sweep);

// The unit for an axis that spans this many microseconds.
typedef struct {
    const char *name;
    double us;
} TimeUnit;
TimeUnit time_unit_for(double us);

// perfetto.c. `marks` may be NULL.
bool perfetto_write(const Timeline *timeline, const Picture *marks, const char *device_name,
                    Path path, Error *error);
// The same for a point's stored timeline, as graphs/NAME.json.
bool perfetto_write_point(const Sweep *sweep, int point, const char *name, Error *error);
