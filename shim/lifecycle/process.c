#include "shim/lifecycle/process.h"

#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"
#include "shim/core/state/timing.h"
#include "shim/exit/exit.h"
#include "shim/lifecycle/report.h"
#include "shim/lifecycle/summary.h"
#include "shim/start/early.h"
#include "shim/start/keeper_client.h"
#include "shim/start/named_cards.h"
#include "shim/start/redirect.h"
#include "shim/track/record.h"
#include "shim/track/usage.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* What pthread_atfork calls. That is linked in statically, with a reference that musl cannot meet.
 */
int register_atfork(any_function before, any_function in_parent, any_function in_child,
                    void *library) __asm__("__register_atfork");

static _Atomic bool driver_is_up;
static _Atomic pid_t owner; /* also tells a child that was made past the fork handlers */
static _Atomic bool in_destructors;
static void (*_Atomic before_exit)(void);

/* In a signal handler, a task may be waiting for a lock that the interrupted code holds. */
static int64_t patience(void)
{
    return signals_maybe_in_handler() ? now_ns() + 2000000000 : 0;
}

void process_await_tasks(const char *who)
{
    if (!(early_is_pending() || cards_any_pending()) || owner != getpid())
        return;
    int64_t deadline = patience();
    early_wait_until(deadline);
    cards_wait_until(~(card_set)0, who, deadline);
}

/* The driver must not be copied in mid-call, with locks that the child could never take. */
static void before_fork(void)
{
    usage_note_fork();
    process_await_tasks("fork");
}

/* Once a process has had a thread, fork holds a lock that exit needs too, so no signal handler may
 * run inside it. glibc 2.28 to 2.35 also run fork handlers under that lock, which cuInit takes. */
int process_fork(int (*real)(void))
{
    before_fork();
    if (!owner)
        return real();
    sigset_t before = signals_block();
    int child = real();
    signals_restore(&before);
    return child;
}

static void in_forked_child(void)
{
    locks_reset_in_child();
    driver_set_started_here(false);
    /* A child of a process that has not started the driver may yet be a GPU program itself. */
    if (driver_is_up)
        cards_forget_in_child();
    early_after_fork_in_child();
}

/* daemon and forkpty fork inside the C library, past the shim's fork. */
static bool watch_forks(void)
{
    static _Atomic bool watching;
    return atomic_exchange(&watching, true) ||
           register_atfork(before_fork, NULL, in_forked_child, NULL) == 0;
}

/* Must come before the driver's own exit handlers, which cuInit may be registering right now. */
static void stop_tasks(void)
{
    if (owner != getpid())
        return;
    int64_t deadline = patience();
    early_finish(deadline);
    cards_finish(deadline);
}

static void at_exit(void)
{
    if (owner != getpid())
        return;
    static struct timing timing;
    int saved_errno = errno;
    int64_t began = now_ns();
    int64_t deadline = patience();
    cards_finish(deadline);
    sigset_t before = signals_block();
    timing_note_first_call(began, 0); /* after an early start, there may have been none */
    if (deadline) {
        record_outcome(MECHANISM_EXIT, false, "exit may have been called from a signal handler");
    } else {
        if (before_exit)
            before_exit();
        exit_end_contexts(keeper_renew(), !in_destructors && !early_was_begun());
    }
    record_outcome(MECHANISM_DEFER, false,
                   settings()->defer == DEFER_OFF
                       ? "GPUFAST_DEFER=off"
                       : "no cudaSetDevice that would make a context was seen");
    timing_copy(&timing);
    summary_print(&timing);
    report_write(&timing, began);
    signals_restore(&before);
    errno = saved_errno;
}

/* Where a library's constructor started the driver, at_exit runs right after this, among the
 * libraries' destructors. */
__attribute__((destructor)) static void note_destructors(void)
{
    in_destructors = true;
}

static void after_driver_start(void)
{
    if (!settings()->enabled || atomic_exchange(&driver_is_up, true))
        return;
    sigset_t before = signals_block();
    log_bad_settings();
    if (symbols_why_dlsym_is_unseen())
        driver_note_unseen_calls(symbols_why_dlsym_is_unseen());
    /* Registered after the driver's own exit handlers, so this one runs just before them. */
    if (watch_forks() && atexit(at_exit) == 0) {
        owner = getpid();
        driver_set_started_here(true);
        report_ask_driver();
        if (!early_is_cancelled())
            named_cards_start(early_was_begun());
    }
    signals_restore(&before);
}

CUresult process_init_driver(CUresult (*init)(unsigned), unsigned flags)
{
    int64_t began = now_ns();
    if (!timing_saw_first_call())
        signals_note_usual_mask();
    CUresult result = early_admits(true) ? init(flags) : CUDA_ERROR_NOT_INITIALIZED;
    if (result == CUDA_SUCCESS) {
        timing_note_first_call(began, now_ns() - began);
        after_driver_start();
    }
    return result;
}

static void start_early(int unused)
{
    (void)unused;
    if (early_start_driver())
        after_driver_start();
}

/* exit() runs the calling thread's destructors before any atexit handler (glibc 2.18 and later). */
static void stop_tasks_first_at_exit(void)
{
    int (*at_thread_exit)(any_function, void *, void *) =
        (int (*)(any_function, void *, void *))symbols_named("__cxa_thread_atexit_impl").first;
    owner = getpid();
    if (at_thread_exit)
        at_thread_exit(stop_tasks, NULL, &owner);
    atexit(stop_tasks);
}

void process_load(void (*check_bindings)(void))
{
    int saved_errno = errno;
    before_exit = check_bindings;
    timing_note_load();
    struct object program = object_main();
    redirect_static_runtime(&program);
    if (early_is_wanted(&program) && watch_forks()) {
        signals_note_usual_mask();
        stop_tasks_first_at_exit();
        early_begin(start_early);
    }
    errno = saved_errno;
}
