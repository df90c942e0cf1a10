/* From the shim's load until main: a launch asks for a standby, and an early start may begin. */
#include "shim/lifecycle/life.h"

#include "common/batch/batch.h"
#include "shim/core/driver.h"
#include "shim/core/state/log.h"
#include "shim/core/state/timing.h"
#include "shim/core/task.h"
#include "shim/kernels/kernels.h"
#include "shim/learn/driver_search.h"
#include "shim/learn/learning.h"
#include "shim/lifecycle/report.h"
#include "shim/python/python.h"
#include "shim/start/deferral.h"
#include "shim/start/early.h"
#include "shim/track/before_init.h"
#include "shim/track/record.h"
#include "shim/track/streams.h"
#include "shim/track/usage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct life process;

static struct {
    _Atomic bool saw_library;
    _Atomic bool is_past_standby; /* it has asked for one, or is in no batch */
    _Atomic bool awaits_main;
} loading;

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
    if (!atomic_exchange(&loading.saw_library, true)) {
        before_init_note_variables();
        loading.is_past_standby = !variable_in(environ, BATCH_VARIABLE);
    }
    python_see_library(caller);
    if (loading.is_past_standby && !process.owner && !loading.awaits_main)
        return;
    KEEP_ERRNO();
    struct object object = object_at(caller);
    if (object.path && process.owner)
        look_at_library(&object);
    /* The driver cannot start in its own _init, so a standby waits for the next library's. */
    if (object.path && !driver_is_file(object.path) &&
        !atomic_exchange(&loading.is_past_standby, true))
        try_standby();
    if (object.path && !*object.path && atomic_exchange(&loading.awaits_main, false))
        before_main();
}

void process_load(void (*check_bindings)(void))
{
    KEEP_ERRNO();
    process.before_exit = check_bindings;
    watch_loader_at_forks();
    /* The driver calls whatever other preloads wrap, so it must not start before their
     * constructors. The program's _init follows them all. */
    if (object_shim_is_first())
        before_main();
    else
        loading.awaits_main = true;
}
