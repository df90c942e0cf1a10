#include "shim/lifecycle/process.h"

#include "common/batch/batch.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/futex_table.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"
#include "shim/core/state/timing.h"
#include "shim/core/task.h"
#include "shim/exit/exit.h"
#include "shim/learn/learning.h"
#include "shim/learn/queues.h"
#include "shim/lifecycle/report.h"
#include "shim/lifecycle/summary.h"
#include "shim/standby/launcher.h"
#include "shim/standby/standby.h"
#include "shim/start/early.h"
#include "shim/start/exit_order.h"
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
static _Atomic bool watches_exit;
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
    /* A child of a process that has not called cuInit may yet be a GPU program itself. */
    bool anew = early_after_fork_in_child();
    if (driver_is_up)
        cards_forget_in_child(anew);
    if (anew) {
        driver_is_up = watches_exit = false;
        exit_order_forget_in_child();
        timing_forget();
    }
}

/* daemon and forkpty fork inside the C library, past the shim's fork. */
static bool watch_forks(void)
{
    static _Atomic bool watching;
    return atomic_exchange(&watching, true) ||
           register_atfork(before_fork, NULL, in_forked_child, NULL) == 0;
}

static const char *why_nothing_was_deferred(void)
{
    struct outcome redirect = outcome_of(MECHANISM_REDIRECT);
    if (settings()->defer == DEFER_OFF)
        return "GPUFAST_DEFER=off";
    if (redirect.reason && !redirect.applied)
        return redirect.reason;
    return outcome_of(MECHANISM_CARDS).applied
               ? "the contexts were under way already"
               : "no cudaSetDevice that would make a context was seen";
}

static void at_exit(void)
{
    if (owner != getpid())
        return;
    static struct timing timing;
    enum exit_action action = LEAVE_TO_DRIVER;
    int saved_errno = errno;
    int64_t began = now_ns();
    int64_t deadline = patience();
    cards_finish(deadline);
    sigset_t before = signals_block();
    learning_save(true);
    timing_note_first_call(began, 0); /* after an early start, there may have been none */
    if (deadline) {
        record_outcome(MECHANISM_EXIT, false, "exit may have been called from a signal handler");
    } else {
        if (before_exit)
            before_exit();
        launcher_recommend();
        action = exit_end_contexts(!in_destructors && !early_was_begun());
    }
    record_outcome(MECHANISM_DEFER, false, why_nothing_was_deferred());
    timing_copy(&timing);
    struct savings saved = summary_savings(&timing, action);
    summary_print(&timing, saved);
    if (timing.driver_start_ns)
        batch_count((struct tally){saved.measured_ns + saved.estimated_ns,
                                   outcome_of(MECHANISM_STANDBY).applied});
    report_write(&timing, began, saved);
    if (action != HAND_OFF_ALL) /* whose helper holds the address space anyway */
        futex_table_await();
    signals_restore(&before);
    errno = saved_errno;
}

/* Where a library's constructor started the driver, at_exit runs right after this, among the
 * libraries' destructors. */
__attribute__((destructor)) static void note_destructors(void)
{
    in_destructors = true;
}

/* After the driver's own exit handlers, so that the shim's runs just before them. */
static void watch_exit(void)
{
    if (atomic_exchange(&watches_exit, true))
        return;
    sigset_t before = signals_block();
    exit_order_release();
    if (driver_started_here())
        atexit(at_exit);
    signals_restore(&before);
}

/* For an early start in a program that ends before its first CUDA call. */
static void stop_tasks(void)
{
    if (owner != getpid() || watches_exit)
        return;
    int64_t deadline = patience();
    early_finish(deadline);
    cards_finish(deadline);
    if (!deadline && early_was_begun())
        watch_exit();
}

static void after_driver_start(void)
{
    if (!settings()->enabled || atomic_exchange(&driver_is_up, true))
        return;
    sigset_t before = signals_block();
    log_bad_settings();
    if (symbols_why_dlsym_is_unseen())
        driver_note_unseen_calls(symbols_why_dlsym_is_unseen());
    if (watch_forks()) {
        owner = getpid();
        driver_set_started_here(true);
        int version = 0;
        int visible_cards = 0;
        driver.cuDriverGetVersion(&version);
        driver.cuDeviceGetCount(&visible_cards);
        usage_note_driver(version, visible_cards);
        keeper_note_start();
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
    CUresult result = early_admit_init();
    if (!driver_is_up && settings()->enabled) {
        futex_table_prepare(); /* before the driver's first thread */
        queues_limit();
    }
    if (result == CUDA_SUCCESS)
        result = init(flags);
    if (result == CUDA_SUCCESS) {
        timing_note_init(now_ns() - began);
        timing_note_first_call(began, now_ns() - began);
        after_driver_start();
    }
    if (driver_started_here() && !task_is_this_thread())
        watch_exit();
    return result;
}

static void start_early(int unused)
{
    (void)unused;
    if (early_start_driver())
        after_driver_start();
}

static void begin_early_start(void)
{
    /* exit runs the calling thread's destructors before any atexit handler (glibc 2.18 and later).
     */
    int (*at_thread_exit)(any_function, void *, void *) =
        (int (*)(any_function, void *, void *))symbols_named("__cxa_thread_atexit_impl").first;
    owner = getpid();
    if (at_thread_exit)
        at_thread_exit(stop_tasks, NULL, &owner);
    atexit(stop_tasks);
    signals_note_usual_mask();
    watch_forks();
    early_begin(start_early);
}

/* A standby is an early start that has ended before the launch. */
static void run_as_standby(void)
{
    standby_prepare();
    begin_early_start();
    early_wait();
    cards_wait_all("a standby");
    helper_path(); /* now, while nobody waits */
    int64_t launched_at = standby_await_job();
    settings_read_again();
    log_debug("%s runs in a standby", program_invocation_short_name);
    timing_restart_in_standby(launched_at);
    report_ask_driver();
}

void process_before_constructors(const void *caller)
{
    static _Atomic bool had_first;
    if (had_first ? !task_is_this_thread() : !getenv(BATCH_VARIABLE)) {
        had_first = true;
        return;
    }
    int saved_errno = errno;
    struct object object = object_at(caller);
    if (object.path && driver_is_file(object.path)) {
        /* The driver cannot start in its own _init, so a standby waits for the next library's. */
        if (had_first)
            exit_order_hold(&object);
    } else if (!atomic_exchange(&had_first, true)) {
        (standby_is_this_process() ? run_as_standby : launcher_try_standby)();
    }
    errno = saved_errno;
}

void process_load(void (*check_bindings)(void))
{
    int saved_errno = errno;
    before_exit = check_bindings;
    timing_note_load();
    if (standby_is_this_process()) /* no _init has stopped it, and it must not run the program */
        _exit(1);
    struct object program = object_main();
    if (!early_was_begun())
        redirect_static_runtime(&program);
    if (!early_was_begun() && early_is_wanted(&program))
        begin_early_start();
    errno = saved_errno;
}
