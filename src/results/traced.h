// What only a traced program's folder holds: findings.csv, concurrency.csv and activity.csv.
#pragma once

#include "analysis/diagnosis.h"
#include "results/row.h"

bool diagnosis_write(const char *folder, const Diagnosis *diagnosis, Error *error);
// Fills in the findings and the activity; the rest is in the summary's row.
bool diagnosis_read(const char *folder, Diagnosis *diagnosis, Error *error);
Row diagnosis_row(const Diagnosis *diagnosis, const char *program, const Device *device);
