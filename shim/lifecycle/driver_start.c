/* The driver's start: by the program's own cuInit, early on a thread, or in a standby. */
#include "shim/lifecycle/life.h"

#include "shim/core/driver.h"
#include "shim/core/state/futex_table.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"
#include "shim/core/task.h"
#include "shim/kernels/kernels.h"
#include "shim/learn/driver_search.h"
#include "shim/learn/learning.h"
#include "shim/learn/queues.h"
#include "shim/lifecycle/report.h"
#include "shim/python/python.h"
#include "shim/start/deferral.h"
#include "shim/start/early.h"
#include "shim/start/keeper_client.h"
#include "shim/start/named_cards.h"
#include "shim/track/before_init.h"
#include "shim/track/usage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic bool is_parking; /* a standby asks the server before it makes a context */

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
        if (!early_is_cancelled() && !is_parking)
            named_cards_start(named_cards_wanted(early_was_begun()));
        if (!early_is_cancelled())
            kernels_start(is_parking && launch_is_python());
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

void begin_early_start(void)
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
void start_driver_in_standby(void)
{
    is_parking = true;
    begin_early_start();
    early_wait();
    is_parking = false;
    helper_path(); /* now, while nobody waits */
}
