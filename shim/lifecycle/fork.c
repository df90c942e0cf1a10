/* What a fork must wait for, and what its child must forget. */
#include "shim/lifecycle/life.h"

#include "shim/copies/staging.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/signals.h"
#include "shim/core/state/timing.h"
#include "shim/kernels/ahead.h"
#include "shim/start/early.h"
#include "shim/track/before_init.h"
#include "shim/track/usage.h"

#include <stdatomic.h>
#include <unistd.h>

/* What pthread_atfork calls. That is linked statically, with a reference that musl lacks. */
int register_atfork(any_function before, any_function in_parent, any_function in_child,
                    void *library) __asm__("__register_atfork");

void process_await_tasks(const char *who)
{
    if (!(early_is_pending() || cards_any_pending() || ahead_is_pending()) ||
        process.owner != getpid())
        return;
    int64_t deadline = exit_deadline();
    early_wait_until(deadline);
    cards_wait_until(~(card_set)0, who, deadline);
    ahead_pause(deadline);
}

/* The driver must not be copied in mid-call, with locks that the child could never take. */
static void before_fork(void)
{
    process_await_tasks("fork");
    before_init_note(&shown.forks_first, 1);
}

/* Once a process has had a thread, fork holds a lock that exit needs too, so no signal handler may
 * run inside it. glibc 2.28 to 2.35 also run fork handlers under that lock, which cuInit takes. */
int process_fork(int (*real)(void))
{
    before_fork();
    if (!process.owner)
        return real();
    BLOCK_SIGNALS();
    return real();
}

static void in_any_forked_child(void)
{
    objects_reset_in_child();
    locks_reset_in_child();
}

void watch_loader_at_forks(void)
{
    register_atfork(objects_before_fork, objects_after_fork, in_any_forked_child, NULL);
}

static void reset_in_forked_child(void)
{
    driver_set_started_here(false);
    ahead_reset_in_child();
    staging_reset_in_child();
    /* A child of a process that has not called cuInit may yet be a GPU program itself. */
    bool anew = early_reset_in_child();
    if (process.driver_is_up)
        cards_reset_in_child(anew);
    if (anew) {
        process.driver_is_up = process.watches_exit = false;
        exit_order_reset_in_child();
        timing_reset_in_child();
    }
}

/* daemon and forkpty fork inside the C library, past the shim's fork. */
bool watch_forks(void)
{
    static _Atomic bool watches;
    return atomic_exchange(&watches, true) ||
           register_atfork(before_fork, NULL, reset_in_forked_child, NULL) == 0;
}
