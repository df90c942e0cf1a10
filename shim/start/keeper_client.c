#include "shim/start/keeper_client.h"

#include "common/batch/batch.h"
#include "common/policy/level_policy.h"
#include "common/system/host.h"
#include "common/system/keeper_state.h"
#include "common/system/scheduler.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/core/state/timing.h"
#include "shim/track/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_state(void)
{
    char path[BATCH_PATH_SIZE];
    int file = batch_path(BATCH_KEEPER, path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    return file >= 0 ? file : keeper_state_open(false);
}

void keeper_note_start(void)
{
    int file = open_state();
    gains.cold_start_ns =
        keeper_state_holder(file, KEEPER_RUNS) ? keeper_state_cold_start(file) : 0;
    close(file);
}

char *helper_path(void)
{
    static char path[PATH_MAX];
    static bool found;
    found = found || file_beside_library("gpufast-helper", X_OK, path, sizeof path);
    return found ? path : NULL;
}

static enum cause why_no_keeper(int leader)
{
    if (leader == getpid())
        return CAUSE_JOB_ENDS;
    if (host_debugger_attached())
        return CAUSE_DEBUGGER;
    if (driver_under_mps())
        return CAUSE_MPS_KEEPS_DRIVER;
    if (host_orphans_unsafe(false))
        return CAUSE_KEEPER_NOT_REAPED;
    return helper_path() ? CAUSE_NONE : CAUSE_NO_HELPER;
}

struct keeper_plan keeper_renew(bool in_batch)
{
    int file = open_state();
    struct keeper_plan plan = {.running = keeper_state_holder(file, KEEPER_RUNS)};
    futimens(file, NULL);
    close(file);
    /* What outlives a batch, or runs beyond its reach, must not leave what the batch would have
     * ended. */
    bool own =
        !in_batch && (!getenv(BATCH_VARIABLE) || setting_is_given(settings(), "GPUFAST_KEEP"));
    int64_t idle_ms = own ? keeper_time_ms(settings(), job_id()) : 0;
    if (plan.running) {
        record_outcome(MECHANISM_KEEP, true, CAUSE_KEEPER_RAN);
    } else if (idle_ms) {
        plan.leader = job_leader();
        enum cause why_not = why_no_keeper(plan.leader);
        plan.idle_ms = why_not ? 0 : idle_ms;
        record_outcome(MECHANISM_KEEP, false, why_not);
    } else if (own && keeper_time_ms(settings(), false)) {
        record_outcome(MECHANISM_KEEP, false, CAUSE_SCHEDULER_WAITS);
    }
    return plan;
}

/* Without LD_PRELOAD. Only a keeper needs the rest, to find the driver and its cards. */
static char **environment_for(struct keeper_plan plan)
{
    size_t count = 0;
    while (plan.idle_ms && environ && environ[count])
        count++;
    char **environment = calloc(count + 1, sizeof *environment);
    for (size_t i = 0, kept = 0; environment && i < count; i++)
        if (!starts_with(environ[i], "LD_PRELOAD="))
            environment[kept++] = environ[i];
    return environment;
}

bool keeper_spawn_helper(struct keeper_plan plan, char *first, char *second,
                         const struct orphan *keeps)
{
    char numbers[3][24];
    int64_t values[] = {plan.idle_ms, plan.leader, timing_init_ns()};
    char *words[7] = {helper_path(), first, second};
    for (size_t i = 0; i < COUNT_OF(values) && (plan.running || plan.idle_ms); i++) {
        snprintf(numbers[i], sizeof *numbers, "%" PRId64, values[i]);
        words[i + (second ? 3 : 2)] = numbers[i];
    }
    char **environment = environment_for(plan);
    struct orphan helper = *keeps;
    helper.arguments = words;
    helper.environment = environment;
    bool started = environment && spawn_orphan(&helper);
    free(environment);
    return started;
}

void keeper_leave(struct keeper_plan plan, bool helper_stays)
{
    if (!plan.idle_ms)
        return;
    if (!helper_stays && settings()->level == LEVEL_DEFAULT &&
        !setting_is_given(settings(), "GPUFAST_KEEP")) {
        record_outcome(MECHANISM_KEEP, false, CAUSE_NO_HAND_OFF);
        return;
    }
    bool stays = helper_stays || keeper_spawn_helper(plan, "keep", NULL, &(struct orphan){0});
    record_outcome(MECHANISM_KEEP, stays, stays ? CAUSE_KEEPER_STAYS : CAUSE_KEEPER_FAILED);
}
