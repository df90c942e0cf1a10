/* The end of the process: the shim's threads stop, the contexts go, and the run is accounted for.
 */
#include "shim/lifecycle/life.h"

#include "shim/copies/staging.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/core/state/futex_table.h"
#include "shim/core/state/signals.h"
#include "shim/exit/exit.h"
#include "shim/kernels/kernels.h"
#include "shim/learn/learning.h"
#include "shim/lifecycle/report.h"
#include "shim/lifecycle/summary.h"
#include "shim/python/python.h"
#include "shim/start/early.h"
#include "shim/track/record.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
    _Atomic bool in_destructors;
    _Atomic bool accounted;
} ending;

/* In a signal handler, a task may be waiting for a lock that the interrupted code holds. */
int64_t exit_deadline(void)
{
    return signals_maybe_in_handler() ? now_ns() + 2000000000 : 0;
}

static enum cause why_nothing_was_deferred(void)
{
    struct outcome redirect = outcome_of(MECHANISM_REDIRECT);
    if (settings()->defer == DEFER_OFF)
        return CAUSE_DEFER_OFF;
    if (redirect.cause && !redirect.applied)
        return redirect.cause;
    return outcome_of(MECHANISM_CARDS).applied ? CAUSE_CONTEXTS_UNDER_WAY : CAUSE_NO_SET_DEVICE;
}

/* Leaves the run's profile, summary and record. It calls the driver only after a hand-off. */
static void account_for_run(int64_t exit_began, enum exit_action action)
{
    static struct timing timing;
    if (atomic_exchange(&ending.accounted, true))
        return;
    record_outcome(MECHANISM_DEFER, false, why_nothing_was_deferred());
    timing_copy(&timing);
    python_finish();
    staging_finish();
    struct savings saved = summary_savings(&timing, action);
    summary_print(&timing, saved);
    launch_report_run();
    if (timing.driver_start_ns || python_totals().counts)
        summary_tell_batch(&timing, saved);
    if (driver_started_here() || process.owner)
        report_write(&timing, exit_began, saved);
}

/* For a Python run that has had its imports ahead, or could have. If it has used a card, at_exit
 * has come first. */
void account_for_imports(void)
{
    KEEP_ERRNO();
    if (python_totals().counts)
        account_for_run(now_ns(), LEAVE_TO_DRIVER);
}

static void at_exit(void)
{
    if (process.owner != getpid())
        return;
    enum exit_action action = LEAVE_TO_DRIVER;
    KEEP_ERRNO();
    int64_t began = now_ns();
    int64_t deadline = exit_deadline();
    cards_finish(deadline);
    ahead_pause(deadline);
    BLOCK_SIGNALS();
    if (!deadline && process.before_exit)
        process.before_exit();
    learning_finish();
    kernels_finish();
    timing_note_first_call(began, 0); /* after an early start, there may have been none */
    if (deadline)
        record_outcome(MECHANISM_EXIT, false, CAUSE_EXIT_IN_HANDLER);
    else
        action = exit_end_contexts(!ending.in_destructors && !early_was_begun());
    account_for_run(began, action);
    if (action != HAND_OFF_ALL) /* whose helper holds the address space anyway */
        futex_table_await();
}

/* No hand-off, which calls the driver: a watchdog ends this way while a thread is stuck in it. */
void process_end_abruptly(void)
{
    if (!driver_started_here() || process.owner != getpid() || ending.accounted ||
        signals_on_alternate_stack())
        return;
    BLOCK_SIGNALS();
    int64_t began = now_ns();
    learning_finish();
    kernels_finish();
    timing_note_first_call(began, 0);
    record_outcome(MECHANISM_EXIT, false, CAUSE_ABRUPT_END);
    account_for_run(began, LEAVE_TO_DRIVER);
}

/* Where a library's constructor started the driver, at_exit runs right after this, among the
 * libraries' destructors. */
__attribute__((destructor)) static void note_destructors(void)
{
    ending.in_destructors = true;
}

/* After the driver's own exit handlers, so that the shim's runs just before them. */
void watch_exit(void)
{
    if (atomic_exchange(&process.watches_exit, true))
        return;
    BLOCK_SIGNALS();
    exit_order_release();
    if (driver_started_here())
        atexit(at_exit);
}

/* For an early start in a program that ends before its first CUDA call. */
void stop_tasks(void)
{
    if (process.owner != getpid() || process.watches_exit)
        return;
    int64_t deadline = exit_deadline();
    early_finish(deadline);
    cards_finish(deadline);
    ahead_pause(deadline);
    if (!deadline && early_was_begun())
        watch_exit();
}
