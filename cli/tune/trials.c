#include "cli/tune/trials.h"

#include "cli/util/cli.h"
#include "cli/util/text.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LARGEST_CACHE "4294967296"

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
    before->assignments = list_of(base ? base->items : NULL, NULL);
    after->assignments = list_of(before->assignments.items, additions.items);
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

static struct {
    const char *folder;
    long long bytes;
} cache;

/* The driver makes its index in an empty cache too. */
static int count_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    if (kind == FTW_F && strcmp(path + place->base, "index") != 0)
        cache.bytes += status->st_size;
    return 0;
}

static void remove_cache(void)
{
    remove_tree(cache.folder);
}

static const char *cure_for_cache(void)
{
    const char *disabled = getenv("CUDA_CACHE_DISABLE");
    const char *limit = getenv("CUDA_CACHE_MAXSIZE");
    const char *folder = getenv("CUDA_CACHE_PATH");
    const char *home = getenv("HOME");
    if (!folder)
        folder = text_of("%s/.nv/ComputeCache", home ? home : "/dev/null");
    if (disabled && strtol(disabled, NULL, 10) != 0)
        return "The cache is off: unset CUDA_CACHE_DISABLE";
    if (!can_write_in(folder))
        return text_of("The cache %s cannot be written: set CUDA_CACHE_PATH to a folder that can",
                       folder);
    if (cache.bytes > (limit ? strtoll(limit, NULL, 10) : 1LL << 30))
        return text_of(
            "The cache is too small for its %lld bytes: set CUDA_CACHE_MAXSIZE=" LARGEST_CACHE,
            cache.bytes);
    return text_of("The cache %s is slow or full: set CUDA_CACHE_PATH to a local folder", folder);
}

/* What a cure saves, or 0 where it is not significant. */
static double seconds_saved(const struct plan *plan, struct list base, struct list cure)
{
    struct trial trial = trial_run(plan, &base, cure);
    return !trial.fault && trial.wall.low > 1 ? trial.seconds_saved : 0;
}

/* One run with an empty cache shows whether anything is compiled, and fills it. */
const char *advice_on_compilation(const struct plan *plan, struct list base)
{
    cache.folder = reports_new_folder();
    atexit(remove_cache);
    struct list cure = list_of(WORDS("CUDA_CACHE_DISABLE=0", "CUDA_CACHE_MAXSIZE=" LARGEST_CACHE,
                                     text_of("CUDA_CACHE_PATH=%s", cache.folder)),
                               NULL);
    trial_observe(plan, cure);
    nftw(cache.folder, count_entry, 16, FTW_PHYS);
    double seconds = cache.bytes ? seconds_saved(plan, base, cure) : 0;
    if (seconds <= 0)
        return NULL;
    return text_of("Each run loses %s compiling PTX, since the program has no code for this card. "
                   "%s, or rebuild with nvcc -arch=native.",
                   duration_text(seconds), cure_for_cache());
}

const char *advice_on_loading(const struct plan *plan, struct list base,
                              const struct observation *seen)
{
    struct list cure = {WORDS("CUDA_MODULE_LOADING=LAZY"), 1};
    double seconds = seen->eager_loading ? seconds_saved(plan, base, cure) : 0;
    if (seconds <= 0)
        return NULL;
    return text_of("Each run loses %s loading kernels that it may never launch: set %s.",
                   duration_text(seconds), cure.items[0]);
}
