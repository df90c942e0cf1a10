/* Drives the pool, the hand-over and probation through seeded random orders of launches, deaths,
 * stops and time-outs. A process that is not picked for a while is, in effect, stopped. */
#include "support.h"

#include "common/policy/standby/handover.h"
#include "common/policy/standby/tending.h"

#include <stdlib.h>

enum { LAUNCHES = 12, PROGRAMS = 4, CARDS = 3, STEPS = 4000, JOBS = STEPS + 1, QUEUE = 8 };

static struct launch {
    struct request request;
    int job; /* 0: the place is free */
    enum launch_state state;
    bool is_shut; /* nothing more can be sent to it */
    _Atomic enum probation_state probation;
    int queued;
    enum launch_event queue[QUEUE];
} launches[LAUNCHES];

static struct process {
    enum { ABSENT, FORKED, NAMED, PROCEEDS, PARKED, ENDS } stage;
    enum handover_state state;
    int launch;
    int job; /* that it was offered */
    bool is_on_probation;
} standbys[MAX_STANDBYS];

static struct pool pool;
static struct request templates[MAX_SERIES];
static struct {
    int runs; /* that may have had an effect */
    bool was_sent;
} jobs[JOBS];
static int job_count;
static int served;
static int taken_back;
static unsigned seed;

static int pick(int count)
{
    return rand_r(&seed) % count;
}

static bool send_to(int launch, int job, enum launch_event event)
{
    struct launch *to = &launches[launch];
    if (to->job != job || to->is_shut)
        return false;
    ck_assert_int_lt(to->queued, QUEUE);
    to->queue[to->queued++] = event;
    return true;
}

static void offer(struct pool_action action)
{
    const struct launch *launch = &launches[action.launch];
    struct process *standby = &standbys[action.standby];
    const struct request *own = &templates[pool.standbys[action.standby].series];
    ck_assert(standby->stage == PARKED && standby->state == HANDOVER_PARKED && !standby->job);
    ck_assert(own->program == launch->request.program);
    ck_assert_mem_eq(own->digests, launch->request.digests, sizeof own->digests);
    standby->launch = action.launch;
    standby->job = launch->job;
    send_to(action.launch, launch->job, HEARD_OFFER);
}

static void carry_out(struct pool_action action)
{
    struct process *standby = &standbys[action.standby < 0 ? 0 : action.standby];
    if (action.kind == ACTION_OFFER)
        offer(action);
    if (action.kind == ACTION_MISS_AND_FORK)
        templates[action.series] = launches[action.launch].request;
    if (action.kind == ACTION_WAIT || action.kind == ACTION_MISS ||
        action.kind == ACTION_MISS_AND_FORK)
        send_to(action.launch, launches[action.launch].job,
                action.kind == ACTION_WAIT ? HEARD_WAIT : HEARD_MISS);
    if (action.kind == ACTION_FORK) {
        ck_assert(standby->stage == ABSENT);
        *standby = (struct process){.stage = FORKED};
    }
    if (action.kind == ACTION_PROCEED)
        standby->stage = PROCEEDS;
    if (action.kind == ACTION_END_STANDBY && standby->state < HANDOVER_SENDING)
        standby->stage = ENDS;
}

/* A standby that a launch is waiting for takes no more than the launch itself would. */
static void check_budgets(void)
{
    ck_assert_int_le(pool_host_bytes(&pool), pool.limits.host_bytes);
    for (int card = 0; card < CARDS; card++) {
        int spare = 0;
        for (int series = 0; series < 2 * PROGRAMS * CARDS; series++) {
            int own = -count_launches(&pool, series);
            for (const struct standby *standby = pool.standbys; standby < pool.standbys + 64;
                 standby++)
                own += is_idle(standby) && standby->series == series && standby->has_context &&
                       (standby->cards & card_bit(card));
            spare += own > 0 ? own : 0;
        }
        ck_assert_int_le(spare, pool.cards[card].yielded ? 0 : pool.limits.standbys);
    }
}

