#include "shim/core/state/lock.h"

#include "shim/core/state/signals.h"

#include <pthread.h>

static struct {
    pthread_mutex_t mutexes[LOCK_COUNT];
    sigset_t masks[LOCK_COUNT]; /* of the holders, before they took it */
} locks = {
    .mutexes = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER}};

void lock_take(enum lock_name name)
{
    sigset_t before = signals_block();
    pthread_mutex_lock(&locks.mutexes[name]);
    locks.masks[name] = before;
}

void lock_release(enum lock_name name)
{
    sigset_t before = locks.masks[name];
    pthread_mutex_unlock(&locks.mutexes[name]);
    signals_restore(&before);
}

void locks_reset_in_child(void)
{
    for (int name = 0; name < LOCK_COUNT; name++)
        pthread_mutex_init(&locks.mutexes[name], NULL);
}
