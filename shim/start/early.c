#include "shim/start/early.h"

#include "common/policy/start_policy.h"
#include "common/system/host.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"
#include "shim/core/state/timing.h"
#include "shim/core/task.h"
#include "shim/learn/driver_search.h"
#include "shim/learn/learning.h"
#include "shim/learn/queues.h"
#include "shim/track/before_init.h"
#include "shim/track/record.h"
#include "shim/track/usage.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* UNDECIDED lasts until the program's own cuInit. */
enum verdict { ADMITTED, UNDECIDED, HIDDEN, REFUSED, FORKED };

static struct {
    struct task task;
    _Atomic bool cancelled;
    _Atomic bool renewed;
    _Atomic enum verdict verdict;
    _Atomic bool driver_started;
    struct card_choice at_start;
} early;

static struct card_choice choice_now(void)
{
    return (struct card_choice){getenv("CUDA_VISIBLE_DEVICES"), getenv("CUDA_DEVICE_ORDER")};
}

static enum cause why_process_is_unfit(void)
{
    if (host_limits_address_space())
        return CAUSE_ADDRESS_SPACE_LIMIT;
    if (hides_every_card(choice_now().visible))
        return CAUSE_CARDS_HIDDEN;
    if (driver_started_here())
        return CAUSE_DRIVER_STARTED_ALREADY;
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            return CAUSE_DESCRIPTOR_CLOSED;
    return symbols_why_dlsym_is_unseen();
}

/* Whether the program's own file holds CUDA code, or is linked with a runtime or the driver. */
static bool shows_cuda(const struct object *program)
{
    if (object_needs(program, "libcudart.so") || object_needs(program, DRIVER_SONAME))
        return true;
    struct elf_file file;
    if (!object_mentions(program, "dlvsym") || !elf_open(&file, "/proc/self/exe"))
        return false;
    bool found = elf_has_section(&file, ".nv_fatbin") || static_runtime_find(&file).present;
    elf_close(&file);
    return found;
}

bool early_is_wanted(const struct object *program)
{
    bool by_profile = setting_follows_level(settings(), "GPUFAST_EARLY");
    enum cause why_not = by_profile ? learning_plan()->why_no_early : CAUSE_NONE;
    if (!by_profile && !settings()->early)
        return false;
    const char *parent = getenv(LAUNCHER_VARIABLE);
    if (!why_not)
        why_not = why_no_early_start(
            settings(), &(struct early_facts){own_names(), !by_profile && shows_cuda(program),
                                              parent && strtol(parent, NULL, 10) == getppid(),
                                              host_debugger_attached(), CAUSE_NONE});
    if (!why_not)
        why_not = why_process_is_unfit();
    record_outcome(MECHANISM_EARLY, false, why_not);
    return !why_not;
}

void early_begin(void (*body)(int unused))
{
    struct card_choice now = choice_now();
    early.at_start = (struct card_choice){now.visible ? strdup(now.visible) : NULL,
                                          now.order ? strdup(now.order) : NULL};
    early.verdict = UNDECIDED;
    driver_call_holds++;
    task_start(&early.task, body, 0); /* without a thread, the program's first call runs it */
}

bool early_start_driver(void)
{
    int64_t began = now_ns();
    if (!early.cancelled && driver_open(driver_search_default(), 0)) {
        driver_mark_files();
        exit_order_hold(driver_object());
        queues_limit();
        early.driver_started = driver.cuInit(0) == CUDA_SUCCESS;
        timing_note_init(now_ns() - began);
    }
    record_outcome(MECHANISM_EARLY, early.driver_started,
                   early.driver_started ? CAUSE_STARTED_EARLY : CAUSE_START_FAILED);
    return early.driver_started;
}

bool early_was_begun(void)
{
    return early.task.state != TASK_NEW;
}

bool early_is_pending(void)
{
    return task_is_pending(&early.task);
}

bool early_is_cancelled(void)
{
    return early.cancelled;
}

void early_wait_until(int64_t deadline)
{
    bool waits = early_is_pending();
    if (waits)
        timing_wait_begins();
    task_wait(&early.task, deadline);
    if (waits)
        timing_wait_ends();
}

void early_wait(void)
{
    early_wait_until(0);
}

