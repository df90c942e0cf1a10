/* What a batch holds for the programs under it: a folder, a keeper, and at the level max standbys.
 * A process of its own holds them, and clears them away even if the batch is killed. */
#pragma once

#include "cli/batch/tally.h"
#include "cli/util/cli.h"
#include "common/policy/standby/pool.h"
#include "common/settings/settings.h"

#define SECONDS 1000000000LL
#define DEFAULT_LIMITS     \
    ((struct pool_limits){ \
        .standbys = 6, .standby_idle_ns = 30 * SECONDS, .template_idle_ns = 300 * SECONDS})

struct service {
    struct list assignments; /* for the programs' environment */
    int pid;
    const char *folder;
    int tally;
};

/* The caller must be a subreaper. The limit on host memory is set here. */
struct service service_start(const struct settings *settings, struct pool_limits limits);

/* Returns once the keeper, the standbys and the helpers are gone. */
struct program_tally service_end(const struct service *service);

/* The server of standbys. This gives -1, with a warning, on failure. */
int server_listen(const char *path);

/* Serves the descendants of its parent until SIGTERM. Then it ends the templates and the standbys
 * that have no job, and waits for them. Without a listener it only waits for the signal. */
void server_run(int listener, struct pool_limits limits);
