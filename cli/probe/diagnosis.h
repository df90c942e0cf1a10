/* What gpufast doctor finds, as the JSON that docs/report.md describes. */
#ifndef GPUFAST_DIAGNOSIS_H
#define GPUFAST_DIAGNOSIS_H

#include "cli/probe/node.h"

/* `program` may be NULL. `inherited` is from before the options changed the environment. */
json_t *diagnose(const struct node *node, const char *program, struct list inherited);

#endif
