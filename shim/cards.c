#include "cards.h"

#include "driver.h"
#include "gate.h"
#include "host.h"
#include "log.h"
#include "record.h"
#include "threads.h"
#include "wait/policy.h"

#include <dlfcn.h>
#include <errno.h>

enum card_state { CARD_NEW, CARD_QUEUED, CARD_STARTING, CARD_SETTLED };

struct card {
    CUcontext context;
    const void *heir;
    pthread_t thread;
    enum card_state state;
    unsigned flags;
    bool has_flags;
    bool holds_reference;
    bool joinable;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t settled = PTHREAD_COND_INITIALIZER;
static struct card cards[MAX_CARDS];
static _Atomic card_set pending;
static bool closed;
static THREAD_LOCAL bool making_context;

void cards_lock(void)
{
    pthread_mutex_lock(&lock);
}

void cards_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

const char *cards_obstacle(int card)
{
    if (!card_bit(card))
        return "the card's ordinal is past 63";
    if (gate_bypass())
        return gate_bypass();
    if (host_tool_attached())
        return "a debugger, profiler or sanitizer is attached";
    if (driver_attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, -1) != CU_COMPUTEMODE_DEFAULT)
        return "the card is in exclusive or prohibited mode";
    return NULL;
}

bool cards_is_settled(int card)
{
    cards_lock();
    bool is_settled = card_bit(card) && cards[card].state == CARD_SETTLED;
    cards_unlock();
    return is_settled;
}

/* A thread that is making a context sees none as pending: it would wait for itself. */
bool cards_any_pending(void)
{
    return pending && !making_context;
}

/* With the lock held. */
static void settle(int index)
{
    cards[index].state = CARD_SETTLED;
    pending &= ~card_bit(index);
    gate_holds--;
    pthread_cond_broadcast(&settled);
}

/* With the lock held, which it lets go of meanwhile. */
static void make_context(int index, bool background)
{
    struct card *card = &cards[index];
    card->state = CARD_STARTING;
    cards_unlock();
    making_context = true;
    CUcontext context = NULL;
    int64_t began = now_ns();
    policy_apply(index);
    CUresult result = driver.cuDevicePrimaryCtxRetain(&context, index);
    record_card(index, (struct card_record){now_ns() - began, background, (int)result});
    log_debug("card %d: Retain gave %d", index, (int)result);
    making_context = false;
    cards_lock();
    /* After a failure the runtime's first use tries again, and reports the error itself. */
    card->holds_reference = result == CUDA_SUCCESS;
    if (card->holds_reference)
        card->context = context;
    if (card->has_flags)
        driver.cuDevicePrimaryCtxSetFlags(index, policy_flags(index, card->flags));
    settle(index);
}

static void *card_thread(void *argument)
{
    struct card *card = argument;
    /* A thread's first driver call needs the loader's lock. While a constructor holds it, this
     * thread stops here, with the card still queued, and whoever needs the context makes it. */
    Dl_info unused;
    CUcontext none = NULL;
    dladdr(argument, &unused);
    driver.cuInit(0);
    driver.cuCtxGetCurrent(&none);

    cards_lock();
    if (card->state == CARD_QUEUED) {
        card->joinable = true;
        make_context((int)(card - cards), true);
    } else {
        pthread_detach(pthread_self());
    }
    cards_unlock();
    return NULL;
}

bool cards_start(int index, const void *heir)
{
    struct card *card = &cards[index];
    cards_lock();
    if (card->state == CARD_NEW && !closed && thread_start(&card->thread, card_thread, card)) {
        card->state = CARD_QUEUED;
        card->heir = heir;
        pending |= card_bit(index);
        gate_holds++;
    }
    bool started = pending & card_bit(index);
    cards_unlock();
    return started;
}

bool cards_keep_flags(int index, unsigned flags)
{
    cards_lock();
    bool kept = pending & card_bit(index);
    if (kept) {
        cards[index].has_flags = true;
        cards[index].flags = flags;
    }
    cards_unlock();
    return kept;
}

void cards_wait(card_set wanted, const char *who)
{
    if (!cards_any_pending() || !(pending & wanted))
        return;
    int saved_errno = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    log_debug("%s waits for a context", who);
    record_wait_begins();
    cards_lock();
    wanted &= pending;
    for (int i = 0; i < MAX_CARDS; i++)
        if ((wanted & card_bit(i)) && cards[i].state == CARD_QUEUED)
            make_context(i, false);
    while (pending & wanted)
        pthread_cond_wait(&settled, &lock);
    cards_unlock();
    record_wait_ends();
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

void cards_wait_all(const char *who)
{
    cards_wait(pending, who);
}

void cards_finish(void)
{
    cards_lock();
    closed = true;
    for (int i = 0; i < MAX_CARDS; i++)
        if (cards[i].state == CARD_QUEUED)
            settle(i);
    cards_unlock();
    cards_wait_all("exit");
    /* A thread's end runs driver code too, which must not meet the driver's own exit. */
    for (int i = 0; i < MAX_CARDS && !making_context; i++)
        if (cards[i].joinable) {
            cards[i].joinable = false;
            pthread_join(cards[i].thread, NULL);
        }
}

void cards_before_retain(int index)
{
    cards_lock();
    if (card_bit(index) && cards[index].state == CARD_NEW)
        cards[index].state = CARD_SETTLED;
    cards_unlock();
    cards_wait(card_bit(index), "cuDevicePrimaryCtxRetain");
}

void cards_after_retain(int index, CUcontext context, const void *caller)
{
    if (!card_bit(index))
        return;
    struct card *card = &cards[index];
    cards_lock();
    card->context = context;
    bool inherited = card->holds_reference && card->heir == caller;
    if (inherited)
        card->holds_reference = false;
    cards_unlock();
    if (inherited)
        driver.cuDevicePrimaryCtxRelease(index);
}

void cards_after_reset(int index, bool dropped_a_reference)
{
    if (!card_bit(index))
        return;
    struct card *card = &cards[index];
    cards_lock();
    bool left_over = card->holds_reference && !(dropped_a_reference && card->heir);
    card->holds_reference = false;
    cards_unlock();
    if (left_over)
        driver.cuDevicePrimaryCtxRelease(index);
}

void cards_note_primary(int index, CUcontext context)
{
    cards_lock();
    cards[index].context = context;
    cards_unlock();
}

bool cards_is_primary(CUcontext context)
{
    bool found = false;
    cards_lock();
    for (int i = 0; i < MAX_CARDS && !found; i++)
        found = cards[i].context == context;
    cards_unlock();
    return found;
}

void cards_forget_threads(void)
{
    gate_holds -= __builtin_popcountll(pending);
    pending = 0;
    closed = true;
    for (int i = 0; i < MAX_CARDS; i++)
        cards[i] = (struct card){.state = CARD_SETTLED};
}