void early_finish(int64_t deadline)
{
    early.cancelled = true;
    task_wait(&early.task, deadline);
}

static bool decide(enum verdict from, enum verdict to)
{
    return atomic_compare_exchange_strong(&early.verdict, &from, to);
}

bool early_reset_in_child(void)
{
    bool anew = early.driver_started && decide(UNDECIDED, FORKED);
    early.task = (struct task){.state = anew || !early_was_begun() ? TASK_NEW : TASK_DONE};
    return anew;
}

static void renew_driver(void)
{
    early.renewed = driver_replace() || early.renewed;
    record_forget(MECHANISM_EARLY);
    record_outcome(MECHANISM_EARLY, false, CAUSE_FORKED_CHILD);
    if (!early.renewed)
        log_warning("CUDA cannot work in this forked child: an early start started the driver in "
                    "its parent, and no other copy of it could be loaded. Set GPUFAST_EARLY=off "
                    "for this program.");
    /* driver_call_holds stays, so that the gate translates every call. */
    early.verdict = early.renewed ? ADMITTED : REFUSED;
}

const char *early_renew_driver(void)
{
    static THREAD_LOCAL bool inside; /* the copy's constructors may call dlopen */
    if (early.verdict == FORKED && !inside) {
        BLOCK_SIGNALS();
        inside = true;
        renew_driver(); /* in each thread that gets here: one may hold the loader's lock */
        inside = false;
    }
    return early.renewed ? driver_object()->path : NULL;
}

static enum visibility visibility(void)
{
    struct visibility_facts facts = {early.at_start, choice_now(), .uuid = ""};
    if (visibility_now(&facts) != OTHER_CARDS || !early.driver_started)
        return visibility_now(&facts);
    CUuuid id = {0};
    char uuid[48] = "GPU";
    if (driver.get_card_uuid)
        driver.get_card_uuid(&id, 0);
    for (size_t i = 0; i < sizeof id.bytes; i++)
        snprintf(uuid + strlen(uuid), 4, "%s%02x",
                 i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                 (unsigned char)id.bytes[i]);
    facts.uuid = uuid;
    struct host_cards cards = host_cards();
    facts.device_files = cards.partitioned || usage_now().partitioned ? 0 : cards.device_files;
    facts.visible_cards = driver_card_count();
    return visibility_now(&facts);
}

void early_warn(const char *what)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (early.driver_started && early.verdict != FORKED && !atomic_flag_test_and_set(&told))
        log_warning("the driver was started before main, but %s departs from that: %s. %s",
                    program_invocation_short_name, what,
                    settings()->early
                        ? "Set GPUFAST_EARLY=off for it."
                        : "The profile is corrected; GPUFAST_EARLY=off prevents this.");
}

static void reach_verdict(void)
{
    int64_t began = now_ns();
    task_wait(&early.task, 0);
    if (before_init_end())
        early_warn("it has changed a CUDA variable, which the driver has read already");
    enum visibility cards = visibility();
    if (!decide(UNDECIDED, cards == SAME_CARDS ? ADMITTED : cards == NO_CARD ? HIDDEN : REFUSED))
        return;
    timing_note_first_call(began, now_ns() - began);
    if (cards == SAME_CARDS)
        driver_call_holds--;
    else
        cards_release_unclaimed();
    if (cards == OTHER_CARDS)
        log_warning(
            "the program changed CUDA_VISIBLE_DEVICES or CUDA_DEVICE_ORDER after an early start of "
            "the driver, so CUDA fails, or it might run on the wrong card. Set the variable before "
            "the program starts, or set GPUFAST_EARLY=off.");
}

CUresult early_admit_init(void)
{
    if (task_is_this_thread())
        return CUDA_SUCCESS;
    if (early.verdict == UNDECIDED)
        reach_verdict();
    return early.verdict == ADMITTED ? CUDA_SUCCESS
           : early.verdict == HIDDEN ? CUDA_ERROR_NO_DEVICE
                                     : CUDA_ERROR_NOT_INITIALIZED;
}

bool early_admits_call(bool asks_state)
{
    if (early.verdict == ADMITTED || task_is_this_thread())
        return true;
    if (asks_state)
        return false;
    early_wait();
    return early.verdict == ADMITTED || early.verdict == UNDECIDED;
}
