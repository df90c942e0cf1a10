#include "policy.h"

#include "adaptive.h"
#include "driver.h"
#include "gate.h"
#include "record.h"

enum sync_policy policy_of(int card)
{
    const struct settings *all = settings();
    return all->sync_named & card_bit(card) ? all->sync_of[card] : all->sync;
}

bool policy_in_use(enum sync_policy policy)
{
    bool used = settings()->sync == policy;
    for (card_set rest = settings()->sync_named; rest && !used; rest &= rest - 1)
        used = policy_of(__builtin_ctzll(rest)) == policy;
    return used && settings()->enabled;
}

bool policy_any(void)
{
    return settings()->enabled && (settings()->sync != SYNC_APP || settings()->sync_named);
}

unsigned policy_flags(int card, unsigned flags)
{
    /* Under `adaptive` the driver spins, for the moment that is left when the shim lets it wait. */
    static const unsigned SCHEDULES[] = {[SYNC_SPIN] = CU_CTX_SCHED_SPIN,
                                         [SYNC_YIELD] = CU_CTX_SCHED_YIELD,
                                         [SYNC_BLOCK] = CU_CTX_SCHED_BLOCKING_SYNC,
                                         [SYNC_ADAPTIVE] = CU_CTX_SCHED_SPIN};
    if (!policy_any() || policy_of(card) == SYNC_APP ||
        __builtin_popcount(flags & CU_CTX_SCHED_MASK) > 1)
        return flags;
    record_outcome(MECHANISM_SYNC, true, "GPUFAST_SYNC chose how the host waits");
    return (flags & ~(unsigned)CU_CTX_SCHED_MASK) | SCHEDULES[policy_of(card)];
}

void policy_apply(int card)
{
    unsigned flags = 0;
    int active = 0;
    if (!policy_any() || driver.cuDevicePrimaryCtxGetState(card, &flags, &active) != CUDA_SUCCESS)
        return;
    unsigned wanted = policy_flags(card, flags);
    if (wanted != flags)
        driver.cuDevicePrimaryCtxSetFlags(card, wanted & ~(unsigned)CU_CTX_MAP_HOST);
}

static CUresult set_flags(CUdevice card, unsigned flags)
{
    return REAL(set_flags)(card, policy_flags(card, flags));
}

/* An event has a flag of its own, and spins without it, whatever its context has. */
static CUresult create_event(CUevent *event, unsigned flags)
{
    __typeof__(create_event) *real = REAL(create_event);
    CUdevice card = 0;
    enum sync_policy policy =
        driver.cuCtxGetDevice(&card) == CUDA_SUCCESS ? policy_of(card) : SYNC_APP;
    if (policy == SYNC_BLOCK)
        flags |= CU_EVENT_BLOCKING_SYNC;
    else if (policy != SYNC_APP)
        flags &= ~(unsigned)CU_EVENT_BLOCKING_SYNC;
    CUresult result = real(event, flags);
    if (result == CUDA_SUCCESS)
        adaptive_note_event(*event, card);
    return result;
}

struct hook POLICY_HOOKS[] = {
    HOOK("cuDevicePrimaryCtxSetFlags", set_flags),
    HOOK("cuDevicePrimaryCtxSetFlags_v2", set_flags),
    HOOK("cuEventCreate", create_event),
    {0},
};
