#include "experiment/cuda/pipeline_data.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/parallel.h"
#include "experiment/measure/answer.h"

// One core takes far longer over the data than the link does, so all of them share it in pieces.
enum { PIECE_WORDS = 1 << 20 };

typedef struct {
    uint32_t *words; // its chunk's
    size_t first, end;
    int chunk;
    uint32_t seed; // its kernel's, so that no other chunk or sample has the same words
    Jump kernel;   // what that does to a word
    size_t wrong;  // the first word that failed the check, or `end`
} Piece;

typedef struct {
    Piece *at;
    int count;
} Pieces;

static Pieces pieces_of(const Resources *resources) {
    const Plan *plan = resources->plan;
    Pieces pieces = {0};
    bool has_data = plan->chunked && plan->task_count > 1 && !resources->warming;
    for (const Op *op = plan->ops; has_data && op < plan->ops + plan->op_count; op++) {
        if (op->action != DO_KERNEL)
            continue;
        char *buffer =
            resources->on_host[plan->tasks[0].work.host_memory] + resources->offsets[op->worker];
        size_t count = (size_t)work_of(plan, op)->bytes / sizeof(uint32_t);
        const KernelRecord *record = &resources->records[op->slot];
        Piece piece = {(uint32_t *)buffer, .chunk = op->worker, .seed = (uint32_t)record->seed,
                       .kernel = jump_ahead(record->effort + 1)};
        for (; piece.first < count; piece.first = piece.end) {
            piece.end = MIN(count, piece.first + PIECE_WORDS);
            PUSH(pieces.at, pieces.count, piece);
        }
    }
    return pieces;
}

static void fill_piece(void *pieces, int index) {
    Piece piece = ((Piece *)pieces)[index];
    for (size_t i = piece.first; i < piece.end; i++)
        piece.words[i] = first_value(piece.seed, (uint32_t)i);
}

static void check_piece(void *pieces, int index) {
    Piece piece = ((Piece *)pieces)[index];
    size_t i = piece.first;
    while (i < piece.end &&
           piece.words[i] == jump_apply(piece.kernel, first_value(piece.seed, (uint32_t)i)))
        i++;
    ((Piece *)pieces)[index].wrong = i;
}

void pipeline_data_fill(const Resources *resources) {
    Pieces pieces = pieces_of(resources);
    if (pieces.count > 0)
        in_parallel(pieces.count, fill_piece, pieces.at);
    free(pieces.at);
}

bool pipeline_data_check(const Resources *resources, Error *error) {
    Pieces pieces = pieces_of(resources);
    if (pieces.count > 0)
        in_parallel(pieces.count, check_piece, pieces.at);
    bool ok = true;
    for (const Piece *piece = pieces.at; ok && piece < pieces.at + pieces.count; piece++)
        ok = piece->wrong == piece->end ||
             FAIL(error, "word %zu of chunk %d came back wrong", piece->wrong, piece->chunk);
    free(pieces.at);
    return ok;
}
