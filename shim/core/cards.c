#include "shim/core/cards.h"

#include "common/settings/settings.h"
#include "common/system/host.h"
#include "shim/core/driver.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/log.h"
#include "shim/core/state/timing.h"
#include "shim/core/task.h"

#include <stdatomic.h>

#define FLAGS_KEPT 0x10000U
#define FLAGS_CLOSED 0x20000U

static struct card {
    struct task task;
    _Atomic(CUcontext) context;
    const void *_Atomic on_behalf_of;
    _Atomic unsigned flags; /* FLAGS_KEPT and those to set, or FLAGS_CLOSED once it is too late */
    _Atomic bool holds_reference;
    _Atomic bool takes_flags;
    _Atomic bool is_unclaimed;
} cards[MAX_CARDS];

/* The cards whose task nobody has seen end. Each holds the driver calls. */
static _Atomic card_set started;

enum cause cards_why_not(int card)
{
    if (!card_bit(card))
        return CAUSE_HIGH_ORDINAL;
    if (host_limits_address_space())
        return CAUSE_ADDRESS_SPACE_LIMIT;
    return why_no_background_context(driver_attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, -1),
                                     driver_unseen_calls(), host_debugger_attached());
}

bool cards_is_done(int card)
{
    return card_bit(card) && cards[card].task.state == TASK_DONE;
}

static bool any_pending(card_set among)
{
    for (card_set rest = started & among; rest; rest &= rest - 1)
        if (task_is_pending(&cards[__builtin_ctzll(rest)].task))
            return true;
    return false;
}

bool cards_any_pending(void)
{
    return any_pending(started);
}

static void make_context(int index)
{
    struct card *card = &cards[index];
    CUcontext context = NULL;
    int64_t began = now_ns();
    driver_apply_sync_policy(index);
    CUresult result = driver.cuDevicePrimaryCtxRetain(&context, index);
    timing_note_context(index,
                        (struct card_timing){now_ns() - began, card->task.background, (int)result});
    log_debug("card %d: cuDevicePrimaryCtxRetain gave %d", index, (int)result);
    /* After a failure the runtime's first use tries again, and reports the error itself. */
    card->holds_reference = result == CUDA_SUCCESS;
    if (result == CUDA_SUCCESS)
        card->context = context;
    unsigned flags = atomic_exchange(&card->flags, FLAGS_CLOSED);
    if (flags & FLAGS_KEPT)
        result = driver.cuDevicePrimaryCtxSetFlags(
            index, sync_context_flags(settings(), index, flags & ~FLAGS_KEPT));
    if ((flags & FLAGS_KEPT) && result != CUDA_SUCCESS)
        log_warning(
            "card %d: cuDevicePrimaryCtxSetFlags gave %d, so the program's flags are not in force",
            index, (int)result);
}

/* Sets the flags that the card has anyway: an error must show while the caller can still get it. */
static bool takes_flags(int index)
{
    unsigned flags = 0;
    int active = 0;
    return driver.cuDevicePrimaryCtxGetState(index, &flags, &active) == CUDA_SUCCESS &&
           driver.cuDevicePrimaryCtxSetFlags(index, flags & ~(unsigned)CU_CTX_MAP_HOST) ==
               CUDA_SUCCESS;
}

static bool start(int index, const void *on_behalf_of, bool is_unclaimed)
{
    struct card *card = &cards[index];
    lock_take(LOCK_STATE);
    bool first = card->task.state == TASK_NEW && !(started & card_bit(index));
    if (first) {
        driver_call_holds++;
        started |= card_bit(index);
    }
    if (first || (card->is_unclaimed && !is_unclaimed)) {
        card->on_behalf_of = on_behalf_of;
        card->is_unclaimed = is_unclaimed;
    }
    lock_release(LOCK_STATE);
    if (first)
        card->takes_flags = takes_flags(index);
    /* Any thread may be the one to start it, so that none returns before the task is pending. */
    if (task_start(&card->task, make_context, index))
        return true;
    if (first)
        task_cancel(&card->task);
    return task_is_pending(&card->task);
}

