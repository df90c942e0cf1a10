/* What the pool does after each event: it answers launches, and starts and ends standbys. */
#include "common/policy/standby/tending.h"

#include <assert.h>

enum {
    TEND_MS = 100,
    IMPORTING_MS = 10, /* the same while a launch may be waiting for a template's imports */
    START_MS = 20000,  /* for a context, or a hand-over, before it counts as stuck */
    /* While a context is being made, other processes' allocations wait, and a job makes most of its
     * own at its start. So the replacement of a standby is forked so long after its job began, or
     * when that ends. After a pause the next launch is probably far off, and it can wait longer. */
    HEAD_START_MS = 20,
    AFTER_PAUSE_MS = 2000,
};

void act(struct pool *pool, struct pool_action action)
{
    assert(pool->action_count < COUNT_OF(pool->actions));
    pool->actions[pool->action_count++] = action;
}

bool is_idle(const struct standby *standby)
{
    return standby->state >= STANDBY_FORKED && standby->state <= STANDBY_PARKED;
}

int count_standbys(const struct pool *pool, int series, enum standby_state first,
                   enum standby_state last)
{
    int count = 0;
    for (const struct standby *standby = pool->standbys; standby < pool->standbys + MAX_STANDBYS;
         standby++)
        count += standby->state >= first && standby->state <= last && standby->series == series;
    return count;
}

int count_launches(const struct pool *pool, int series)
{
    int count = 0;
    for (int launch = 0; launch < MAX_CALLERS; launch++)
        count += pool->launches[launch].exists && pool->launches[launch].series == series;
    return count;
}

int budget_of(const struct pool *pool, card_set cards)
{
    int budget = pool->limits.standbys;
    for (; cards; cards &= cards - 1) {
        int own = pool->cards[__builtin_ctzll(cards)].budget;
        budget = MIN(own, budget);
    }
    return budget;
}

void end_standby(struct pool *pool, int standby)
{
    pool->standbys[standby].state = STANDBY_ENDING;
    act(pool, (struct pool_action){ACTION_END_STANDBY, .standby = standby});
}

void end_standbys_of(struct pool *pool, int series, enum standby_state first)
{
    for (int index = 0; index < MAX_STANDBYS; index++) {
        const struct standby *standby = &pool->standbys[index];
        if (is_idle(standby) && standby->state >= first && standby->series == series)
            end_standby(pool, index);
    }
}

bool has_template(const struct series *series)
{
    return series->template_state == TEMPLATE_STARTING || series->template_state == TEMPLATE_READY;
}

void end_template(struct pool *pool, int series, enum cause cause)
{
    struct series *which = &pool->series[series];
    if (!has_template(which))
        return;
    end_standbys_of(pool, series, STANDBY_FORKED);
    which->template_state = TEMPLATE_ENDING;
    which->trouble = cause;
    act(pool, (struct pool_action){ACTION_END_TEMPLATE, .series = series, .cause = cause});
}

bool is_python(const struct series *series)
{
    return series->request.is_python;
}

/* Counts the series' idle standbys on a card, less one for each launch that waits. Such a launch
 * would have made a context itself, so its standby takes nothing extra from the card. */
static int spare_on_card(const struct pool *pool, int series, card_set card)
{
    int count = -count_launches(pool, series);
    for (const struct standby *standby = pool->standbys; standby < pool->standbys + MAX_STANDBYS;
         standby++)
        count += is_idle(standby) && standby->series == series && (standby->cards & card);
    return count;
}

/* Returns the number of spare standbys on a card. `victim` becomes the one to end first if there
 * are too many: the newest of the series that was launched longest ago. */
static int survey_card(const struct pool *pool, card_set card, int *victim)
{
    int count = 0;
    bool counted[MAX_SERIES] = {0};
    *victim = -1;
    for (int index = MAX_STANDBYS; index-- > 0;) {
        const struct standby *standby = &pool->standbys[index];
        if (!is_idle(standby) || !(standby->cards & card) || counted[standby->series])
            continue;
        counted[standby->series] = true;
        int spare = spare_on_card(pool, standby->series, card);
        count += MAX(spare, 0);
        if (spare > 0 &&
            (*victim < 0 || pool->series[standby->series].seen_turn <
                                pool->series[pool->standbys[*victim].series].seen_turn))
            *victim = index;
    }
    return count;
}

