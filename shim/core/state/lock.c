#include "shim/core/state/lock.h"

#include "shim/core/state/signals.h"

#include <pthread.h>

static pthread_mutex_t mutexes[LOCK_COUNT] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                              PTHREAD_MUTEX_INITIALIZER};
static sigset_t masks[LOCK_COUNT];

void lock_take(enum lock_name name)
{
    sigset_t before = signals_block();
    pthread_mutex_lock(&mutexes[name]);
    masks[name] = before;
}

void lock_release(enum lock_name name)
{
    sigset_t before = masks[name];
    pthread_mutex_unlock(&mutexes[name]);
    signals_restore(&before);
}

void locks_reset_in_child(void)
{
    for (int name = 0; name < LOCK_COUNT; name++)
        pthread_mutex_init(&mutexes[name], NULL);
}