static void tend(void)
{
    pool_tend(&pool);
    pool_check(&pool);
    for (size_t i = 0; i < pool.action_count; i++)
        carry_out(pool.actions[i]);
    pool.action_count = 0;
    check_budgets();
}

static void leave(int index)
{
    launches[index].job = 0;
    pool_launch_gone(&pool, index);
}

static void begin_launch(int index)
{
    static int program;
    program = pick(8) ? program : pick(PROGRAMS);
    uint64_t card = (uint64_t)(pick(4) ? program % CARDS : pick(CARDS));
    job_count++;
    launches[index] = (struct launch){.job = job_count,
                                      .request = {(uint64_t)program + 1,
                                                  {card, !pick(20)},
                                                  card,
                                                  (enum will_wait)MIN(program, AWAITS_FORK),
                                                  program == 1,
                                                  program > AWAITS_FORK,
                                                  {.script = 1,
                                                   .launch = job_count,
                                                   .forks_first_template = true,
                                                   .start.driver = DRIVER_WANTED}}};
    pool_launch_asks(&pool, index, &launches[index].request);
}

/* The launch's time may run out at any moment, or its run may have died. */
static void watch_probation(int index, bool times_out)
{
    struct launch *launch = &launches[index];
    enum probation_state state =
        times_out ? probation_settle(&launch->probation, PROBATION_FAILED) : launch->probation;
    if (state == PROBATION_ON)
        return;
    taken_back += state == PROBATION_FAILED;
    jobs[launch->job].runs += state == PROBATION_FAILED;
    ck_assert_msg(jobs[launch->job].runs == 1, "job %d ran %d times", launch->job,
                  jobs[launch->job].runs);
    leave(index);
}

static void step_launch(int index, bool times_out)
{
    struct launch *launch = &launches[index];
    if (launch->state == LAUNCH_IS_PROXY) {
        watch_probation(index, times_out || !pick(4));
        return;
    }
    if (!launch->queued && !times_out && !launch->is_shut)
        return;
    launch->state = launch_step(launch->state, launch->queued ? launch->queue[0] : HEARD_NOTHING);
    if (launch->queued)
        memmove(launch->queue, launch->queue + 1, (size_t)--launch->queued * sizeof *launch->queue);
    jobs[launch->job].was_sent |= launch->state == LAUNCH_OFFERING;
    launch->is_shut |= launch->state == LAUNCH_CLOSING;
    if (launch->state == LAUNCH_RUNS_ITSELF)
        jobs[launch->job].runs++;
    if (launch->state == LAUNCH_RUNS_ITSELF ||
        (launch->state == LAUNCH_IS_PROXY && !launch->request.is_python)) {
        ck_assert_msg(jobs[launch->job].runs == 1, "job %d ran %d times", launch->job,
                      jobs[launch->job].runs);
        leave(index);
    }
}

static void end_process(int index, enum cause cause)
{
    standbys[index] = (struct process){0};
    pool_standby_gone(&pool, index, cause);
}

static void step_handover(int index)
{
    struct process *standby = &standbys[index];
    bool succeeds = standby->state == HANDOVER_PARKED ? jobs[standby->job].was_sent
                    : standby->state == HANDOVER_SENDING
                        ? send_to(standby->launch, standby->job, HEARD_STARTED)
                        : pick(30) != 0;
    if (standby->state == HANDOVER_PARKED && !succeeds && pick(5))
        return;
    standby->state = handover_step(standby->state, succeeds);
    if (standby->state == HANDOVER_RUNS) {
        ck_assert_msg(jobs[standby->job].was_sent, "job %d ran unasked", standby->job);
        standby->is_on_probation = launches[standby->launch].request.is_python;
        jobs[standby->job].runs += !standby->is_on_probation;
        ck_assert_msg(jobs[standby->job].runs <= 1, "job %d ran twice", standby->job);
        served++;
        pool_standby_started(&pool, index);
    } else if (standby->state == HANDOVER_ENDS) {
        end_process(index, CAUSE_TAKEOVER_FAILED);
    } else if (standby->state == HANDOVER_PARKED) {
        send_to(standby->launch, standby->job, HEARD_MISS);
        standby->job = 0;
        pool_standby_parked(&pool, index,
                            &(struct parking){.refusal.cause = pick(2) ? CAUSE_DIFFERS : CAUSE_NONE,
                                              .host_bytes = 1 << 20});
    }
}

