#include "common/settings/settings.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/track/record.h"
#include "shim/wait/wait.h"

static unsigned overruled(int card, unsigned flags)
{
    if (sync_policy_of(settings(), card) != SYNC_APP)
        record_outcome(MECHANISM_SYNC, true, CAUSE_SYNC_CHOSEN);
    return sync_context_flags(settings(), card, flags);
}

static CUresult retain(CUcontext *context, CUdevice card)
{
    __typeof__(retain) *next = NEXT(retain);
    overruled(card, 0);
    driver_apply_sync_policy(card);
    return next(context, card);
}

static CUresult set_flags(CUdevice card, unsigned flags)
{
    return NEXT(set_flags)(card, overruled(card, flags));
}

/* UCX calls this, which replaces the current context's scheduling flag too. */
static CUresult set_current_flags(unsigned flags)
{
    __typeof__(set_current_flags) *next = NEXT(set_current_flags);
    CUdevice card = 0;
    return next(driver.cuCtxGetDevice(&card) == CUDA_SUCCESS ? overruled(card, flags) : flags);
}

static CUresult create(CUcontext *context, unsigned flags, CUdevice card)
{
    return NEXT(create)(context, overruled(card, flags), card);
}

static CUresult create_v3(CUcontext *context, void *affinities, int count, unsigned flags,
                          CUdevice card)
{
    return NEXT(create_v3)(context, affinities, count, overruled(card, flags), card);
}

static CUresult create_v4(CUcontext *context, void *parameters, unsigned flags, CUdevice card)
{
    return NEXT(create_v4)(context, parameters, overruled(card, flags), card);
}

/* An event has a flag of its own, and spins without it, whatever its context has. */
static CUresult create_event(CUevent *event, unsigned flags)
{
    __typeof__(create_event) *real = NEXT(create_event);
    CUdevice card = 0;
    enum sync_policy policy =
        driver.cuCtxGetDevice(&card) == CUDA_SUCCESS ? sync_policy_of(settings(), card) : SYNC_APP;
    if (policy == SYNC_BLOCK)
        flags |= CU_EVENT_BLOCKING_SYNC;
    else if (policy != SYNC_APP)
        flags &= ~(unsigned)CU_EVENT_BLOCKING_SYNC;
    CUresult result = real(event, flags);
    if (result == CUDA_SUCCESS)
        adaptive_note_event(*event, card);
    return result;
}

const struct hook FLAG_HOOKS[] = {
    HOOK("cuDevicePrimaryCtxSetFlags", set_flags),
    HOOK("cuDevicePrimaryCtxSetFlags_v2", set_flags),
    HOOK("cuDevicePrimaryCtxRetain", retain),
    HOOK("cuCtxSetFlags", set_current_flags),
    HOOK("cuCtxCreate", create),
    HOOK("cuCtxCreate_v2", create),
    HOOK("cuCtxCreate_v3", create_v3),
    HOOK("cuCtxCreate_v4", create_v4),
    HOOK("cuEventCreate", create_event),
    {0},
};
