/* The steps of tuning: each times a set of variables against a larger one. */
#pragma once

#include "cli/bench/experiment.h"
#include "cli/tune/candidates.h"

struct trial {
    const struct experiment *experiment; /* arm 0 has the base, and arm 1 the additions too */
    const char *fault;                   /* how the additions broke the command, or NULL */
    struct speedup wall;
    struct speedup cpu;
    double seconds_saved;
};

/* A NULL base is the stock program. Ends the command if the base fails, or at a signal. */
struct trial trial_run(const struct plan *plan, const struct list *base, struct list additions);

/* Runs the command once with these variables, and gives its reports. */
json_t *trial_observe(const struct plan *plan, struct list assignments);

/* Time that goes on loading modules. The cures are the user's CUDA variables, so tune only tells.
 * Each measures on top of `base`, and gives what it found or NULL. */
const char *advice_on_compilation(const struct plan *plan, struct list base);
const char *advice_on_loading(const struct plan *plan, struct list base,
                              const struct observation *seen);
