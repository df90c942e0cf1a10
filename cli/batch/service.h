/* What a batch holds for the programs under it: a folder, a keeper, and at the level max standbys.
 * A process of its own holds them, and clears them away even if the batch is killed. */
#ifndef GPUFAST_CLI_BATCH_SERVICE_H
#define GPUFAST_CLI_BATCH_SERVICE_H

#include "cli/util/cli.h"
#include "common/policy/standby/pool.h"
#include "common/settings/settings.h"

#define DEFAULT_LIMITS     \
    ((struct pool_limits){ \
        .standbys = 6, .standby_idle_ns = 30000000000, .template_idle_ns = 30000000000})

struct service {
    struct list assignments; /* for the programs' environment */
    int pid;
    const char *folder;
    int tally;
};

struct service_totals {
    long processes;
    long standbys;
    double seconds_saved;
};

/* The caller must be a subreaper. The limit on host memory is set here. */
struct service service_start(const struct settings *settings, struct pool_limits limits);

/* Returns once the keeper, the standbys and the helpers are gone. */
struct service_totals service_end(const struct service *service);

#endif
