#include "shim/exit/exit.h"

#include "common/batch/batch.h"
#include "common/system/host.h"
#include "common/system/scheduler.h"
#include "common/system/teardown.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/state/config.h"
#include "shim/core/task.h"
#include "shim/start/keeper_client.h"
#include "shim/track/contexts.h"
#include "shim/track/record.h"
#include "shim/track/resources.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct plan {
    int exit_pipe;
    int announcement;
    bool everything;
};

/* nvidia-uvm is opened twice. The descriptor for the cards refuses this mapping as invalid; the
 * one that holds the address space refuses any. Their numbers need not tell them apart. */
static bool holds_address_space(int descriptor)
{
    long mapping = syscall(SYS_mmap, NULL, 4096, PROT_NONE, MAP_PRIVATE, descriptor, 0);
    if (mapping != -1)
        syscall(SYS_munmap, mapping, 4096);
    return mapping == -1 && errno != EINVAL;
}

static bool helper_keeps(int descriptor, const char *target, const void *data)
{
    const struct plan *plan = data;
    if (descriptor == plan->exit_pipe || descriptor == plan->announcement)
        return true;
    /* The name only picks among the driver's own files. */
    return teardown_is_marked(descriptor) &&
           (plan->everything || !strstr(target, "nvidia-uvm") || !holds_address_space(descriptor));
}

/* With `everything`, the helper also takes the descriptor that keeps the address space alive. */
static bool handoff(bool everything, struct keeper_plan keeper)
{
    /* The write end stays open here. Its closing wakes the helper. */
    int exit_pipe[2];
    if (pipe2(exit_pipe, O_CLOEXEC) != 0)
        return false;
    char number[16];
    char pid[16];
    snprintf(number, sizeof number, "%d", exit_pipe[0]);
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    struct plan plan = {exit_pipe[0], teardown_announce(), everything};
    bool started = keeper_spawn_helper(
        keeper, number, pid,
        &(struct orphan){.keeps = helper_keeps, .data = &plan, .outlasts_memory = everything});
    close(exit_pipe[0]);
    close(plan.announcement);
    if (!started)
        close(exit_pipe[1]);
    return started;
}

/* What a context takes by itself, with some loaded kernels. */
#define CONTEXT_BYTES ((size_t)768 << 20)

static void inspect(CUcontext context, size_t allocated, struct exit_facts *facts)
{
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    CUdevice card = 0;
    if (driver.cuCtxSetCurrent(context) != CUDA_SUCCESS || !contexts_current_is_idle(context) ||
        driver.cuMemGetInfo(&free_bytes, &total_bytes) != CUDA_SUCCESS ||
        driver.cuCtxGetDevice(&card) != CUDA_SUCCESS) {
        facts->busy = true;
        return;
    }
    size_t used = total_bytes - free_bytes;
    size_t own = allocated < used ? MIN(allocated + CONTEXT_BYTES, used) : used;
    facts->card_bytes = MAX(facts->card_bytes, own);
    facts->card_crowded |= used > HANDOFF_CARD_LIMIT && free_bytes < own;
    if (driver_attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, -1) != CU_COMPUTEMODE_DEFAULT)
        facts->exclusive = true;
}

static void inspect_contexts(card_set active, size_t allocated, struct exit_facts *facts)
{
    CUcontext before = NULL;
    driver.cuCtxGetCurrent(&before);
    for (int card = 0; card < MAX_CARDS; card++) {
        CUcontext context = NULL;
        if (!(active & card_bit(card)) ||
            driver.cuDevicePrimaryCtxRetain(&context, card) != CUDA_SUCCESS)
            continue;
        inspect(context, allocated, facts);
        driver.cuDevicePrimaryCtxRelease(card);
    }
    CUcontext own[MAX_OWN_CONTEXTS];
    for (size_t i = 0, count = contexts_own(own); i < count; i++)
        inspect(own[i], allocated, facts);
    driver.cuCtxSetCurrent(before);
}

static enum cause unseen_work(void)
{
    if (object_named("libnvidia-opencl.so").path)
        return CAUSE_OPENCL_LOADED;
    return driver_unseen_calls();
}

enum exit_action exit_end_contexts(bool runs_last)
{
    bool in_batch = batch_is_above();
    struct keeper_plan keeper = keeper_renew(in_batch);
    struct resources resources = resources_now();
    struct exit_facts facts = {
        .mode = settings()->exit,
        .fast = setting_follows_level(settings(), "GPUFAST_EXIT"),
        .unseen_calls = unseen_work(),
        .debugger = host_debugger_attached(),
        .mps = driver_under_mps(),
        .shared = resources.shared,
        .orphans_unsafe = host_orphans_unsafe(in_batch),
        .slurm_step = !in_batch && slurm_would_wait(keeper.running),
        .no_descriptors = !teardown_has_device(),
        .handlers_follow = !runs_last,
        .no_helper = !helper_path(),
        .host_visible = resources.host_visible,
        .pinned_bytes = resources.pinned_bytes,
    };
    card_set active = contexts_active_cards();
    facts.active_cards = __builtin_popcountll(active);
    /* A profiler would show these calls as the program's, so they are made only if they matter. */
    if (exit_choose(&facts).action != LEAVE_TO_DRIVER)
        inspect_contexts(active, resources.card_bytes, &facts);

    struct exit_choice choice = exit_choose(&facts);
    if (choice.action == RESET_CARDS)
        reset_cards(active);
    else if (choice.action != LEAVE_TO_DRIVER && !handoff(choice.action == HAND_OFF_ALL, keeper))
        choice = (struct exit_choice){LEAVE_TO_DRIVER, CAUSE_HELPER_FAILED};
    record_outcome(MECHANISM_EXIT, choice.action != LEAVE_TO_DRIVER, choice.reason);
    keeper_leave(keeper, choice.action == HAND_OFF_CARDS || choice.action == HAND_OFF_ALL);
    return choice.action;
}

static struct {
    struct task tasks[MAX_CARDS];
    _Atomic CUresult results[MAX_CARDS];
} resets;

static void reset_card(int card)
{
    resets.results[card] = driver.cuDevicePrimaryCtxReset(card);
    cards_after_reset(card, false);
}

CUresult reset_cards(card_set cards)
{
    /* A waiter would run a queued task itself, and the cards would go one by one. */
    int64_t will_wait = now_ns() + 1000000000;
    card_set threaded = 0;
    for (int card = 0; card < MAX_CARDS; card++) {
        task_renew(&resets.tasks[card]);
        if ((cards & card_bit(card)) && task_start(&resets.tasks[card], reset_card, card))
            threaded |= card_bit(card);
    }
    CUresult result = CUDA_SUCCESS;
    for (int card = 0; card < MAX_CARDS; card++) {
        if (threaded & card_bit(card))
            task_wait(&resets.tasks[card], will_wait);
        task_wait(&resets.tasks[card], 0);
        if ((cards & card_bit(card)) && result == CUDA_SUCCESS)
            result = resets.results[card];
    }
    return result;
}
