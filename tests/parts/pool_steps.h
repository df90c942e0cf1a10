/* A pool with room for two standbys on a card, and steps that drive it on a model clock. */
#pragma once

#include "support.h"

#include "common/policy/standby/tending.h"

#define MIB (1LL << 20)

static struct pool pool = {.limits = {2, 1000 * MIB, 30000 * MS, 300000 * MS}, .now = 1000 * MS};
static struct pool_action last[ACTION_END_TEMPLATE + 1];
static int counts[ACTION_END_TEMPLATE + 1];

static inline void after(int64_t milliseconds)
{
    pool.now += milliseconds * MS;
    pool_tend(&pool);
    for (size_t i = 0; i < pool.action_count; i++) {
        last[pool.actions[i].kind] = pool.actions[i];
        counts[pool.actions[i].kind]++;
    }
    pool.action_count = 0;
}

/* Gives the cause of a miss, CAUSE_SERVED for an offer, or CAUSE_NONE if it is to wait. */
static inline enum cause launch(uint64_t program, enum will_wait will_wait)
{
    memset(counts, 0, sizeof counts);
    pool_launch_asks(&pool, 0, &(struct request){program, .will_wait = will_wait});
    after(0);
    return counts[ACTION_OFFER]           ? CAUSE_SERVED
           : counts[ACTION_MISS]          ? last[ACTION_MISS].cause
           : counts[ACTION_MISS_AND_FORK] ? last[ACTION_MISS_AND_FORK].cause
                                          : CAUSE_NONE;
}

static inline int park(void)
{
    int standby = last[ACTION_FORK].standby;
    pool_standby_names_cards(&pool, standby, &(struct message){.cards = {7}, .bytes = 80000 * MIB});
    after(0);
    pool_standby_parked(&pool, standby, &(struct message){.bytes = 10 * MIB});
    after(0);
    return standby;
}

/* Until its first standby has been forked. Gives its series. */
static inline int repeat(uint64_t program, enum will_wait will_wait, int64_t template_mib)
{
    launch(program, will_wait);
    launch(program, will_wait);
    ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 1);
    pool_template_ready(&pool, last[ACTION_MISS_AND_FORK].series, template_mib * MIB);
    after(0);
    return last[ACTION_MISS_AND_FORK].series;
}
