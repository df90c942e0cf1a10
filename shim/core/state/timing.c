#include "shim/core/state/timing.h"

#include "shim/core/state/lock.h"

static struct {
    struct timing timing;
    _Atomic int64_t init_ns;
    int64_t waiting_since;
    _Atomic int64_t loaded_at;
    int waiters;
} clocks;

/* Every process comes here, so it takes no lock. */
void timing_note_load(void)
{
    clocks.loaded_at = now_ns();
}

void timing_note_first_call(int64_t began, int64_t duration_ns)
{
    if (clocks.timing.first_call_at)
        return;
    lock_take(LOCK_STATE);
    if (!clocks.timing.first_call_at) {
        clocks.timing.loaded_at = clocks.loaded_at ? clocks.loaded_at : began;
        clocks.timing.driver_start_ns = duration_ns;
        clocks.timing.waited_first_ns = clocks.timing.waited_ns;
        clocks.timing.waited_ns = 0;
        clocks.timing.first_call_at = began;
    }
    lock_release(LOCK_STATE);
}

bool timing_saw_first_call(void)
{
    return clocks.timing.first_call_at != 0;
}

void timing_note_init(int64_t duration_ns)
{
    if (!clocks.init_ns)
        clocks.init_ns = duration_ns;
}

int64_t timing_init_ns(void)
{
    return clocks.init_ns;
}

int64_t timing_before_cuda_ns(void)
{
    return clocks.timing.first_call_at ? clocks.timing.first_call_at - clocks.timing.loaded_at : 0;
}

int64_t timing_since_first_call_ns(void)
{
    return clocks.timing.first_call_at ? now_ns() - clocks.timing.first_call_at : 0;
}

void timing_restart_in_standby(int64_t launched_at)
{
    for (int card = 0; card < MAX_CARDS; card++)
        clocks.timing.cards[card].background = true;
    clocks.timing.waited_ns = now_ns() - launched_at;
}

void timing_reset_in_child(void)
{
    memset(&clocks.timing, 0, sizeof clocks.timing);
    clocks.init_ns = 0;
    clocks.waiters = 0;
}

void timing_note_context(int card, struct card_timing made)
{
    lock_take(LOCK_STATE);
    if (card_bit(card) && !clocks.timing.cards[card].creation_ns)
        clocks.timing.cards[card] = made;
    lock_release(LOCK_STATE);
}

int timing_context_error(int card)
{
    lock_take(LOCK_STATE);
    int error = clocks.timing.cards[card].error;
    lock_release(LOCK_STATE);
    return error;
}

void timing_wait_begins(void)
{
    int64_t now = now_ns();
    lock_take(LOCK_STATE);
    if (clocks.waiters++ == 0)
        clocks.waiting_since = now;
    lock_release(LOCK_STATE);
}

void timing_wait_ends(void)
{
    int64_t now = now_ns();
    lock_take(LOCK_STATE);
    if (--clocks.waiters == 0)
        clocks.timing.waited_ns += now - clocks.waiting_since;
    lock_release(LOCK_STATE);
}

void timing_copy(struct timing *out)
{
    lock_take(LOCK_STATE);
    *out = clocks.timing;
    lock_release(LOCK_STATE);
}
