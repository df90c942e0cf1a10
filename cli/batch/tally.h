/* What the GPU processes of a batch have told it, summed up. */
#pragma once

#include "cli/util/cli.h"
#include "common/causes.h"

struct miss {
    long count;
    char *detail; /* of the last, or NULL */
};

struct program_tally {
    char *name;
    uint64_t program;
    long runs;
    long served;
    double seconds_saved;
    struct miss misses[CAUSE_COUNT];
};

struct tallies {
    struct program_tally total;
    struct program_tally *programs; /* in the order of their first runs */
    size_t count;
};

/* From the batch's file of that name, to its end. */
struct tallies tallies_read(int file);

/* CAUSE_NONE if there is no miss. */
enum cause commonest_miss(const struct program_tally *tally);

/* The sentence, and the detail if there is one. */
const char *miss_text(const struct program_tally *tally, enum cause cause);
