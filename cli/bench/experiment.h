/* The A/B engine: runs one command in several arms, so that none profits from another. */
#pragma once

#include "cli/bench/measure/stats.h"
#include "cli/bench/reports.h"
#include "cli/bench/results.h"
#include "cli/probe/node.h"
#include "cli/util/options.h"
#include "common/settings/settings.h"

/* What to run, and how often. */
struct plan {
    char **command;
    int runs;
    int warmup;
    int burst;        /* runs back to back in each arm */
    int observations; /* extra runs in each arm that give the phases */
    double timeout;
    const char *input;
    const char *prepare;
    const char *shell; /* that runs the command as one line, or NULL */
    bool show_output;
    bool ignore_failure;
    bool first_runs;       /* no run may find a keeper, a profile or a standby from another */
    bool drop_failed_arms; /* an arm other than the stock one fails alone */
    struct list compared;
    struct patterns ignored;
};

extern const struct choice PLAN_CHOICES[];

/* Takes an option of PLAN_CHOICES. */
void plan_take_option(struct plan *plan, int key, const char *value);

/* Takes the command that follows the options, and gives it. */
char **plan_finish(struct plan *plan, int argc, char **argv);

enum measure { WALL, USER, SYSTEM, CPU, PEAK_BYTES, STATUS, MEASURE_COUNT };

struct arm {
    const char *name;
    bool stock;
    struct list assignments;
    const char *setup;
    const char *cleanup;

    char **environment;
    struct settings *settings;
    const char *profiles; /* a folder of its own, or NULL */
    bool primes;          /* an untimed run comes first in each round */
    bool later_runs;      /* its timed runs found what an earlier run had left */
    const char *failure;
    int runs;
    double *samples[MEASURE_COUNT]; /* one for each round */
    int burst_runs;
    double burst_seconds;
    int observed;
    double phases[PHASE_COUNT]; /* means of the observed runs */
    double recorded_saving;     /* what their records say was saved, likewise */
    json_t *reports;            /* of the last of them */
};

struct experiment {
    struct plan plan;
    struct arm arms[MAX_ARMS]; /* the first is the stock program */
    int arm_count;
    struct list inherited;
    const struct node *node;
    const char *caveat;              /* a warning that belongs with the figures, or NULL */
    const struct experiment *levels; /* a shorter one, of the other levels; or NULL */
    struct results *results;
    const char *failure; /* why it stopped short, unless a signal did that */
};

void experiment_run(struct experiment *experiment);

/* Ends the command, with the cause, if a signal or a failure stopped the experiment short. */
void experiment_quit_if_unfinished(const struct experiment *experiment);

/* Warns of other processes that have the driver up, or a card busy. Gives the warning or NULL. */
const char *experiment_check_node(const struct node *node);

static inline struct spread arm_spread(const struct arm *arm, enum measure measure)
{
    return spread_of(arm->samples[measure], arm->runs);
}

/* Seconds a run, back to back. */
static inline double arm_pace(const struct arm *arm)
{
    return arm->burst_seconds / arm->burst_runs;
}

/* The rounds that both have finished. A speed-up needs two. */
static inline int arm_pairs(const struct arm *baseline, const struct arm *arm)
{
    return MIN(baseline->runs, arm->runs);
}

static inline struct speedup arm_speedup(const struct arm *baseline, const struct arm *arm,
                                         enum measure measure)
{
    return speedup_of(baseline->samples[measure], arm->samples[measure], arm_pairs(baseline, arm));
}
