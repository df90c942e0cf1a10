/* Are the results the same? Each run's are held against the first stock run's. */
#pragma once

#include "cli/bench/measure/digest.h"

#include <sys/stat.h>

enum { MAX_ARMS = 16 };

struct channel_arm {
    const char *name;
    unsigned char *differing; /* a bit for each line that has differed in some run */
    struct digest *witness;   /* a run that shows the first of them that counts */
    bool other_lines;         /* in some run it differed by more than the lines' order */
};

/* One result, such as stdout, over all runs. It is compared line by line, past the lines that
 * differ between two stock runs. A new one is all zeros. Arm 0 is the stock one, and runs first. */
struct channel {
    struct digest *reference;
    size_t span;        /* the most lines that a run has had */
    bool length_varies; /* between stock runs, so lines after the first difference do not pair up */
    bool timings_differ;
    struct channel_arm arms[MAX_ARMS];
};

/* Where an arm other than the stock one differs, or NULL. */
const char *channel_difference(const struct channel *channel, int arm);

/* How many lines cannot be compared, and where two stock runs first differ. */
size_t channel_varying_lines(const struct channel *channel);
const char *channel_variation(const struct channel *channel);

/* Whether the stock runs print the same lines in varying order, so that order does not count. */
bool channel_is_shuffled(const struct channel *channel);

enum { MAX_COMPARED_FILES = 32 };
enum { CHANNEL_STATUS, CHANNEL_OUTPUT, CHANNEL_FIRST_FILE };

/* The exit status, stdout, or a file. */
struct result {
    const char *name;
    struct stat before; /* a file's, before the run */
    bool written;
    struct channel runs;
};

struct results {
    struct patterns ignored;
    struct result channels[CHANNEL_FIRST_FILE + MAX_COMPARED_FILES];
    int count;
    struct digester digester;
};

struct results *results_new(struct list files, struct patterns ignored);

/* Gives the digester for the run's stdout. */
struct digester *results_before_run(struct results *results);

/* Arm 0 is the stock one, and runs first. A negative arm's results do not count. */
void results_after_run(struct results *results, int arm, const char *name, int status);

/* Whether the arm differs in a line that is the same in every stock run. */
bool results_differ(const struct results *results, int arm);

bool results_all_comparable(const struct results *results);

/* In one run's results, where they were not the same in all runs. */
size_t results_timings_set_aside(const struct results *results);