bool cards_start(int index, const void *on_behalf_of)
{
    return start(index, on_behalf_of, false);
}

bool cards_start_ahead(int index)
{
    return start(index, NULL, true);
}

bool cards_started_ahead(int index)
{
    return card_bit(index) && cards[index].is_unclaimed;
}

void cards_release_unclaimed(void)
{
    for (int index = 0; index < MAX_CARDS; index++) {
        if (!atomic_exchange(&cards[index].is_unclaimed, false))
            continue;
        task_cancel(&cards[index].task);
        cards_wait(card_bit(index), "a context that is not needed");
        if (atomic_exchange(&cards[index].holds_reference, false))
            driver.cuDevicePrimaryCtxRelease(index);
    }
}

bool cards_keep_flags(int index, unsigned flags)
{
    /* Not those for core dumps, which the driver may refuse. */
    enum { SCHEDULE_AND_STACK_FLAGS = 0x1f };
    if (!any_pending(card_bit(index)) || !cards[index].takes_flags ||
        flags > SCHEDULE_AND_STACK_FLAGS)
        return false;
    for (unsigned old = cards[index].flags; old != FLAGS_CLOSED;)
        if (atomic_compare_exchange_weak(&cards[index].flags, &old, flags | FLAGS_KEPT))
            return true;
    return false;
}

void cards_wait_until(card_set wanted, const char *who, int64_t deadline)
{
    bool waits = any_pending(wanted);
    if (waits) {
        log_debug("%s waits for a context", who);
        timing_wait_begins();
    }
    for (card_set rest = started & wanted; rest; rest &= rest - 1) {
        int index = __builtin_ctzll(rest);
        task_wait(&cards[index].task, deadline);
        if (cards_is_done(index) &&
            (atomic_fetch_and(&started, ~card_bit(index)) & card_bit(index)))
            driver_call_holds--;
    }
    if (waits)
        timing_wait_ends();
}

void cards_wait(card_set wanted, const char *who)
{
    cards_wait_until(wanted, who, 0);
}

void cards_wait_all(const char *who)
{
    cards_wait_until(started, who, 0);
}

void cards_finish(int64_t deadline)
{
    for (int i = 0; i < MAX_CARDS; i++)
        task_cancel(&cards[i].task);
    cards_wait_until(started, "exit", deadline);
}

void cards_reset_in_child(bool anew)
{
    driver_call_holds -= __builtin_popcountll(started);
    started = 0;
    for (int i = 0; i < MAX_CARDS; i++)
        cards[i] = (struct card){.task.state = anew ? TASK_NEW : TASK_DONE};
}

void cards_before_retain(int index)
{
    int fresh = TASK_NEW;
    if (card_bit(index))
        atomic_compare_exchange_strong(&cards[index].task.state, &fresh, TASK_DONE);
    cards_wait(card_bit(index), "cuDevicePrimaryCtxRetain");
}

void cards_after_retain(int index, CUcontext context, const void *caller)
{
    if (!card_bit(index))
        return;
    struct card *card = &cards[index];
    card->context = context;
    if ((atomic_exchange(&card->is_unclaimed, false) || card->on_behalf_of == caller) &&
        atomic_exchange(&card->holds_reference, false))
        driver.cuDevicePrimaryCtxRelease(index);
}

void cards_after_reset(int index, bool dropped_a_reference)
{
    if (card_bit(index) && atomic_exchange(&cards[index].holds_reference, false) &&
        !(dropped_a_reference && cards[index].on_behalf_of))
        driver.cuDevicePrimaryCtxRelease(index);
}

void cards_note_primary(int index, CUcontext context)
{
    cards[index].context = context;
}

bool cards_is_primary(CUcontext context)
{
    for (int i = 0; i < MAX_CARDS; i++)
        if (cards[i].context == context)
            return true;
    return false;
}