static void evict(struct pool *pool, int standby)
{
    int series = pool->standbys[standby].series;
    end_standby(pool, standby);
    pool->series[series].wanted = count_standbys(pool, series, STANDBY_FORKED, STANDBY_PARKED);
}

bool make_room_on_cards(struct pool *pool, int series)
{
    for (card_set rest = pool->series[series].cards; rest; rest &= rest - 1) {
        const struct pool_card *card = &pool->cards[__builtin_ctzll(rest)];
        int has = spare_on_card(pool, series, rest & -rest);
        int victim = -1;
        if (card->yielded)
            return false;
        if (has < 0 || survey_card(pool, rest & -rest, &victim) < card->budget)
            continue;
        /* The card is at its budget. Take a place from an older series if this one has none, if the
         * older one seems to have ended, or if it has at least two more than this one. */
        int other = victim < 0 ? series : pool->standbys[victim].series;
        bool is_older = pool->series[other].seen_turn < pool->series[series].seen_turn;
        bool has_ended = pool->turn - pool->series[other].seen_turn > 2 * (uint64_t)card->budget;
        if (!is_older || (has && !has_ended && spare_on_card(pool, other, rest & -rest) <= has + 1))
            return false;
        evict(pool, victim);
    }
    return true;
}

int64_t pool_host_bytes(const struct pool *pool)
{
    int64_t bytes = 0;
    for (const struct series *series = pool->series; series < pool->series + MAX_SERIES; series++)
        bytes += has_template(series) ? series->template_bytes : 0;
    for (const struct standby *standby = pool->standbys; standby < pool->standbys + MAX_STANDBYS;
         standby++)
        if (is_idle(standby))
            bytes += pool->series[standby->series].standby_bytes + standby->copied_bytes;
    return bytes;
}

/* Returns the series with a template that was launched longest ago, and before this turn; or -1. */
static int oldest_template(const struct pool *pool, uint64_t before)
{
    int oldest = -1;
    for (int index = 0; index < MAX_SERIES; index++)
        if (has_template(&pool->series[index]) && pool->series[index].seen_turn < before) {
            oldest = index;
            before = pool->series[index].seen_turn;
        }
    return oldest;
}

static bool make_room_on_host(struct pool *pool, int series, int64_t bytes)
{
    for (int oldest = 0; pool_host_bytes(pool) + bytes > pool->limits.host_bytes;) {
        if ((oldest = oldest_template(pool, pool->series[series].seen_turn)) < 0)
            return false;
        end_template(pool, oldest, CAUSE_HOST_FULL);
    }
    return true;
}

/* Ends standbys and templates until the budgets hold again. They can be exceeded because the size
 * of each is known only once it exists. */
static void keep_budgets(struct pool *pool)
{
    for (int card = 0; card < MAX_CARDS && pool->cards[card].id; card++)
        for (int victim = -1;
             survey_card(pool, card_bit(card), &victim) > pool->cards[card].budget;)
            evict(pool, victim);
    for (int oldest = 0; pool_host_bytes(pool) > pool->limits.host_bytes &&
                         (oldest = oldest_template(pool, UINT64_MAX)) >= 0;) {
        int spare = MAX_STANDBYS;
        while (spare-- > 0 &&
               !(is_idle(&pool->standbys[spare]) && pool->standbys[spare].series == oldest))
            continue;
        if (spare >= 0 && !count_launches(pool, oldest)) {
            evict(pool, spare);
        } else {
            end_template(pool, oldest, CAUSE_HOST_FULL);
            pool->series[oldest].paused_until = pool->now + pool->limits.standby_idle_ns;
        }
    }
}

