/* What the GPU processes of a batch have told it, summed up. */
#pragma once

#include "cli/util/cli.h"
#include "common/causes.h"

/* The runs that got no standby for one cause with one detail. */
struct miss {
    enum cause cause;
    char *detail; /* or NULL */
    long count;
};

struct program_tally {
    char *name;
    uint64_t program;
    long runs;
    long served; /* by a standby that had its context, or its imports, ahead */
    double seconds_saved;
    double seconds_in_queues; /* that GPUFAST_QUEUES=learned would have saved */
    double import_seconds;    /* that Python runs still spent */
    char *last_imports;       /* what the latest of those said of them, or NULL */
    struct miss *misses;      /* in the order of their first runs */
    size_t miss_count;
};

struct tallies {
    struct program_tally total;
    struct program_tally *programs; /* in the order of their first runs */
    size_t count;
};

/* From the batch's file of that name, to its end. */
struct tallies tallies_read(int file);

/* NULL if there is no miss. */
const struct miss *commonest_miss(const struct program_tally *tally);

/* The sentence, and the detail if there is one. */
const char *miss_text(const struct miss *miss);
