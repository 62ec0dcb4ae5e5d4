// The model against the GPU, on random configs, and how quickly it answers.
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "bench/bench.h"
#include "bench/shapes.h"
#include "experiment/measure/measurer.h"
#include "experiment/predict/predictor.h"
#include "results/store.h"

enum { CONFIGS = 200, MOST_OF_A_VERDICT = 60, DRAWN = 240, DEFAULT_SEED = 5 };

typedef struct {
    Executor *gpu;
    Point points[DRAWN];
    Row rows[DRAWN];
    Path folder;
} Survey;

static bool keep(void *context, int index, const Outcome *outcome, Error *error) {
    Survey *survey = context;
    const Point *point = &survey->points[index];
    Row *row = &survey->rows[strtol(point->experiment, NULL, 10)];
    *row = row_from((int)(row - survey->rows) + 1, point, outcome, survey->gpu);
    return store_row(survey->folder.text, row, outcome, error);
}

// Each config is named after its place in the draw. Those of one process are sampled in turns.
static void measure_shapes(Survey *survey, unsigned seed) {
    Error error;
    for (int connections = 1; connections <= MOST_CONNECTIONS; connections *= 2) {
        Batch batch = {
            .points = survey->points, .wall_only = true, .deliver = keep, .context = survey};
        unsigned state = seed;
        for (int i = 0; i < DRAWN; i++) {
            Point point = random_shape(&state);
            SET_TEXT(point.experiment, "%d", i);
            point.min_rounds = 3;
            point.max_time = 40 * MILLISECOND;
            if (point.startup.connections == connections)
                survey->points[batch.count++] = point;
        }
        require(survey->gpu->run(survey->gpu, &batch, &error), &error);
    }
}

typedef struct {
    double errors[CONFIGS];
    int count, close, close_again, in_range, agreed;
} Score;

// A refusal is a miss on both counts.
static void score_row(Score *score, const Row *row, double again, const Profile *profile) {
    Timeline timeline = {0};
    Error refusal;
    bool predicted = simulate(&row->point, profile, &timeline, &refusal);
    double error =
        predicted ? fabs(timeline_wall(&timeline) / row->figures.wall.median - 1) : INFINITY;
    score->errors[score->count++] = 100 * error;
    score->close += error <= 0.1;
    double wall = row->figures.wall.median;
    score->close_again += fabs(again / wall - 1) <= 0.1;
    Estimate range =
        predicted_range(&row->point, profile, predicted ? timeline_wall(&timeline) : NAN);
    score->in_range += predicted && range.low <= wall && wall <= range.high;
    score->agreed +=
        predicted && judge(&timeline, &profile->device, control_stream(row->point.watch)).limit ==
                         row->verdict.limit;
    timeline_free(&timeline);
}

// In the order drawn, passing over a config whose measured verdict already has its 30%.
static void report_scores(const Survey *survey, const Survey *second, const Profile *profile) {
    Score all = {0};
    Score *by_verdict = NEW(Score, LIMIT_COUNT);
    for (const Row *row = survey->rows; row < survey->rows + DRAWN && all.count < CONFIGS; row++)
        if (row_has_figures(row) && by_verdict[row->verdict.limit].count < MOST_OF_A_VERDICT) {
            double again = second->rows[row - survey->rows].figures.wall.median;
            score_row(&all, row, again, profile);
            score_row(&by_verdict[row->verdict.limit], row, again, profile);
        }
    puts("  measured verdict  configs  median error  within 10%  measured again  verdict agrees");
    for (Score *score = by_verdict; score < by_verdict + LIMIT_COUNT; score++)
        if (score->count > 0)
            printf("  %-16s %8d %12.1f%% %11d %15d %15d\n", limit_names[score - by_verdict],
                   score->count, median(score->errors, score->count), score->close,
                   score->close_again, score->agreed);
    free(by_verdict);
    double error = median(all.errors, all.count);
    printf("  median error of %d configs: %.1f%% (target: 3%%)", all.count, error);
    target(all.count == CONFIGS && error <= 3);
    printf("  within 10%%: %d, and %d for a second measurement (target: at most 10 fewer)",
           all.close, all.close_again);
    target(all.close >= all.close_again - 10);
    printf("  within the predicted range: %d (target: 180)", all.in_range);
    target(all.in_range >= 180);
    printf("  verdicts that agree: %d (target: 190)", all.agreed);
    target(all.agreed >= 190);
}

static Profile timed_calibration(Survey *survey) {
    Error error;
    Profile profile = {0};
    int64_t started = now_ns();
    Point first = point_with("connections=8");
    survey->gpu = gpu_open(0, &first, &error);
    require(survey->gpu && calibrate(survey->gpu, &profile, &error), &error);
    double seconds = (double)(now_ns() - started) / SECOND;
    printf("  calibration: %.1f s (target: 10 s)", seconds);
    target(seconds < 10);
    return profile;
}

// The measurements and the profile are kept, so that a miss can be looked into.
static void open_folder(Survey *survey, const char *name, const Profile *profile) {
    Error error;
    Output output;
    Meta meta = {SOURCE_MEASURED, profile->device, .points = DRAWN};
    require(store_create(label(BENCH_FOLDERS "/%d-%s", getpid(), name).text, "", &survey->folder,
                         &error) &&
                store_headers(survey->folder.text, &error) &&
                meta_write(survey->folder.text, &meta, &(Config){0},
                           (char *[]){"bench", "model", NULL}, &error) &&
                output_open(&output, path_in(survey->folder.text, "profile.ini"), &error),
            &error);
    profile_write(output.file, profile);
    require(output_close(&output, &error), &error);
}

void bench_model(void) {
    const char *asked = getenv("SEED");
    unsigned seed = asked ? (unsigned)strtoul(asked, NULL, 10) : DEFAULT_SEED;
    printf("\nThe model against this GPU, on random configs from seed %u\n", seed);
    Survey *surveys = NEW(Survey, 2); // no model can do much better than a second measurement
    Profile profile = timed_calibration(surveys);
    surveys[1].gpu = surveys[0].gpu;
    for (int i = 0; i < 2; i++) {
        open_folder(&surveys[i], i == 0 ? "model" : "again", &profile);
        measure_shapes(&surveys[i], seed);
    }
    surveys->gpu->close(surveys->gpu);
    report_scores(&surveys[0], &surveys[1], &profile);
    free(surveys);
}

static void time_prediction(const char *what, Timed run, double most_seconds) {
    printf("  %s: %.2f s (target: %.1f s)", what, run.seconds, most_seconds);
    target(run.seconds < most_seconds);
    results_free(&run.results);
}

void bench_predict(void) {
    puts("\nPredicting, graphs aside");
    time_prediction("the default sweep", TIMED_RUN("predict", "configs/fanout.ini"), 0.5);
    time_prediction("1024 streams", TIMED_RUN("predict", "streams=1024"), 1);
    time_prediction("16 grids of a million blocks",
                    TIMED_RUN("predict", "streams=16", "grid=1000000"), 1);
    time_prediction("1024 grids of 1000 blocks",
                    TIMED_RUN("predict", "streams=1024", "grid=1000", "block=256"), 1);
}
