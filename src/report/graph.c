#include "report/graph.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_SLUG = 32, LONGEST_TEXT = 110 };

EMBED(style_script, "plots/style.gp");

// Between single quotes gnuplot expands nothing: no backtick, macro or escape.
void plot_text(FILE *out, const char *variable, const char *text) {
    fprintf(out, "%s = '", variable);
    int letters = 0;
    for (; *text; text++) {
        bool continues_a_letter = ((unsigned char)*text & 0xC0) == 0x80;
        if (!continues_a_letter && letters++ == LONGEST_TEXT)
            break;
        if (*text == '\'')
            fputc('\'', out);
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, out);
    }
    fputs(*text ? "...'\n" : "'\n", out);
}

void plot_element(FILE *out, const char *array, int index, const char *text) {
    plot_text(out, label("%s[%d]", array, index + 1).text, text);
}

void plot_caption(FILE *out, const Study *study, const Row *row, KeySet fixed) {
    char caption[2 * sizeof(Description)];
    Description settings = point_describe(&row->point, fixed);
    SET_TEXT(caption, "%s%s%s", study->name, *settings.text ? ": " : "", settings.text);
    plot_text(out, "caption", caption);
}

void plot_share_shown(FILE *out, int shown, int all, const char *things) {
    if (shown < all)
        fprintf(out, "set key title '%d of %d %s'\n", shown, all, things);
}

static Label file_stem(const Study *study, const char *name) {
    if (study->alone)
        return label("%s", name);
    char slug[LONGEST_SLUG] = "";
    for (size_t i = 0; i < sizeof slug - 1 && study->name[i]; i++)
        slug[i] = isalnum((unsigned char)study->name[i]) ? study->name[i] : '-';
    return label("%d-%.24s-%s", study->index + 1, slug, name);
}

Path graph_path(const Study *study, const char *name, const char *extension) {
    Path path = path_in(study->results->folder, "graphs/");
    APPEND(path.text, "%s.%s", file_stem(study, name).text, extension);
    return path;
}

static bool write_script(const Graph *graph, const Study *study, Error *error) {
    const Meta *meta = &study->results->meta;
    Output output;
    if (!output_open(&output, graph_path(study, graph->name, "gp"), error))
        return false;
    FILE *out = output.file;
    fputs("set encoding utf8\n", out);
    plot_text(out, "stem", file_stem(study, graph->name).text);
    plot_text(out, "source", source_names[meta->source]);
    plot_text(out, "device", meta->device.name);
    plot_text(out, "predicted_for", meta->predicted_for);
    bool written = graph->write_data(out, study, error);
    fprintf(out, "\n%s\n%s\n@draw_png\n", style_script, graph->script);
    Error later;
    return output_close(&output, written ? error : &later) && written;
}

// With no shell between, and in the script's folder, so that no path has to be quoted.
static int spawn_gnuplot(const char *folder, char *script, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    int problem = posix_spawn_file_actions_init(&actions);
    if (problem)
        return problem;
    problem = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!problem)
        problem =
            posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!problem)
        problem = posix_spawnp(pid, "gnuplot", &actions, NULL,
                               (char *[]){"gnuplot", "-d", script, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

Drawing graph_draw(const Graph *graph, const Study *study, Error *error) {
    Path folder = path_in(study->results->folder, "graphs");
    if (!make_folders(folder.text, error) || !write_script(graph, study, error))
        return NOT_DRAWN;
    Path script = graph_path(study, graph->name, "gp");
    pid_t pid = 0;
    int status = 0;
    int problem = spawn_gnuplot(folder.text, strrchr(script.text, '/') + 1, &pid);
    if (problem) {
        error_set(error, "cannot run gnuplot: %s", strerror(problem));
        return problem == ENOENT ? NO_GNUPLOT : NOT_DRAWN;
    }
    if (waitpid(pid, &status, 0) == pid && WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return DRAWN;
    error_set(error, "gnuplot failed on %.900s", script.text);
    return NOT_DRAWN;
}

bool graph_applies(const Graph *graph, const Study *study) {
    return study->good.count > 0 && (!graph->applies || graph->applies(study));
}

TimeUnit time_unit_for(double us) {
    return us >= 2e6   ? (TimeUnit){"s", 1e6}
           : us >= 2e3 ? (TimeUnit){"ms", 1e3}
                       : (TimeUnit){"\u00b5s", 1};
}
