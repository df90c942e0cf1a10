/* One result of a command, such as its stdout, over all runs. Each run's is held against the first
 * stock run's, line by line, past the lines that differ between two stock runs. */
#ifndef GPUFAST_CLI_BENCH_MEASURE_CHANNEL_H
#define GPUFAST_CLI_BENCH_MEASURE_CHANNEL_H

#include "cli/bench/measure/digest.h"

enum { MAX_ARMS = 16 };

struct channel_arm {
    const char *name;
    unsigned char *differing; /* a bit for each line that has differed in some run */
    struct digest *witness;   /* a run that shows the first of them that counts */
    bool other_lines;         /* in some run it differed by more than the lines' order */
};

/* A new one is all zeros. Arm 0 is the stock one, and runs first. */
struct channel {
    struct digest *reference;
    size_t span;        /* the most lines that a run has had */
    bool length_varies; /* between stock runs, so the lines after the first that differs do not pair
                           up */
    bool timings_differ;
    struct channel_arm arms[MAX_ARMS];
};

void channel_add(struct channel *channel, int arm, const char *name, const struct digest *digest);

/* Where an arm other than the stock one differs, or NULL. */
const char *channel_difference(const struct channel *channel, int arm);

/* How many lines cannot be compared, and where two stock runs first differ. */
size_t channel_varying_lines(const struct channel *channel);
const char *channel_variation(const struct channel *channel);

/* Whether the stock runs print the same lines in varying order, so that order does not count. */
bool channel_is_shuffled(const struct channel *channel);

#endif