bool make_room_for_template(struct pool *pool, int index)
{
    int templates = 0;
    for (const struct series *other = pool->series; other < pool->series + MAX_SERIES; other++)
        templates += other->template_state != NO_TEMPLATE;
    int oldest = oldest_template(pool, pool->series[index].seen_turn);
    if (templates >= MAX_TEMPLATES - 8 && oldest >= 0)
        end_template(pool, oldest, CAUSE_TOO_MANY_PROGRAMS);
    return templates < MAX_TEMPLATES;
}

bool fork_template(struct pool *pool, int index)
{
    struct series *series = &pool->series[index];
    bool has_place = make_room_for_template(pool, index);
    if (!has_place || !make_room_on_host(pool, index, series->template_bytes)) {
        series->trouble = has_place ? CAUSE_HOST_FULL : CAUSE_TOO_MANY_PROGRAMS;
        return false;
    }
    series->template_state = TEMPLATE_STARTING;
    series->template_since = pool->now;
    series->refusals = 0;
    return true;
}

static bool is_paused(const struct pool *pool, const struct series *series)
{
    return series->has_given_up || (series->trouble && pool->now < series->paused_until);
}

/* A full card does not stop a Python series, since its standbys save the imports even without a
 * context. */
enum cause why_none_can_start(const struct pool *pool, const struct series *series)
{
    if (is_paused(pool, series) && !(is_python(series) && series->trouble == CAUSE_CARD_FULL))
        return series->trouble;
    for (card_set rest = series->cards; rest && !is_python(series); rest &= rest - 1)
        if (pool->cards[__builtin_ctzll(rest)].yielded)
            return CAUSE_GAVE_WAY;
    return CAUSE_NONE;
}

static bool fork_standby(struct pool *pool, int index, bool is_awaited, struct start_wish start)
{
    struct series *series = &pool->series[index];
    int standby = 0;
    while (standby < MAX_STANDBYS && pool->standbys[standby].state != STANDBY_FREE)
        standby++;
    if (standby == MAX_STANDBYS || !make_room_on_host(pool, index, series->standby_bytes))
        return false;
    bool has_room = make_room_on_cards(pool, index);
    if (!has_room && !is_awaited)
        return false;
    pool->standbys[standby] = (struct standby){
        STANDBY_FORKED, index, pool->now, .cards = has_room ? series->cards : 0, .start = start};
    series->made++;
    act(pool, (struct pool_action){ACTION_FORK, .series = index, .standby = standby});
    return true;
}

/* Counts the series' standbys, from STANDBY_FORKED to `last`, that were started in a way that
 * suits. */
static int count_suited(const struct pool *pool, int series, enum standby_state last,
                        struct start_wish wanted)
{
    int count = 0;
    for (const struct standby *standby = pool->standbys; standby < pool->standbys + MAX_STANDBYS;
         standby++)
        count += standby->state >= STANDBY_FORKED && standby->state <= last &&
                 standby->series == series && start_suits(standby->start, wanted);
    return count;
}

/* Returns the parked standby to offer, or -1: one with a context if there is any, and the oldest.
 */
static int best_parked(const struct pool *pool, const struct waiting_launch *launch)
{
    const struct standby *best = NULL;
    for (const struct standby *standby = pool->standbys; standby < pool->standbys + MAX_STANDBYS;
         standby++)
        if (standby->state == STANDBY_PARKED && standby->series == launch->series &&
            start_suits(standby->start, launch->request.python.start) &&
            (!best || (standby->has_context != best->has_context ? standby->has_context
                                                                 : standby->since < best->since)))
            best = standby;
    return best ? (int)(best - pool->standbys) : -1;
}

bool offer_parked(struct pool *pool, int index)
{
    struct waiting_launch *launch = &pool->launches[index];
    struct series *series = &pool->series[launch->series];
    int standby = best_parked(pool, launch);
    if (standby < 0)
        return false;
    pool->standbys[standby].state = STANDBY_OFFERED;
    pool->standbys[standby].since = pool->now;
    if (!launch->told_to_wait)
        series->spares_from =
            pool->now + (series->follows_pause ? AFTER_PAUSE_MS : HEAD_START_MS) * MS;
    launch->exists = false;
    act(pool, (struct pool_action){ACTION_OFFER, index, launch->series, .standby = standby,
                                   .cause = python_why_no_better(pool, launch)});
    return true;
}

