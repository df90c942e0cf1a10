#include "common/policy/sync_policy.h"

#include <cuda.h>

enum sync_policy sync_policy_of(const struct settings *settings, int card)
{
    if (!settings->enabled)
        return SYNC_APP;
    return settings->sync_named & card_bit(card) ? settings->sync_of[card] : settings->sync;
}

bool sync_policy_in_use(const struct settings *settings, enum sync_policy policy)
{
    bool used = sync_policy_of(settings, -1) == policy;
    for (card_set rest = settings->sync_named; rest && !used; rest &= rest - 1)
        used = sync_policy_of(settings, __builtin_ctzll(rest)) == policy;
    return used;
}

unsigned sync_context_flags(const struct settings *settings, int card, unsigned flags)
{
    /* Under `adaptive` the driver spins, for the moment that is left when the shim lets it wait. */
    static const unsigned SCHEDULES[] = {[SYNC_SPIN] = CU_CTX_SCHED_SPIN,
                                         [SYNC_YIELD] = CU_CTX_SCHED_YIELD,
                                         [SYNC_BLOCK] = CU_CTX_SCHED_BLOCKING_SYNC,
                                         [SYNC_ADAPTIVE] = CU_CTX_SCHED_SPIN};
    enum sync_policy policy = sync_policy_of(settings, card);
    if (policy == SYNC_APP || __builtin_popcount(flags & CU_CTX_SCHED_MASK) > 1)
        return flags;
    return (flags & ~(unsigned)CU_CTX_SCHED_MASK) | SCHEDULES[policy];
}
