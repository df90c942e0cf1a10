#include "shim/track/contexts.h"

#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/core/state/timing.h"
#include "shim/track/record.h"
#include "shim/track/resources.h"

#include <stdatomic.h>

static _Atomic(CUcontext) own[MAX_OWN_CONTEXTS];

unsigned contexts_flags(int card, unsigned flags)
{
    if (sync_policy_of(settings(), card) != SYNC_APP)
        record_outcome(MECHANISM_SYNC, true, CAUSE_SYNC_CHOSEN);
    return sync_context_flags(settings(), card, flags);
}

static int64_t creation_begins(void)
{
    timing_wait_begins();
    return now_ns();
}

static void creation_ends(CUdevice card, int64_t began, CUresult result)
{
    timing_note_context(card, (struct card_timing){now_ns() - began, false, (int)result});
    timing_wait_ends();
}

static CUresult retain(CUcontext *context, CUdevice card)
{
    __typeof__(retain) *real = NEXT(retain);
    const void *caller = hooked_call.caller;
    contexts_flags(card, 0);
    driver_apply_sync_policy(card);
    int64_t began = creation_begins();
    CUresult result = real(context, card);
    creation_ends(card, began, result);
    if (result == CUDA_SUCCESS)
        cards_after_retain(card, *context, caller);
    return result;
}

/* The runtime's version, which also drops the caller's reference. */
static CUresult reset(CUdevice card)
{
    CUresult result = NEXT(reset)(card);
    if (result == CUDA_SUCCESS)
        cards_after_reset(card, true);
    return result;
}

static CUresult reset_v2(CUdevice card)
{
    CUresult result = NEXT(reset_v2)(card);
    if (result == CUDA_SUCCESS)
        cards_after_reset(card, false);
    return result;
}

static bool replace_own(CUcontext old, CUcontext new)
{
    for (size_t i = 0; i < MAX_OWN_CONTEXTS; i++) {
        CUcontext expected = old;
        if (atomic_compare_exchange_strong(&own[i], &expected, new))
            return true;
    }
    return false;
}

static CUresult created(CUresult result, const CUcontext *context, CUdevice card, int64_t began)
{
    creation_ends(card, began, result);
    if (result == CUDA_SUCCESS && !replace_own(NULL, *context))
        driver_note_unseen_calls(CAUSE_MANY_CONTEXTS);
    return result;
}

static CUresult create(CUcontext *context, unsigned flags, CUdevice card)
{
    flags = contexts_flags(card, flags);
    int64_t began = creation_begins();
    return created(NEXT(create)(context, flags, card), context, card, began);
}

static CUresult create_v3(CUcontext *context, void *affinities, int count, unsigned flags,
                          CUdevice card)
{
    flags = contexts_flags(card, flags);
    int64_t began = creation_begins();
    return created(NEXT(create_v3)(context, affinities, count, flags, card), context, card, began);
}

static CUresult create_v4(CUcontext *context, void *parameters, unsigned flags, CUdevice card)
{
    flags = contexts_flags(card, flags);
    int64_t began = creation_begins();
    return created(NEXT(create_v4)(context, parameters, flags, card), context, card, began);
}

static CUresult destroy(CUcontext context)
{
    replace_own(context, NULL);
    return NEXT(destroy)(context);
}

const struct hook CONTEXT_HOOKS[] = {
    HOOK("cuDevicePrimaryCtxRetain", retain),
    HOOK("cuDevicePrimaryCtxReset", reset),
    HOOK("cuDevicePrimaryCtxReset_v2", reset_v2),
    HOOK("cuCtxCreate", create),
    HOOK("cuCtxCreate_v2", create),
    HOOK("cuCtxCreate_v3", create_v3),
    HOOK("cuCtxCreate_v4", create_v4),
    HOOK("cuCtxDestroy", destroy),
    HOOK("cuCtxDestroy_v2", destroy),
    HOOK("cuCtxDetach", destroy),
    {0},
};

/* Only asks: a wait could last for ever, and would print what kernels left in their buffers. */
bool contexts_current_is_idle(CUcontext context)
{
    enum { TIMEOUT_NS = 1000000 };
    if (!driver.record_context_event)
        return !resources_non_blocking_streams() &&
               driver.cuStreamQuery(CU_STREAM_LEGACY) == CUDA_SUCCESS;
    CUevent event = NULL;
    if (driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return false;
    CUresult state = driver.record_context_event(context, event);
    if (state == CUDA_SUCCESS) {
        int64_t deadline = now_ns() + TIMEOUT_NS;
        do
            state = driver.cuEventQuery(event);
        while (state == CUDA_ERROR_NOT_READY && now_ns() < deadline);
    }
    driver.cuEventDestroy(event);
    return state == CUDA_SUCCESS;
}

size_t contexts_own(CUcontext out[MAX_OWN_CONTEXTS])
{
    size_t count = 0;
    for (size_t i = 0; i < MAX_OWN_CONTEXTS; i++) {
        out[count] = own[i];
        count += out[count] != NULL;
    }
    return count;
}

card_set contexts_active_cards(void)
{
    card_set cards = 0;
    for (int card = 0, count = driver_card_count(); card < count; card++) {
        unsigned flags = 0;
        int active = 0;
        if (driver.cuDevicePrimaryCtxGetState(card, &flags, &active) == CUDA_SUCCESS && active)
            cards |= card_bit(card);
    }
    return cards;
}
