#include "shim/core/state/timing.h"

#include "shim/core/state/lock.h"

static struct timing timing;
static _Atomic int64_t loaded_at;
static _Atomic int64_t init_ns;
static int waiters;
static int64_t waiting_since;

/* Every process comes here, so it takes no lock. */
void timing_note_load(void)
{
    loaded_at = now_ns();
}

void timing_note_first_call(int64_t began, int64_t duration_ns)
{
    if (timing.first_call_at)
        return;
    lock_take(LOCK_STATE);
    if (!timing.first_call_at) {
        timing.loaded_at = loaded_at ? loaded_at : began;
        timing.driver_start_ns = duration_ns;
        timing.waited_first_ns = timing.waited_ns;
        timing.waited_ns = 0;
        timing.first_call_at = began;
    }
    lock_release(LOCK_STATE);
}

bool timing_saw_first_call(void)
{
    return timing.first_call_at != 0;
}

void timing_note_init(int64_t duration_ns)
{
    if (!init_ns)
        init_ns = duration_ns;
}

int64_t timing_init_ns(void)
{
    return init_ns;
}

int64_t timing_before_cuda_ns(void)
{
    return timing.first_call_at ? timing.first_call_at - timing.loaded_at : 0;
}

int64_t timing_since_first_call_ns(void)
{
    return timing.first_call_at ? now_ns() - timing.first_call_at : 0;
}

void timing_restart_in_standby(int64_t launched_at)
{
    for (int card = 0; card < MAX_CARDS; card++)
        timing.cards[card].background = true;
    timing.waited_ns = now_ns() - launched_at;
}

void timing_forget(void)
{
    memset(&timing, 0, sizeof timing);
    init_ns = 0;
    waiters = 0;
}

void timing_note_context(int card, struct card_timing made)
{
    lock_take(LOCK_STATE);
    if (card_bit(card) && !timing.cards[card].creation_ns)
        timing.cards[card] = made;
    lock_release(LOCK_STATE);
}

int timing_context_error(int card)
{
    lock_take(LOCK_STATE);
    int error = timing.cards[card].error;
    lock_release(LOCK_STATE);
    return error;
}

void timing_wait_begins(void)
{
    int64_t now = now_ns();
    lock_take(LOCK_STATE);
    if (waiters++ == 0)
        waiting_since = now;
    lock_release(LOCK_STATE);
}

void timing_wait_ends(void)
{
    int64_t now = now_ns();
    lock_take(LOCK_STATE);
    if (--waiters == 0)
        timing.waited_ns += now - waiting_since;
    lock_release(LOCK_STATE);
}

void timing_copy(struct timing *out)
{
    lock_take(LOCK_STATE);
    *out = timing;
    lock_release(LOCK_STATE);
}
