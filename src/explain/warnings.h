// What makes an explanation unfit to be trusted. Every form of a report has these.
#pragma once

#include "explain/explanation.h"

typedef struct {
    Error at[2]; // clauses
    int count;
} Warnings;

Warnings warnings_about(const Explanation *explanation);