void tell_to_wait(struct pool *pool, int index, int milliseconds)
{
    if (!pool->launches[index].told_to_wait)
        act(pool, (struct pool_action){ACTION_WAIT, index, .wait_ms = milliseconds});
    pool->launches[index].told_to_wait = true;
}

bool provide_standby(struct pool *pool, const struct waiting_launch *launch, int ahead)
{
    const struct series *series = &pool->series[launch->series];
    enum will_wait will_wait = launch->request.will_wait;
    if (will_wait == TAKES_ONLY_PARKED || pool->now - launch->since >= START_MS * MS)
        return false;
    if (series->template_state == TEMPLATE_STARTING)
        return will_wait == AWAITS_FORK;
    if (count_suited(pool, launch->series, STANDBY_STARTING, launch->request.python.start) > ahead)
        return true;
    return series->template_state == TEMPLATE_READY && !why_none_can_start(pool, series) &&
           will_wait == AWAITS_FORK && series->wanted &&
           fork_standby(pool, launch->series, true, python_start_for(series, &launch->request));
}

const char *miss_detail(const struct series *series, enum cause cause, int attribute)
{
    if (cause == CAUSE_DIFFERS && attribute < EQUAL_COUNT)
        return equal_attribute_name(attribute);
    bool comes_with_detail = cause == CAUSE_DIFFERS || cause == CAUSE_TAKEOVER_FAILED ||
                             cause == CAUSE_NO_CONTEXT || cause == CAUSE_STALE ||
                             cause == CAUSE_VARIABLE_READ || cause == CAUSE_PYTHON_UNFIT;
    return comes_with_detail ? series->detail : "";
}

/* Offers the launch a parked standby, or has it wait for one, or has it run the job itself. In the
 * last case it forks the template first, if the series has earned one. */
static void answer(struct pool *pool, int index, int ahead)
{
    struct waiting_launch *launch = &pool->launches[index];
    struct series *series = &pool->series[launch->series];
    bool may_fork = series->wanted && !is_paused(pool, series);
    if (offer_parked(pool, index))
        return;
    if (provide_standby(pool, launch, ahead) ||
        (series->template_state == TEMPLATE_ENDING && may_fork &&
         pool->now - launch->since < TEND_MS * MS * 10)) {
        tell_to_wait(pool, index, START_MS);
        return;
    }
    enum cause trouble = has_template(series) ? why_none_can_start(pool, series) : series->trouble;
    bool forks =
        series->template_state == NO_TEMPLATE && may_fork && fork_template(pool, launch->series);
    enum cause cause = trouble                ? trouble
                       : launch->cause        ? launch->cause
                       : forks                ? CAUSE_NOT_REPEATED
                       : has_template(series) ? CAUSE_NOT_READY
                       : series->trouble      ? series->trouble
                                              : CAUSE_NOT_READY;
    series->trouble = forks ? CAUSE_NONE : series->trouble;
    launch->exists = false;
    act(pool, (struct pool_action){forks ? ACTION_MISS_AND_FORK : ACTION_MISS, index,
                                   launch->series, .cause = cause,
                                   .detail = miss_detail(series, cause, launch->attribute)});
}

/* Answers the waiting launches in the order in which they came. */
static void answer_launches(struct pool *pool)
{
    int order[MAX_CALLERS] = {0};
    int count = 0;
    for (int launch = 0; launch < MAX_CALLERS; launch++) {
        if (!pool->launches[launch].exists)
            continue;
        int place = count++;
        for (; place && pool->launches[order[place - 1]].since > pool->launches[launch].since;
             place--)
            order[place] = order[place - 1];
        order[place] = launch;
    }
    for (int place = 0; place < count; place++) {
        int ahead = 0;
        for (int earlier = 0; earlier < place; earlier++)
            ahead += pool->launches[order[earlier]].exists &&
                     pool->launches[order[earlier]].series == pool->launches[order[place]].series;
        (pool->launches[order[place]].request.is_python ? python_answer
                                                        : answer)(pool, order[place], ahead);
    }
}

