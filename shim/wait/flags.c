#include "common/settings/settings.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/track/contexts.h"
#include "shim/wait/wait.h"

static CUresult set_flags(CUdevice card, unsigned flags)
{
    return NEXT(set_flags)(card, contexts_flags(card, flags));
}

/* UCX calls this, which replaces the current context's scheduling flag too. */
static CUresult set_current_flags(unsigned flags)
{
    __typeof__(set_current_flags) *next = NEXT(set_current_flags);
    CUdevice card = 0;
    return next(driver.cuCtxGetDevice(&card) == CUDA_SUCCESS ? contexts_flags(card, flags) : flags);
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
    HOOK("cuCtxSetFlags", set_current_flags),
    HOOK("cuEventCreate", create_event),
    {0},
};
