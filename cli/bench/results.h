/* Are the results the same? Each run's are held against the first stock run's. */
#ifndef GPUFAST_RESULTS_H
#define GPUFAST_RESULTS_H

#include "cli/bench/measure/channel.h"

#include <sys/stat.h>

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

#endif
