#include "shim/lifecycle/process.h"

#include "common/batch/batch.h"
#include "shim/copies/staging.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/futex_table.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"
#include "shim/core/state/timing.h"
#include "shim/core/task.h"
#include "shim/exit/exit.h"
#include "shim/kernels/kernels.h"
#include "shim/learn/driver_search.h"
#include "shim/learn/learning.h"
#include "shim/learn/queues.h"
#include "shim/lifecycle/report.h"
#include "shim/python/python.h"
#include "shim/standby/standby.h"
#include "shim/start/deferral.h"
#include "shim/start/early.h"
#include "shim/start/keeper_client.h"
#include "shim/start/named_cards.h"
#include "shim/track/before_init.h"
#include "shim/track/record.h"
#include "shim/track/streams.h"
#include "shim/track/usage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* What pthread_atfork calls. That is linked statically, with a reference that musl lacks. */
int register_atfork(any_function before, any_function in_parent, any_function in_child,
                    void *library) __asm__("__register_atfork");

static struct {
    _Atomic bool driver_is_up;
    _Atomic bool in_destructors;
    _Atomic bool accounted;
    _Atomic bool is_parking; /* a standby asks the server before it makes a context */
    _Atomic pid_t owner;     /* also tells a child that was made past the fork handlers */
    _Atomic bool watches_exit;
    _Atomic bool watches_forks;
    _Atomic bool saw_library;
    _Atomic bool is_past_standby; /* it has asked for one, or is in no batch */
    _Atomic bool awaits_main;
    void (*_Atomic before_exit)(void);
} process;

/* In a signal handler, a task may be waiting for a lock that the interrupted code holds. */
static int64_t exit_deadline(void)
{
    return signals_maybe_in_handler() ? now_ns() + 2000000000 : 0;
}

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
static bool watch_forks(void)
{
    return atomic_exchange(&process.watches_forks, true) ||
           register_atfork(before_fork, NULL, reset_in_forked_child, NULL) == 0;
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
    if (atomic_exchange(&process.accounted, true))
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
static void account_for_imports(void)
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
        action = exit_end_contexts(!process.in_destructors && !early_was_begun());
    account_for_run(began, action);
    if (action != HAND_OFF_ALL) /* whose helper holds the address space anyway */
        futex_table_await();
}

