#include "cli/tune/trial.h"

#include <stdlib.h>

static void run_or_quit(struct experiment *experiment)
{
    experiment_run(experiment);
    experiment_quit_if_unfinished(experiment);
}

struct trial trial_run(const struct plan *plan, const struct list *base, struct list additions)
{
    struct experiment *experiment = must(calloc(1, sizeof *experiment));
    struct arm *before = &experiment->arms[0];
    struct arm *after = &experiment->arms[1];
    experiment->plan = *plan;
    experiment->plan.drop_failed_arms = true;
    experiment->arm_count = 2;
    *before = (struct arm){.name = base ? "best so far" : "stock", .stock = !base};
    after->name = base ? "candidate" : "tuned";
    list_extend(&before->assignments, base ? base->items : NULL);
    list_extend(&after->assignments, before->assignments.items);
    list_extend(&after->assignments, additions.items);
    run_or_quit(experiment);

    struct trial trial = {.experiment = experiment, .fault = after->failure};
    if (!trial.fault && results_differ(experiment->results, 1))
        trial.fault = "it changes the results";
    if (!trial.fault) {
        trial.wall = arm_speedup(before, after, WALL);
        trial.cpu = arm_speedup(before, after, CPU);
        trial.seconds_saved = arm_spread(before, WALL).median - arm_spread(after, WALL).median;
    }
    return trial;
}

json_t *trial_observe(const struct plan *plan, struct list assignments)
{
    struct experiment *experiment = must(calloc(1, sizeof *experiment));
    experiment->plan = *plan;
    experiment->plan.runs = experiment->plan.warmup = 0;
    experiment->plan.observations = 1;
    experiment->arms[0] = (struct arm){.name = "observed", .assignments = assignments};
    experiment->arm_count = 1;
    run_or_quit(experiment);
    return experiment->arms[0].reports;
}
