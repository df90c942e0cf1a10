#include "shim/exit/exit.h"

#include "common/batch/batch.h"
#include "common/system/host.h"
#include "common/system/scheduler.h"
#include "common/system/teardown.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/state/config.h"
#include "shim/exit/handoff.h"
#include "shim/exit/reset.h"
#include "shim/track/contexts.h"
#include "shim/track/record.h"
#include "shim/track/resources.h"

#include <unistd.h>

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
    size_t own =
        allocated < used && used - allocated > CONTEXT_BYTES ? allocated + CONTEXT_BYTES : used;
    if (own > facts->card_bytes)
        facts->card_bytes = own;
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
