/* The settings that tune may try: a pure function of the observation and the user's variables. */
#ifndef GPUFAST_CANDIDATES_H
#define GPUFAST_CANDIDATES_H

#include "cli/tune/observation.h"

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
};

/* In the order in which they are tried. Ends with an empty row. */
extern const struct proposer PROPOSERS[];

#endif
