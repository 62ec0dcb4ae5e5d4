// What the graphs of lines share: a swept key along x, and a line for each setting of the others.
#pragma once

#include "results/sweep.h"

// Writes a row's figures after its x, on the same line.
typedef void FigureWriter(FILE *out, const Row *row);

// Lines are named by the other swept keys, or with none of those by the key `named`.
void write_lines(FILE *out, const Sweep *sweep, KeyId x, KeyId named, FigureWriter *write_figures);
// `preferred`, unless the sweep holds it still and moves another number.
KeyId swept_number(const Sweep *sweep, KeyId preferred);

// For plots/curves.gp. Each row's figures are its y, then that of each guide.
typedef struct {
    const char *title;
    const char *y_name, *y_format;
    const char *guides[2]; // their names in the key; NULL where there is none
    KeyId x, named;
    FigureWriter *write_figures;
    bool logarithmic; // along y
} Curves;

void write_curves(FILE *out, const Sweep *sweep, const Curves *curves);
