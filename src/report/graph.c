#include "report/graph.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memo.h"

enum { LONGEST_SLUG = 32 };
#define LARGEST_FILE ((size_t)(64 * MIB))

EMBED(style_script, "plots/style.gp");
EMBED(curves_script, "plots/curves.gp");

static Label file_stem(const Sweep *sweep, const char *name) {
    if (sweep->alone)
        return label("%s", name);
    char slug[LONGEST_SLUG] = "";
    for (size_t i = 0; i < sizeof slug - 1 && sweep->name[i]; i++)
        slug[i] = isalnum((unsigned char)sweep->name[i]) ? sweep->name[i] : '-';
    return label("%d-%.24s-%s", sweep->index + 1, slug, name);
}

static Path graphs_folder(const Sweep *sweep) {
    return path_in(sweep->results->folder, "graphs");
}

Path graph_path(const Sweep *sweep, const char *name, const char *extension) {
    Path path = graphs_folder(sweep);
    APPEND(path.text, "/%s.%s", file_stem(sweep, name).text, extension);
    return path;
}

bool make_graphs_folder(const Sweep *sweep, Error *error) {
    Path folder = graphs_folder(sweep);
    return make_folders(folder.text, error) &&
           (is_really(folder.text, S_IFDIR) ||
            FAIL(error,
                 "%.800s is a link or a file, and streamlab writes only inside the results "
                 "folder; remove it to draw",
                 folder.text));
}

char *graph_script(const Graph *graph, const Sweep *sweep, Error *error) {
    const Meta *meta = &sweep->results->meta;
    Memo script;
    FILE *out = memo_open(&script);
    fputs("set encoding utf8\n", out);
    plot_text(out, "stem", file_stem(sweep, graph->name).text);
    plot_text(out, "source", source_names[meta->source]);
    plot_text(out, "device", meta->device.name);
    plot_text(out, "predicted_for", meta->predicted_for);
    if (graph->curves)
        write_curves(out, sweep, graph->curves);
    bool written = graph->curves || graph->write_data(out, sweep, error);
    fprintf(out, "\n%s\n%s\n@draw_png\n", style_script,
            graph->curves ? curves_script : graph->script);
    char *text = memo_close(&script);
    if (written)
        return text;
    free(text);
    return NULL;
}

static char *stored_file(const Graph *graph, const Sweep *sweep, const char *extension) {
    Error absent;
    Path path = graph_path(sweep, graph->name, extension);
    bool is_inside = is_really(graphs_folder(sweep).text, S_IFDIR) && is_really(path.text, S_IFREG);
    return is_inside ? file_read(path.text, LARGEST_FILE, NULL, &absent) : NULL;
}

static bool is_stored(const char *script, const Graph *graph, const Sweep *sweep) {
    char *stored = stored_file(graph, sweep, "gp");
    bool same = script && stored && strcmp(script, stored) == 0;
    free(stored);
    return same;
}

static bool remove_picture(Path path, Error *error) {
    return unlink(path.text) == 0 || errno == ENOENT ||
           FAIL(error, "cannot replace %.800s: %s", path.text, strerror(errno));
}

// Pictures of other data go first, so that none outlives its script if gnuplot cannot run.
static bool replace_script(const char *script, const Graph *graph, const Sweep *sweep,
                           Error *error) {
    Output output;
    if (!remove_picture(graph_path(sweep, graph->name, "svg"), error) ||
        !remove_picture(graph_path(sweep, graph->name, "png"), error) ||
        !output_open(&output, graph_path(sweep, graph->name, "gp"), error))
        return false;
    fputs(script, output.file);
    return output_close(&output, error);
}

Drawing graph_draw(const Graph *graph, const Sweep *sweep, Error *error) {
    char *script = graph_script(graph, sweep, error);
    bool ready = script && make_graphs_folder(sweep, error) &&
                 (is_stored(script, graph, sweep) || replace_script(script, graph, sweep, error));
    free(script);
    return ready ? gnuplot_run(graphs_folder(sweep).text, file_stem(sweep, graph->name).text, error)
                 : NOT_DRAWN;
}

char *graph_current_svg(const Graph *graph, const Sweep *sweep) {
    Error unreadable;
    char *svg = graph_applies(graph, sweep) ? stored_file(graph, sweep, "svg") : NULL;
    char *script = svg ? graph_script(graph, sweep, &unreadable) : NULL;
    bool current = script && is_stored(script, graph, sweep);
    free(script);
    if (current)
        return svg;
    free(svg);
    return NULL;
}

bool graph_applies(const Graph *graph, const Sweep *sweep) {
    return (sweep->good.count > 0 || sweep->results->explanation) &&
           (!graph->applies || graph->applies(sweep));
}

TimeUnit time_unit_for(double us) {
    return us >= 2e6   ? (TimeUnit){"s", 1e6}
           : us >= 2e3 ? (TimeUnit){"ms", 1e3}
                       : (TimeUnit){"\u00b5s", 1};
}
