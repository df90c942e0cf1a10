#include "record.h"

#include <pthread.h>

const char *const MECHANISM_NAMES[MECHANISM_COUNT] = {"redirect", "defer", "cards", "exit",
                                                      "early",    "keep",  "sync"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct record record;
static _Atomic bool saw_first_call;
static int waiters;
static int64_t waiting_since;

void record_lock(void)
{
    pthread_mutex_lock(&lock);
}

void record_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void record_outcome(enum mechanism mechanism, bool applied, const char *reason)
{
    record_lock();
    const struct outcome *known = &record.outcomes[mechanism];
    if (!known->reason || (applied && !known->applied))
        record.outcomes[mechanism] = (struct outcome){applied, reason};
    record_unlock();
}

void record_load(void)
{
    record_lock();
    if (!record.loaded_at)
        record.loaded_at = now_ns();
    record_unlock();
}

void record_driver_start(int64_t began, int64_t duration_ns)
{
    record_lock();
    if (!record.loaded_at)
        record.loaded_at = began;
    if (!record.first_call_at) {
        record.first_call_at = began;
        record.driver_start_ns = duration_ns;
        record.waited_first_ns = record.waited_ns;
        record.waited_ns = 0;
        saw_first_call = true;
    }
    record_unlock();
}

bool record_saw_first_call(void)
{
    return saw_first_call;
}

void record_card(int card, struct card_record made)
{
    record_lock();
    if (card_bit(card) && !record.cards[card].creation_ns)
        record.cards[card] = made;
    record_unlock();
}

void record_wait_begins(void)
{
    record_lock();
    if (waiters++ == 0)
        waiting_since = now_ns();
    record_unlock();
}

void record_wait_ends(void)
{
    record_lock();
    if (--waiters == 0)
        record.waited_ns += now_ns() - waiting_since;
    record_unlock();
}

struct record record_copy(void)
{
    record_lock();
    struct record copy = record;
    record_unlock();
    return copy;
}