/* No hand-off, which calls the driver: a watchdog ends this way while a thread is stuck in it. */
void process_end_abruptly(void)
{
    if (!driver_started_here() || process.owner != getpid() || process.accounted ||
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
    process.in_destructors = true;
}

/* After the driver's own exit handlers, so that the shim's runs just before them. */
static void watch_exit(void)
{
    if (atomic_exchange(&process.watches_exit, true))
        return;
    BLOCK_SIGNALS();
    exit_order_release();
    if (driver_started_here())
        atexit(at_exit);
}

/* For an early start in a program that ends before its first CUDA call. */
static void stop_tasks(void)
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

static void on_new_use(void)
{
    learning_save();
    queues_check();
}

static void after_driver_start(void)
{
    if (!settings()->enabled || atomic_exchange(&process.driver_is_up, true))
        return;
    BLOCK_SIGNALS();
    log_bad_settings();
    if (symbols_why_dlsym_is_unseen())
        driver_note_unseen_calls(symbols_why_dlsym_is_unseen());
    if (watch_forks()) {
        process.owner = getpid();
        driver_set_started_here(true);
        usage_note_driver();
        driver_listen_to_use(on_new_use);
        keeper_note_start();
        report_ask_driver();
        if (!early_is_cancelled() && !process.is_parking)
            named_cards_start(named_cards_wanted(early_was_begun()));
        if (!early_is_cancelled())
            kernels_start(process.is_parking && launch_is_python());
    }
}

CUresult process_init_driver(CUresult (*init)(unsigned), unsigned flags)
{
    int64_t began = now_ns();
    bool first = !timing_saw_first_call();
    python_see_driver_start();
    if (first)
        signals_note_usual_mask();
    CUresult result = early_admit_init();
    bool starts_driver = !process.driver_is_up && settings()->enabled;
    if (starts_driver) {
        before_init_end();
        if (usage_is_observed() && driver_search_finds_other(driver_object()))
            before_init_note(&shown.own_driver, 1);
        driver_mark_files();
        futex_table_prepare(); /* before the driver's first thread */
        queues_limit();
    }
    if (result == CUDA_SUCCESS)
        result = starts_driver ? deferral_init_driver(init, flags) : init(flags);
    if (result == CUDA_SUCCESS) {
        timing_note_init(now_ns() - began);
        timing_note_first_call(began, now_ns() - began);
        after_driver_start();
    }
    if (driver_started_here() && !task_is_this_thread())
        watch_exit();
    if (first)
        driver_announce_use();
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
    /* exit runs the calling thread's destructors before any atexit handler, from glibc 2.18 on. */
    int (*at_thread_exit)(any_function, void *, void *) =
        (int (*)(any_function, void *, void *))symbols_named("__cxa_thread_atexit_impl").first;
    process.owner = getpid();
    if (at_thread_exit)
        at_thread_exit(stop_tasks, NULL, &process.owner);
    atexit(stop_tasks);
    signals_note_usual_mask();
    watch_forks();
    early_begin(start_early);
}

/* A standby is an early start that has ended before the launch. */
static void start_driver_in_standby(void)
{
    process.is_parking = true;
    begin_early_start();
    early_wait();
    process.is_parking = false;
    helper_path(); /* now, while nobody waits */
}

static void note_start(void)
{
    before_init_note_namespaces();
    driver_search_note_start();
    usage_note_start();
}

static void begin_run_in_standby(int64_t launched_at)
{
    settings_read_again();
    if (probation_is_on()) { /* a Python run, whose template was forked for another script */
        learning_begin_again();
        usage_forget_template();
        if (!driver_started_here())
            record_forget(MECHANISM_EARLY);
        note_start();
        if (driver_started_here())
            kernels_start(false);
    }
    log_debug("%s runs in a standby", program_invocation_short_name);
    before_init_note_variables();
    timing_note_load();
    timing_restart_in_standby(launched_at);
    if (driver_started_here())
        report_ask_driver();
}

static void try_standby(void)
{
    static const struct standby_calls CALLS = {start_driver_in_standby, begin_run_in_standby};
    if (!settings()->enabled || settings()->level < LEVEL_MAX)
        return;
    if (python_launch(&CALLS, account_for_imports) || !launch_ask(&CALLS, NULL) || !template_fork())
        return;
    template_describe((struct template_facts){0});
    template_serve(NULL, -1);
    standby_start();
    standby_await_job();
    standby_accept();
}

static void before_main(void)
{
    timing_note_load();
    struct object program = object_main();
    if (!early_was_begun())
        redirect_static_runtime(&program);
    if (!(getenv("GPUFAST_EARLY") || getenv("GPUFAST_LEVEL") || getenv("GPUFAST_REPORT")) ||
        !settings()->enabled)
        return;
    note_start();
    if (python_is_about_to_fork())
        record_outcome(MECHANISM_EARLY, false, CAUSE_FORKS_TEMPLATE);
    else if (!early_was_begun() && early_is_wanted(&program))
        begin_early_start();
}

/* A library that is loaded while the driver is up, or is starting. */
static void look_at_library(const struct object *library)
{
    if (task_is_this_thread()) {
        if (driver_is_file(library->path))
            exit_order_hold(library);
        return;
    }
    if (usage_is_observed())
        streams_look_at(library);
    ahead_continue(0);
    if (early_was_begun() && !timing_saw_first_call() && driver_search_finds_other(library)) {
        before_init_note(&shown.own_driver, 1);
        early_warn("it loads another libcuda.so.1");
    }
}

void process_before_constructors(const void *caller)
{
    if (!atomic_exchange(&process.saw_library, true)) {
        before_init_note_variables();
        process.is_past_standby = !variable_in(environ, BATCH_VARIABLE);
    }
    python_see_library(caller);
    if (process.is_past_standby && !process.owner && !process.awaits_main)
        return;
    KEEP_ERRNO();
    struct object object = object_at(caller);
    if (object.path && process.owner)
        look_at_library(&object);
    /* The driver cannot start in its own _init, so a standby waits for the next library's. */
    if (object.path && !driver_is_file(object.path) &&
        !atomic_exchange(&process.is_past_standby, true))
        try_standby();
    if (object.path && !*object.path && atomic_exchange(&process.awaits_main, false))
        before_main();
}

void process_load(void (*check_bindings)(void))
{
    KEEP_ERRNO();
    process.before_exit = check_bindings;
    register_atfork(objects_before_fork, objects_after_fork, in_any_forked_child, NULL);
    /* The driver calls whatever other preloads wrap, so it must not start before their
     * constructors. The program's _init follows them all. */
    if (object_shim_is_first())
        before_main();
    else
        process.awaits_main = true;
}
