/* What a batch holds for the programs under it: a folder, a keeper, and at the level max standbys.
 * A process of its own holds them, and clears them away even if the batch is killed. */
#ifndef GPUFAST_CLI_BATCH_SERVICE_H
#define GPUFAST_CLI_BATCH_SERVICE_H

#include "cli/util/cli.h"
#include "common/settings/settings.h"

enum { DEFAULT_STANDBYS = 6 };

struct service {
    struct list assignments; /* for the programs' environment */
    int pid;
    int done; /* a pipe that ends when all is cleared away */
    int tally;
};

struct service_totals {
    long processes;
    long standbys;
    double seconds_saved;
};

/* The caller must be a subreaper. */
struct service service_start(const struct settings *settings, int standbys);

/* Returns once the keeper, the standbys and the helpers are gone. */
struct service_totals service_end(const struct service *service);

#endif
