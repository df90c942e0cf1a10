#include "shim/learn/queues.h"

#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/log.h"
#include "shim/learn/learning.h"
#include "shim/track/record.h"
#include "shim/track/streams.h"
#include "shim/track/usage.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct {
    _Atomic bool limits;
    void (*_Atomic getenv_watcher)(const char *name);
} in_force;

static char *getenv_for_driver(const char *name)
{
    static char NUMBERS[DEFAULT_QUEUES][2] = {"", "1", "2", "3", "4", "5", "6", "7"};
    char *value = getenv(name);
    if (in_force.getenv_watcher)
        in_force.getenv_watcher(name);
    bool compute = strcmp(name, "CUDA_DEVICE_MAX_CONNECTIONS") == 0;
    if (value || !in_force.limits ||
        !(compute || strcmp(name, "CUDA_DEVICE_MAX_COPY_CONNECTIONS") == 0))
        return value;
    /* The copy queues follow the other variable where only that is set, so the user's value covers
     * both. */
    int limit = getenv("CUDA_DEVICE_MAX_CONNECTIONS") ? 0
                : compute                             ? learning_plan()->queues
                                                      : learning_plan()->copy_queues;
    if (!limit)
        return NULL;
    *(compute ? &gains.queues : &gains.copy_queues) = limit;
    record_outcome(MECHANISM_QUEUES, true, CAUSE_QUEUES_LIMITED);
    return NUMBERS[limit];
}

static void take_getenv(const struct slot *slot)
{
    if (strcmp(slot->name, "getenv") == 0)
        slot_write(slot, (void *)getenv_for_driver);
}

static bool look_at(const struct object *library, void *unused)
{
    (void)unused;
    streams_look_at(library);
    return false;
}

void queues_limit(void)
{
    if (usage_is_observed())
        objects_find(look_at, NULL);
    if (settings()->level == LEVEL_DEFAULT)
        return;
    const struct start_plan *plan = learning_plan();
    struct profile run = usage_now();
    enum cause why_not = why_streams_may_wait(&run);
    in_force.limits = !why_not && (plan->queues || plan->copy_queues);
    if (in_force.limits || in_force.getenv_watcher)
        object_each_slot(driver_object(), take_getenv);
    record_outcome(MECHANISM_QUEUES, false,
                   why_not        ? why_not
                   : plan->queues ? CAUSE_QUEUES_GIVEN
                                  : plan->why_no_queues);
}

void queues_watch_getenv(void (*watcher)(const char *name))
{
    in_force.getenv_watcher = watcher;
}

void queues_check(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!gains.queues && !gains.copy_queues)
        return;
    struct profile run = usage_now();
    enum cause cause = why_streams_may_wait(&run);
    if (!cause && gains.queues && queues_needed(&run) > gains.queues)
        cause = CAUSE_MORE_STREAMS;
    if (!cause && gains.copy_queues)
        cause = why_no_fewer_copy_queues(&run);
    if (cause && !atomic_flag_test_and_set(&told))
        log_warning(
            "%s has %d hardware queues and %d for copies, since earlier runs needed no "
            "more, but %s. Streams that share a queue run in order, so this run may be slow, "
            "or hang. The profile is corrected; GPUFAST_QUEUES=all turns the limit off.",
            program_invocation_short_name, gains.queues ? gains.queues : DEFAULT_QUEUES,
            gains.copy_queues ? gains.copy_queues : DEFAULT_QUEUES, cause_text(cause));
}
