#include "shim/start/early.h"

#include "common/system/host.h"
#include "shim/core/driver.h"
#include "shim/core/objects.h"
#include "shim/core/state/log.h"
#include "shim/core/state/timing.h"
#include "shim/core/task.h"
#include "shim/track/record.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum verdict { ADMITTED, UNDECIDED, REFUSED, FORKED };

static const char CARD_VARIABLES[][24] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};

static struct task task;
static _Atomic enum verdict verdict;
static _Atomic bool cancelled;
static char *values_at_start[COUNT_OF(CARD_VARIABLES)];

bool early_is_wanted(const struct object *program)
{
    if (!getenv("GPUFAST_EARLY") || !settings()->enabled || !settings()->early)
        return false;
    const char *parent = getenv(LAUNCHER_VARIABLE);
    const char *why_not = why_no_early_start(
        settings(), &(struct early_facts){own_names(), program_shows_cuda(program),
                                          parent && strtol(parent, NULL, 10) == getppid(),
                                          host_debugger_attached()});
    if (!why_not)
        why_not = symbols_why_dlsym_is_unseen();
    if (!why_not && host_limits_address_space())
        why_not = ADDRESS_SPACE_LIMITED;
    for (int standard = 0; standard <= STDERR_FILENO && !why_not; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            why_not = "a standard descriptor is closed, and the driver would take its number";
    if (!why_not && driver_started_here())
        why_not = "a library's constructor has started the driver already";
    record_outcome(MECHANISM_EARLY, false, why_not);
    return !why_not;
}

void early_begin(void (*body)(int unused))
{
    for (size_t i = 0; i < COUNT_OF(CARD_VARIABLES); i++) {
        const char *value = getenv(CARD_VARIABLES[i]);
        values_at_start[i] = value ? strdup(value) : NULL;
    }
    verdict = UNDECIDED;
    driver_call_holds++;
    task_start(&task, body, 0); /* without a thread, the program's first call runs it */
}

bool early_start_driver(void)
{
    bool started = !cancelled && driver_open(0) && driver.cuInit(0) == CUDA_SUCCESS;
    record_outcome(MECHANISM_EARLY, started,
                   started ? "the driver started before main" : "the driver did not start");
    return started;
}

bool early_was_begun(void)
{
    return task.state != TASK_NEW;
}

bool early_is_pending(void)
{
    return task_is_pending(&task);
}

bool early_is_cancelled(void)
{
    return cancelled;
}

void early_wait(void)
{
    task_wait(&task, 0);
}

void early_wait_until(int64_t deadline)
{
    task_wait(&task, deadline);
}

void early_after_fork_in_child(void)
{
    if (verdict == UNDECIDED)
        verdict = FORKED;
    if (early_was_begun())
        task_forget_in_child(&task);
}

void early_finish(int64_t deadline)
{
    cancelled = true;
    task_wait(&task, deadline);
}

static const char *changed_variable(void)
{
    for (size_t i = 0; i < COUNT_OF(CARD_VARIABLES); i++) {
        const char *now = getenv(CARD_VARIABLES[i]);
        const char *before = values_at_start[i];
        if (now && before ? strcmp(now, before) != 0 : now != before)
            return CARD_VARIABLES[i];
    }
    return NULL;
}

static bool decide(enum verdict from, enum verdict to)
{
    return atomic_compare_exchange_strong(&verdict, &from, to);
}

bool early_admits(bool is_start)
{
    if (verdict == ADMITTED || task_is_this_thread())
        return true;
    int64_t began = now_ns();
    early_wait();
    const char *changed = changed_variable();
    if (decide(FORKED, REFUSED))
        log_warning("CUDA cannot work in this forked child, because GPUFAST_EARLY=on started the "
                    "driver in its parent. Set GPUFAST_EARLY=off for this program.");
    else if (changed && decide(UNDECIDED, REFUSED))
        log_warning("the program changed %s after GPUFAST_EARLY=on had started the driver, so CUDA "
                    "fails, or it would run on the wrong card. Set %s before the program starts, "
                    "or set GPUFAST_EARLY=off.",
                    changed, changed);
    else if (is_start && decide(UNDECIDED, ADMITTED)) {
        driver_call_holds--;
        timing_note_first_call(began, now_ns() - began);
    }
    return verdict == ADMITTED || verdict == UNDECIDED;
}
