// How a pipeline cuts the user's items into chunks. Every chunk starts at a multiple of one unit,
// so that it has whole blocks and aligned pointers. Only the last can end within a unit.
#pragma once

#include "experiment/config/inputs.h"

enum { CHUNK_ALIGNMENT = 16 }; // bytes, as a float4 needs

typedef struct {
    int64_t items, unit;
    int count;   // of chunks; 0 for work that is not cut
    int streams; // that they take in turn
    Work launch; // with its grid as the key has it
} Chunks;

typedef struct {
    int64_t offset, count;
} Chunk;

Chunks chunks_of(const Point *point);
// The first is the largest.
Chunk chunk_at(const Chunks *chunks, int index);
int64_t formula_in(const Chunks *chunks, Formula formula, Chunk chunk);
// The elements of a buffer that a chunk is given: all of them, unless it follows count.
Chunk chunk_elements(const Chunks *chunks, const Input *buffer, Chunk chunk);
// With that chunk's grid.
Work chunk_launch(const Chunks *chunks, Chunk chunk);

// Of all the buffers that go this way: DIRECTION_IN or DIRECTION_OUT.
int64_t bytes_moved(const Point *point, Direction direction);
// What any pipeline's throughput counts: its uploads, or with none its downloads.
int64_t pipeline_bytes(const Point *point);

// Fails, with the reason, when the point's arguments do not suit its kind or its items.
bool chunks_are_possible(const Point *point, Error *error);
