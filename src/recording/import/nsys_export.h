// Only Nsight Systems can open its reports, so `nsys export` is run to make a database of one.
#pragma once

#include "base/file.h"
#include "recording/import/input.h"

typedef struct {
    Path folder; // under TMPDIR; empty if it could not be made
    Path database;
} Exported;

// The input is at its first piece. Remove the export after a failure too: Ctrl-C waits for that.
bool nsys_export(Exported *exported, Input *input, Error *error);
void nsys_export_remove(const Exported *exported);