/* Ends the standbys that have not parked or started in time, and those whose template is gone. */
static void end_what_is_late(struct pool *pool)
{
    for (int index = 0; index < MAX_STANDBYS; index++) {
        const struct standby *standby = &pool->standbys[index];
        struct series *series = &pool->series[standby->series];
        bool stuck = (is_idle(standby) || standby->state == STANDBY_OFFERED) &&
                     standby->state != STANDBY_PARKED && pool->now - standby->since > START_MS * MS;
        if (stuck &&
            standby->state == STANDBY_FORKED) /* so it is the template that has not forked */
            end_template(pool, standby->series, CAUSE_STANDBY_DIED);
        if (standby->state != STANDBY_ENDING &&
            (stuck || (is_idle(standby) && !has_template(series))))
            end_standby(pool, index);
    }
}

/* Ends what has been idle for too long, and forks the standbys that are wanted. Returns when to
 * look again, at `next` or before. */
static int64_t tend_series(struct pool *pool, int index, int64_t next)
{
    struct series *series = &pool->series[index];
    int64_t idle =
        count_launches(pool, index) || count_standbys(pool, index, STANDBY_OFFERED, STANDBY_RUNNING)
            ? 0
            : pool->now - series->seen_at;
    if (series->template_state == TEMPLATE_STARTING &&
        pool->now - series->template_since > START_MS * MS) {
        end_template(pool, index, CAUSE_STANDBY_DIED);
        series->paused_until = pool->now + START_MS * MS;
    }
    if (idle > pool->limits.template_idle_ns)
        end_template(pool, index, CAUSE_RELEASED);
    if (idle > pool->limits.standby_idle_ns) {
        end_standbys_of(pool, index, STANDBY_FORKED);
        series->wanted = 0;
    }
    if (series->template_state != TEMPLATE_READY)
        return next;
    if (python_is_importing(pool, series)) /* a standby that is forked now would soon be replaced */
        return MIN(pool->now + IMPORTING_MS * MS, next);
    int64_t forks_from = MAX(series->paused_until, series->spares_from);
    if (pool->now < forks_from)
        return MIN(forks_from, next);
    series->trouble = CAUSE_NONE;
    /* Until one standby has named its cards, their budgets are unknown, so only one is forked. */
    int wanted =
        count_launches(pool, index) + (series->cards || !series->wanted ? series->wanted : 1);
    while (series->wanted && count_suited(pool, index, STANDBY_PARKED, series->start) < wanted &&
           fork_standby(pool, index, false, series->start))
        continue;
    return next;
}

int64_t pool_tend(struct pool *pool)
{
    int64_t next = pool->now + TEND_MS * MS;
    end_what_is_late(pool);
    answer_launches(pool);
    for (int index = 0; index < MAX_SERIES; index++)
        if (has_template(&pool->series[index]))
            next = tend_series(pool, index, next);
    keep_budgets(pool);
    return next;
}

void pool_check(const struct pool *pool)
{
    int templates = 0;
    for (const struct series *series = pool->series; series < pool->series + MAX_SERIES; series++) {
        templates += series->template_state != NO_TEMPLATE;
        assert(series->exists || series->template_state == NO_TEMPLATE);
        assert(!(series->has_given_up && has_template(series)));
    }
    assert(templates <= MAX_TEMPLATES);
    assert(pool_host_bytes(pool) <= pool->limits.host_bytes);
    for (const struct standby *standby = pool->standbys; standby < pool->standbys + MAX_STANDBYS;
         standby++) {
        assert(standby->state == STANDBY_FREE || pool->series[standby->series].exists);
        assert(!is_idle(standby) || has_template(&pool->series[standby->series]));
        assert(!standby->has_context || standby->cards);
    }
    for (const struct waiting_launch *launch = pool->launches;
         launch < pool->launches + MAX_CALLERS; launch++) {
        assert(!launch->exists || launch->told_to_wait);
        assert(!launch->exists || launch->series >= 0 || launch->request.is_python);
    }
}
