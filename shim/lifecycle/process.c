#include "shim/lifecycle/process.h"

#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/objects.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/log.h"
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
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic bool driver_is_up;
static _Atomic pid_t owner; /* also tells a child that was made past the fork handlers */

/* The driver must not be copied in mid-call, with locks that the child could never take. */
static void before_fork(void)
{
    usage_note_fork();
    early_before_fork();
    cards_wait_all("fork");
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

static bool watch_forks(void)
{
    static _Atomic bool watching;
    return atomic_exchange(&watching, true) ||
           pthread_atfork(before_fork, NULL, in_forked_child) == 0;
}

/* Must come before the driver's own exit handlers, which cuInit may be registering right now. */
static void stop_tasks(void)
{
    if (owner != getpid())
        return;
    early_finish();
    cards_finish();
}

static void at_exit(void)
{
    if (owner != getpid())
        return;
    static struct timing timing;
    int saved_errno = errno;
    int64_t began = now_ns();
    cards_finish();
    timing_note_first_call(began, 0); /* after an early start, there may have been none */
    exit_end_contexts(keeper_renew());
    record_outcome(MECHANISM_DEFER, false,
                   settings()->defer == DEFER_OFF
                       ? "GPUFAST_DEFER=off"
                       : "no cudaSetDevice that would make a context was seen");
    timing_copy(&timing);
    summary_print(&timing);
    report_write(&timing, began);
    errno = saved_errno;
}

static void after_driver_start(void)
{
    if (!settings()->enabled || atomic_exchange(&driver_is_up, true))
        return;
    log_bad_settings();
    if (objects_why_dlsym_is_unseen())
        driver_note_unseen_calls(objects_why_dlsym_is_unseen());
    /* Registered after the driver's own exit handlers, so this one runs before them. */
    if (!watch_forks() || atexit(at_exit) != 0)
        return;
    owner = getpid();
    driver_set_started_here(true);
    keeper_mark_in_use();
    if (!early_is_cancelled())
        named_cards_start(early_was_begun());
}

CUresult process_init_driver(CUresult (*init)(unsigned), unsigned flags)
{
    int64_t began = now_ns();
    CUresult result = early_admits(true) ? init(flags) : CUDA_ERROR_NOT_INITIALIZED;
    if (result == CUDA_SUCCESS) {
        timing_note_first_call(began, now_ns() - began);
        after_driver_start();
    }
    return result;
}

void process_notice_driver(void)
{
    int count = 0;
    if (driver_is_up || !settings()->enabled || !driver_open(RTLD_NOLOAD) ||
        driver.cuDeviceGetCount(&count) != CUDA_SUCCESS)
        return;
    timing_note_first_call(now_ns(), 0);
    after_driver_start();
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
        (int (*)(any_function, void *, void *))symbol_in(RTLD_DEFAULT, "__cxa_thread_atexit_impl");
    owner = getpid();
    if (at_thread_exit)
        at_thread_exit(stop_tasks, NULL, &owner);
    atexit(stop_tasks);
}

/* Libraries' constructors come first, so no hook may count on this having run. */
__attribute__((constructor)) static void at_load(void)
{
    int saved_errno = errno;
    timing_note_load();
    struct program program = program_in_memory();
    redirect_static_runtime(&program);
    if (getenv("GPUFAST_REPORT"))
        watch_forks(); /* the report tells of forks before the first CUDA call */
    if (early_is_wanted(&program) && watch_forks()) {
        stop_tasks_first_at_exit();
        early_begin(start_early);
    }
    errno = saved_errno;
}
