/* What one watched run of a command shows, over all of its GPU processes. */
#ifndef GPUFAST_OBSERVATION_H
#define GPUFAST_OBSERVATION_H

#include "cli/util/cli.h"

#include "common/profile/profile.h"

#include <jansson.h>

struct observation {
    int processes;
    struct list programs; /* their names, each once */
    struct profile needs; /* as the shim would learn it, if they were all one program */
    double seconds_first; /* the most work that one of them does before its own first CUDA call */
    bool eager_loading;
    bool deferred; /* in every process */
};

struct observation observation_of(const json_t *reports);
void observation_print(const struct observation *seen);

#endif