static void step_standby(int index)
{
    struct process *standby = &standbys[index];
    uint64_t card = templates[pool.standbys[index].series].card_choice;
    if (standby->is_on_probation && pick(20)) { /* or else a signal kills it */
        struct launch *launch = &launches[standby->launch];
        if (pick(4) || launch->job != standby->job)
            return;
        enum probation_state wanted = pick(2) ? PROBATION_PASSED : PROBATION_FAILED;
        jobs[standby->job].runs += probation_settle(&launch->probation, wanted) == PROBATION_PASSED;
        ck_assert_msg(jobs[standby->job].runs <= 1, "job %d ran twice", standby->job);
        end_process(index, CAUSE_NONE);
    } else if (standby->stage == ENDS || standby->state == HANDOVER_RUNS ||
               (standby->stage && !pick(300))) {
        end_process(index, CAUSE_NONE);
    } else if (standby->stage == FORKED) {
        standby->stage = NAMED;
        pool_standby_names_cards(&pool, index, &(struct wanted_cards){{card + 1}, 80LL << 30});
    } else if (standby->stage == PROCEEDS) {
        standby->stage = PARKED;
        pool_standby_parked(&pool, index, &(struct parking){.host_bytes = (1 + pick(100)) << 20});
    } else if (standby->job) {
        step_handover(index);
    }
}

static void step_template(int series)
{
    enum template_state state = pool.series[series].template_state;
    if (state == TEMPLATE_ENDING || (state && !pick(500)))
        pool_template_gone(&pool, series, CAUSE_NONE);
    else if (state == TEMPLATE_STARTING)
        pool_template_ready(&pool, series, (int64_t)pick(400) << 20);
    else if (state == TEMPLATE_READY && !pick(50))
        pool_template_imported(&pool, series);
}

static void step(void)
{
    int launch = pick(LAUNCHES);
    pool.now += pick(300) ? pick(5) * MS : pick(200000) * MS;
    if (!launches[launch].job && !pick(3))
        begin_launch(launch);
    else if (launches[launch].job && !pick(100))
        leave(launch);
    else if (launches[launch].job)
        step_launch(launch, !pick(30));
    tend();
    for (int index = 0; index < 64; index++)
        if (standbys[index].stage && pick(2))
            step_standby(index), tend();
    step_template(pick(2 * PROGRAMS * CARDS));
    if (!pick(100))
        pool_yield(&pool, pick(3) ? 0 : card_bit(pick(CARDS)));
    if (!pick(2000))
        pool_release(&pool, CAUSE_RELEASED);
    tend();
}

TABLE_TEST(no_job_runs_twice_or_unasked_or_is_lost_and_no_budget_is_exceeded, 12)
{
    seed = (unsigned)_i;
    pool.limits =
        (struct pool_limits){1 + _i % 6, (int64_t)(1 + _i % 3) << 30, 30000 * MS, 300000 * MS};
    for (int i = 0; i < STEPS; i++)
        step();
    ck_assert_msg(served > 10, "only %d of %d jobs were served", served, job_count);
    ck_assert_int_gt(taken_back, 0);

    /* Even if every other process has stopped for good, the server answers each launch. */
    for (int i = 0; i < 3; i++) {
        pool.now += 200000 * MS;
        tend();
    }
    for (int launch = 0; launch < LAUNCHES; launch++)
        ck_assert(!pool.launches[launch].exists);
}
