#include "shim/learn/queues.h"

#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/learn/learning.h"
#include "shim/track/record.h"

#include <stdlib.h>

static _Atomic int queues;
static _Atomic int copy_queues;

static char *getenv_for_driver(const char *name)
{
    static char NUMBERS[DEFAULT_QUEUES][2] = {"", "1", "2", "3", "4", "5", "6", "7"};
    char *value = getenv(name);
    bool compute = strcmp(name, "CUDA_DEVICE_MAX_CONNECTIONS") == 0;
    if (value || !(compute || strcmp(name, "CUDA_DEVICE_MAX_COPY_CONNECTIONS") == 0))
        return value;
    /* The copy queues follow the other variable where only that is set, so the user's value covers
     * both. */
    int limit = getenv("CUDA_DEVICE_MAX_CONNECTIONS") ? 0
                : compute                             ? learning_plan()->queues
                                                      : learning_plan()->copy_queues;
    if (!limit)
        return NULL;
    *(compute ? &queues : &copy_queues) = limit;
    record_outcome(MECHANISM_QUEUES, true,
                   "the context has only the queues that earlier runs needed");
    return NUMBERS[limit];
}

static void take_getenv(const struct slot *slot)
{
    if (strcmp(slot->name, "getenv") == 0)
        slot_write(slot, (void *)getenv_for_driver);
}

void queues_limit(void)
{
    if (settings()->level == LEVEL_DEFAULT)
        return;
    const struct start_plan *plan = learning_plan();
    if (plan->queues || plan->copy_queues)
        object_each_slot(driver_object(), take_getenv);
    record_outcome(MECHANISM_QUEUES, false,
                   plan->queues ? "CUDA_DEVICE_MAX_CONNECTIONS is set" : plan->why_no_queues);
}

int queues_in_force(void)
{
    return queues;
}

int copy_queues_in_force(void)
{
    return copy_queues;
}
