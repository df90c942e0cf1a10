/* An experiment's outcome, for a terminal and for files. */
#ifndef GPUFAST_PRESENT_H
#define GPUFAST_PRESENT_H

#include "cli/bench/experiment.h"
#include "cli/probe/node.h"

#include <stdio.h>

/* How much CPU time `arm` saves, with its interval. */
const char *cpu_saving_text(const struct arm *baseline, const struct arm *arm);
/* Such as "1.52x faster (95% interval 1.48x to 1.57x)". */
const char *speedup_text(struct speedup speedup);

void present_results(const struct experiment *experiment);
void present_experiment(const struct experiment *experiment, const struct node *node);

/* `caveat` is a warning that belongs with the figures, or NULL. */
void export_json(FILE *file, const struct experiment *experiment, const struct node *node,
                 const char *caveat);
void export_csv(FILE *file, const struct experiment *experiment, const struct node *node,
                const char *caveat);
void export_markdown(FILE *file, const struct experiment *experiment, const struct node *node,
                     const char *caveat);

#endif
