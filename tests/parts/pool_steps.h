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
    pool_check(&pool);
    for (size_t i = 0; i < pool.action_count; i++) {
        last[pool.actions[i].kind] = pool.actions[i];
        counts[pool.actions[i].kind]++;
    }
    pool.action_count = 0;
}

/* Gives the cause of a miss, CAUSE_SERVED for an offer, or CAUSE_NONE if it is to wait. */
static inline enum cause ask(struct request request)
{
    memset(counts, 0, sizeof counts);
    pool_launch_asks(&pool, 0, &request);
    after(0);
    return counts[ACTION_OFFER]           ? CAUSE_SERVED
           : counts[ACTION_MISS]          ? last[ACTION_MISS].cause
           : counts[ACTION_MISS_AND_FORK] ? last[ACTION_MISS_AND_FORK].cause
                                          : CAUSE_NONE;
}

static inline enum cause launch(uint64_t program, enum will_wait will_wait)
{
    return ask((struct request){program, .will_wait = will_wait});
}

static inline int park(void)
{
    int standby = last[ACTION_FORK].standby;
    pool_standby_names_cards(&pool, standby, &(struct wanted_cards){{7}, 80000 * MIB});
    after(0);
    pool_standby_parked(&pool, standby, &(struct parking){.host_bytes = 10 * MIB});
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

enum { NUMPY = 1, TORCH = 2, PANDAS = 4, FIRST_ID = 100 };
#define ONE_CARD ((struct start_wish){DRIVER_WANTED, .cards = 1, .sees_one_card = true})

/* A new launch of a Python script that has used one card. */
static inline struct request script(uint64_t program, library_set libraries)
{
    static int pid;
    return (struct request){
        program, .will_wait = AWAITS_FORK, .is_python = true,
        .python = {libraries, program, ++pid, .forks_first_template = true, .start = ONE_CARD}};
}

static inline int describe(int series, int64_t template_mib, struct template_facts facts)
{
    pool_template_ready(&pool, series, template_mib * MIB);
    pool_template_described(&pool, series, facts);
    after(0);
    return series;
}

/* Until an interpreter's first template has forked a standby. Returns its series. */
static inline int first_template(uint64_t interpreter, int64_t template_mib)
{
    struct request request = script(interpreter, 0);
    request.digests[EQUAL_executable] = interpreter - 1;
    ask(request);
    ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 1);
    return describe(last[ACTION_MISS_AND_FORK].series, template_mib,
                    (struct template_facts){.id = FIRST_ID * (int)interpreter});
}
