#include "keeping.h"

#include "driver.h"
#include "host.h"
#include "keeper_state.h"
#include "record.h"
#include "settings.h"
#include "sibling.h"
#include "spawn.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void keeping_begin(void)
{
    /* The descriptor stays open, since closing it would drop the lock. */
    int file = keeper_state_open(false);
    if (file >= 0)
        keeper_state_lock(file, KEEPER_IN_USE);
}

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
    char helper[PATH_MAX];
    int task = host_slurm_task();
    if (task == getpid())
        return "the Slurm step ends with this program";
    if (host_tool_attached())
        return "a debugger, profiler or sanitizer is attached";
    if (driver_under_mps())
        return "the MPS server keeps the driver up already";
    if (host_orphans_unsafe())
        return "no process would reap the keeper";
    if (!sibling_file("gpufast-helper", X_OK, helper, sizeof helper))
        return "gpufast-helper is not beside the library";
    return start_keeper(helper, task) ? NULL : "the keeper could not be started";
}

bool keeping_end(void)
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
        const char *obstacle = leave_keeper();
        record_outcome(MECHANISM_KEEP, !obstacle,
                       obstacle ? obstacle : "a keeper stays for the next program");
    }
    return running;
}
