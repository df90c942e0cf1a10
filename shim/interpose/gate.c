#include "shim/interpose/gate.h"

#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/start/deferral.h"
#include "shim/start/early.h"

#include <dlfcn.h>

struct gate_entry {
    void *_Atomic direct; /* where the stub may jump by itself, or NULL; the assembly reads it */
    void *_Atomic next;   /* set last: the fields below are valid once it is */
    const struct hook *_Atomic hook;
    _Atomic enum wait_rule wait;
};
_Static_assert(sizeof(struct gate_entry) == 1 << GATE_ENTRY_SHIFT, "the stubs index by a shift");

struct gate_entry gate_entries[GATE_POOL_SIZE];
extern char gate_pool[GATE_POOL_SIZE][GATE_STUB_SIZE];

/* A runtime looks up about a thousand functions. A link is an entry's index plus one, or 0. */
static struct {
    _Atomic unsigned used;
    _Atomic uint16_t newest[509];
    uint16_t older[GATE_POOL_SIZE];
} pool;

/* Keyed by the real pointer, so each version and per-thread-stream variant has its own entry.
 * Two threads may both add one, which only costs a stub. */
void *gate_stub(void *next, const struct hook *hook, enum wait_rule wait)
{
    size_t bucket = (uintptr_t)next / 16 % COUNT_OF(pool.newest);
    for (unsigned link = pool.newest[bucket]; link; link = pool.older[link - 1])
        if (gate_entries[link - 1].next == next && gate_entries[link - 1].hook == hook)
            return gate_pool[link - 1];
    unsigned index = pool.used < GATE_POOL_SIZE ? pool.used++ : GATE_POOL_SIZE;
    if (index >= GATE_POOL_SIZE) {
        driver_note_unseen_calls(CAUSE_OUT_OF_STUBS);
        cards_wait_all("a function without a stub");
        return next;
    }
    struct gate_entry *entry = &gate_entries[index];
    entry->hook = hook;
    entry->wait = wait;
    entry->direct = hook ? NULL : next;
    entry->next = next;
    pool.older[index] = pool.newest[bucket];
    pool.newest[bucket] = (uint16_t)(index + 1);
    return gate_pool[index];
}

const void *gate_real(const void *address)
{
    for (size_t index = 0;
         (index = ((uintptr_t)address - (uintptr_t)gate_pool) / GATE_STUB_SIZE) < GATE_POOL_SIZE &&
         gate_entries[index].next;)
        address = gate_entries[index].next;
    return address;
}

static const char *name_for_log(const void *function)
{
    Dl_info symbol = {0};
    if (settings()->log == LOG_DEBUG)
        dladdr(function, &symbol);
    return symbol.dli_sname ? symbol.dli_sname : "a driver call";
}

static void wait_for_contexts(enum wait_rule rule, const void *function)
{
    CUdevice card = 0;
    /* A runtime that is selecting a card looks at no other, and asks for the current context only
     * on its way to the cuDevicePrimaryCtxRetain that the shim refuses. */
    if (rule >= WAIT_NONE || (rule == WAIT_CURRENT && deferral_under_way()))
        return;
    if (deferral_under_way())
        rule = WAIT_OWN_CARD;
    if (!cards_any_pending())
        cards_wait_all("a driver call"); /* only joins the threads */
    else if (rule != WAIT_ALL && driver.cuCtxGetDevice(&card) == CUDA_SUCCESS)
        cards_wait(card_bit(card), name_for_log(function));
    else if (!deferral_under_way())
        cards_wait_all(name_for_log(function));
}

static CUresult not_initialized(void)
{
    return CUDA_ERROR_NOT_INITIALIZED;
}

any_function gate_enter(unsigned index, const void *caller, const uintptr_t *arguments)
{
    KEEP_ERRNO();
    const struct gate_entry *entry = &gate_entries[index];
    const struct hook *hook = entry->hook;
    void *real = entry->next;
    if (driver_call_holds && early_renew_driver())
        real = driver_translate(real);
    any_function next = hook && hook->body ? hook->body : (any_function)real;
    if (driver_call_holds && entry->wait < WAIT_NEVER) {
        if (early_admits_call(entry->wait != WAIT_ALL && entry->wait != WAIT_DRIVER))
            wait_for_contexts(entry->wait, real);
        else
            next = (any_function)not_initialized;
    }
    hooked_call = (struct hooked_call){hook, (any_function)real,
                                       entry->wait == WAIT_INNER ? hooked_call.caller : caller};
    if (hook && hook->watcher && next != (any_function)not_initialized)
        hook->watcher(arguments);
    return next;
}
