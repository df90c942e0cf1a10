#include "shim/start/keeper_client.h"

#include "common/system/host.h"
#include "common/system/keeper_state.h"
#include "common/system/scheduler.h"
#include "shim/core/driver.h"
#include "shim/core/orphan.h"
#include "shim/core/state/config.h"
#include "shim/track/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool start_keeper(char *helper, int task)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **environment = calloc(count + 1, sizeof *environment);
    if (!environment)
        return false;
    for (size_t i = 0, kept = 0; i < count; i++)
        if (!starts_with(environ[i], "LD_PRELOAD="))
            environment[kept++] = environ[i];
    char idle[24];
    char pid[16];
    snprintf(pid, sizeof pid, "%d", task);
    snprintf(idle, sizeof idle, "%" PRId64, settings()->keep_ms);
    bool started = spawn_orphan(
        &(struct orphan){(char *const[]){helper, "keep", idle, pid, NULL}, environment, 0, 0});
    free(environment);
    return started;
}

static const char *leave_keeper(void)
{
    static char helper[PATH_MAX];
    int task = job_leader();
    if (task == getpid())
        return "the job or its step ends with this program";
    if (host_debugger_attached())
        return DEBUGGER_ATTACHED;
    if (driver_under_mps())
        return "the MPS server keeps the driver up already";
    if (host_orphans_unsafe())
        return "no process would reap the keeper";
    if (!file_beside_library("gpufast-helper", X_OK, helper, sizeof helper))
        return "gpufast-helper is not beside the library";
    return start_keeper(helper, task) ? NULL : "the keeper could not be started";
}

bool keeper_renew(void)
{
    int file = keeper_state_open(false);
    bool running = file >= 0 && keeper_state_holder(file, KEEPER_RUNS);
    if (file >= 0) {
        futimens(file, NULL);
        close(file);
    }
    if (running) {
        record_outcome(MECHANISM_KEEP, true, "a keeper was running");
    } else if (settings()->keep_ms) {
        const char *why_not = leave_keeper();
        record_outcome(MECHANISM_KEEP, !why_not,
                       why_not ? why_not : "a keeper stays for the next program");
    }
    return running;
}
