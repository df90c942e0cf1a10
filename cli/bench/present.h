/* An experiment's outcome, for a terminal and for files. */
#pragma once

#include "cli/bench/experiment.h"

#include <stdio.h>

/* How much CPU time `arm` saves, with its interval. */
const char *cpu_saving_text(const struct arm *baseline, const struct arm *arm);
/* Such as "1.52x faster (95% interval 1.48x to 1.57x)". */
const char *speedup_text(struct speedup speedup);

void present_results(const struct experiment *experiment);
void present_experiment(const struct experiment *experiment);

void export_json(FILE *file, const struct experiment *experiment);
void export_csv(FILE *file, const struct experiment *experiment);
void export_markdown(FILE *file, const struct experiment *experiment);
