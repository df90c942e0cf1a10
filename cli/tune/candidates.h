/* What one watched run of a command shows, over all of its GPU processes, and the settings that
 * tune may therefore try. */
#pragma once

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

struct situation {
    struct observation seen;
    bool shows_cuda;        /* the command's own file does */
    char *const *variables; /* the user's, and those that have won so far */
    bool in_slurm;
};

struct candidate {
    const char *why_not; /* why it is not tried, or NULL */
    struct list assignments;
    const char *price;
};

struct proposer {
    const char *name;
    struct candidate (*propose)(const struct situation *situation);
    bool may_hang; /* a run with another input, so it is tried only under --try */
};

/* In the order in which they are tried. Ends with an empty row. */
extern const struct proposer PROPOSERS[];
