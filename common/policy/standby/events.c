/* The pool's events. tending.c has what follows from them. */
#include "common/policy/standby/tending.h"

enum {
    CONTEXT_MIB = 600, /* for the rule that standbys take at most a tenth of a card */
    PAUSE_MS = 400,    /* a gap between launches in which a standby can be made */
    MOST_FAILURES = 3,
    MOST_REFUSALS = 2,
    SPARE = 2, /* standbys beyond one for each run that is under way */
    /* The standbys that wait when a sweep ends were made in vain. So a series gets one more only
     * after so many have been used. */
    USES_FOR_ANOTHER = 3,
};

static bool is_unused(const struct pool *pool, int index)
{
    return pool->series[index].template_state == NO_TEMPLATE &&
           !count_standbys(pool, index, STANDBY_FORKED, STANDBY_ENDING) &&
           !count_launches(pool, index);
}

int oldest_unused(const struct pool *pool)
{
    int oldest = -1;
    for (int index = 0; index < MAX_SERIES; index++) {
        if (!pool->series[index].exists)
            return index;
        if ((oldest < 0 || pool->series[index].seen_turn < pool->series[oldest].seen_turn) &&
            is_unused(pool, index))
            oldest = index;
    }
    return oldest;
}

static int first_difference(const struct request *one, const struct request *other)
{
    int attribute = 0;
    while (attribute < EQUAL_COUNT && one->digests[attribute] == other->digests[attribute])
        attribute++;
    return attribute;
}

/* Gives the series of an equal launch, or else the program's latest, or -1. */
static int nearest_series(const struct pool *pool, const struct request *request)
{
    int nearest = -1;
    for (int index = 0; index < MAX_SERIES; index++) {
        const struct series *series = &pool->series[index];
        if (!series->exists || is_python(series) || series->request.program != request->program)
            continue;
        if (!series->only_ran && first_difference(&series->request, request) == EQUAL_COUNT)
            return index;
        if (nearest < 0 || series->seen_turn > pool->series[nearest].seen_turn)
            nearest = index;
    }
    return nearest;
}

/* Counts a launch, and returns CAUSE_NONE if the series has earned standbys. A launch is a repeat
 * only if fewer other programs have run since the last one than the card has standbys. Otherwise a
 * standby that was made then would have been ended for theirs. */
static enum cause count_repeat(struct pool *pool, struct series *series)
{
    int between = 0;
    int made = 0;
    int used = 0;
    for (const struct series *other = pool->series; other < pool->series + MAX_SERIES; other++)
        if (other->exists &&
            (other->only_ran || other->request.card_choice == series->request.card_choice)) {
            between += other->seen_turn > series->seen_turn;
            made += other->made;
            used += other->used;
        }
    bool in_reach = between < budget_of(pool, series->cards);
    series->repeats = in_reach && series->seen_turn ? series->repeats + 1 : 0;
    /* If most standbys on this card have gone unused, ask for three repeats and not one. */
    if (series->repeats >= (made > 2 * used + 1 ? 3 : 1))
        return CAUSE_NONE;
    return series->seen_turn && !in_reach ? CAUSE_TOO_MANY_PROGRAMS : CAUSE_NOT_REPEATED;
}

void want_standbys(struct pool *pool, int index)
{
    struct series *series = &pool->series[index];
    bool is_short = !count_standbys(pool, index, STANDBY_PARKED, STANDBY_PARKED);
    int side_by_side = count_standbys(pool, index, STANDBY_OFFERED, STANDBY_RUNNING);
    if (!series->wanted ||
        (is_short && series->wanted < budget_of(pool, series->cards) &&
         series->wanted <= side_by_side + SPARE &&
         (series->wanted <= series->used / USES_FOR_ANOTHER || is_python(series))))
        series->wanted++;
}

void note_launch(struct pool *pool, int index)
{
    struct series *series = &pool->series[index];
    series->follows_pause = pool->now - series->seen_at > PAUSE_MS * MS &&
                            !count_standbys(pool, index, STANDBY_OFFERED, STANDBY_RUNNING);
    /* The last launch was expected to be followed by a pause, but was not. */
    if (series->spares_from > pool->now + PAUSE_MS * MS)
        series->spares_from = pool->now;
}

void pool_launch_asks(struct pool *pool, int launch, const struct request *request)
{
    if (request->is_python) {
        python_launch_asks(pool, launch, request);
        return;
    }
    int index = nearest_series(pool, request);
    int attribute = index < 0 || pool->series[index].only_ran
                        ? EQUAL_COUNT
                        : first_difference(&pool->series[index].request, request);
    if (index < 0 || attribute < EQUAL_COUNT) {
        index = oldest_unused(pool);
        if (index < 0) {
            act(pool, (struct pool_action){ACTION_MISS, launch, .cause = CAUSE_TOO_MANY_PROGRAMS,
                                           .detail = ""});
            return;
        }
        pool->series[index] = (struct series){.exists = true};
    }
    struct series *series = &pool->series[index];
    bool measures = series->request.asks_free_memory || request->asks_free_memory;
    series->request = *request;
    series->request.asks_free_memory = measures;
    series->only_ran = false;
    enum cause cause = count_repeat(pool, series);
    note_launch(pool, index);
    series->seen_at = pool->now;
    series->seen_turn = ++pool->turn;
    if (cause)
        series->wanted = 0;
    else
        want_standbys(pool, index);
    pool->launches[launch] =
        (struct waiting_launch){.exists = true,
                                .series = index,
                                .since = pool->now,
                                attribute < EQUAL_COUNT ? CAUSE_DIFFERS : cause,
                                attribute,
                                *request};
}

void pool_launch_gone(struct pool *pool, int launch)
{
    pool->launches[launch].exists = false;
}

void pool_program_ran(struct pool *pool, uint64_t program)
{
    struct request request = {.program = program};
    int index = nearest_series(pool, &request);
    if (index >= 0 ? !pool->series[index].only_ran : (index = oldest_unused(pool)) < 0)
        return;
    pool->series[index] = (struct series){.request = request,
                                          .exists = true,
                                          .only_ran = true,
                                          .seen_at = pool->now,
                                          .seen_turn = ++pool->turn};
}

/* Ends the standbys that were forked before the import, since their runs would have to do it. One
 * in STANDBY_FORKED may not really be forked yet, and then gets the import, so it stays. */
void pool_template_imported(struct pool *pool, int series)
{
    /* These standbys exit because their template has changed, not because nobody wanted them. Take
     * them out of `made`, or count_repeat would think that we make too many. */
    pool->series[series].made -= count_standbys(pool, series, STANDBY_STARTING, STANDBY_PARKED);
    end_standbys_of(pool, series, STANDBY_STARTING);
}

void pool_template_ready(struct pool *pool, int series, int64_t bytes)
{
    if (pool->series[series].template_state == TEMPLATE_STARTING)
        pool->series[series].template_state = TEMPLATE_READY;
    pool->series[series].template_bytes = bytes;
}

/* Forks nothing for the series for a time, which doubles with each setback up to 128 times the
 * first. */
static void pause_series(struct pool *pool, int index, enum cause cause, int64_t first_ms)
{
    struct series *series = &pool->series[index];
    if (series->has_given_up)
        return;
    series->trouble = cause;
    series->paused_until =
        pool->now + (first_ms * MS << (series->setbacks < 7 ? series->setbacks : 7));
    series->setbacks++;
}

static void count_failure(struct pool *pool, int index)
{
    struct series *series = &pool->series[index];
    pause_series(pool, index, CAUSE_STANDBY_DIED, 20);
    if (++series->failures < MOST_FAILURES)
        return;
    end_template(pool, index, CAUSE_NONE);
    series->trouble = CAUSE_STANDBYS_FAIL;
    series->has_given_up = true;
}

/* Ends the template, so that the next launch forks a new one. After two such setbacks in a row a
 * new template is unlikely to help, so the series also pauses. */
static void replace_template(struct pool *pool, int index, enum cause cause)
{
    if (pool->series[index].template_state > TEMPLATE_READY)
        return;
    end_template(pool, index, cause);
    pause_series(pool, index, cause, pool->series[index].setbacks < 2 ? 0 : 2000);
}

void pool_template_gone(struct pool *pool, int series, enum cause cause)
{
    bool was_asked = pool->series[series].template_state == TEMPLATE_ENDING;
    pool->series[series].template_state = NO_TEMPLATE; /* pool_tend ends its standbys */
    if (cause)
        pause_series(pool, series, cause, 10000);
    else if (!was_asked)
        count_failure(pool, series);
}

static card_set add_card(struct pool *pool, uint64_t id, int64_t bytes)
{
    int index = 0;
    while (index < MAX_CARDS - 1 && pool->cards[index].id && pool->cards[index].id != id)
        index++;
    int64_t fitting = (bytes >> 20) / 10 / CONTEXT_MIB;
    pool->cards[index].id = id;
    pool->cards[index].budget = !bytes || fitting >= pool->limits.standbys ? pool->limits.standbys
                                : fitting                                  ? (int)fitting
                                                                           : 1;
    return card_bit(index);
}

void pool_standby_names_cards(struct pool *pool, int standby, const struct wanted_cards *cards)
{
    struct standby *forked = &pool->standbys[standby];
    if (forked->state != STANDBY_FORKED)
        return;
    struct series *series = &pool->series[forked->series];
    series->cards = forked->cards = 0;
    for (size_t i = 0; i < MAX_CARDS_NAMED && cards->ids[i]; i++)
        series->cards |= add_card(pool, cards->ids[i], cards->smallest_bytes);
    bool is_awaited = count_launches(pool, forked->series) >
                      count_standbys(pool, forked->series, STANDBY_STARTING, STANDBY_PARKED);
    bool parks_at_once = is_awaited && is_python(series);
    bool has_room = make_room_on_cards(pool, forked->series);
    if (!has_room && !parks_at_once) {
        end_standby(pool, standby);
        series->wanted = count_standbys(pool, forked->series, STANDBY_STARTING, STANDBY_PARKED);
        return;
    }
    bool measures = series->request.asks_free_memory && !series->context_bytes;
    /* A standby's own copy of the template's pages saves less time than another standby or template
     * would. So copies may fill only half of the host's budget. */
    bool copies = is_python(series) && !parks_at_once &&
                  pool_host_bytes(pool) + series->template_bytes <= pool->limits.host_bytes / 2;
    forked->state = STANDBY_STARTING;
    forked->cards = has_room ? series->cards : 0;
    forked->has_context = has_room && cards->smallest_bytes;
    forked->copied_bytes = copies ? series->template_bytes : 0;
    act(pool, (struct pool_action){ACTION_PROCEED, .standby = standby,
                                   .permission = {has_room, measures, parks_at_once, copies}});
}

void pool_standby_parked(struct pool *pool, int standby, const struct parking *parking)
{
    struct standby *which = &pool->standbys[standby];
    struct series *series = &pool->series[which->series];
    if (which->state != STANDBY_STARTING && which->state != STANDBY_OFFERED)
        return;
    which->state = STANDBY_PARKED;
    series->standby_bytes = parking->host_bytes;
    enum cause refusal = parking->refusal.cause;
    pool_note_reason(pool, which->series, &parking->refusal);
    for (card_set rest = which->cards; rest && which->state == STANDBY_PARKED; rest &= rest - 1)
        if (pool->cards[__builtin_ctzll(rest)]
                .yielded) /* pool_yield spared it, as it had an offer */
            end_standby(pool, standby);
    if (!refusal || (refusal != CAUSE_STALE && ++series->refusals < MOST_REFUSALS))
        return;
    replace_template(pool, which->series, refusal);
    /* A Python standby refuses for something that the interpreter's start has read. All of the
     * interpreter's templates come from that one start. */
    if (is_python(series))
        python_end_kin(pool, which->series, refusal);
}

void pool_standby_started(struct pool *pool, int standby)
{
    struct standby *which = &pool->standbys[standby];
    struct series *series = &pool->series[which->series];
    which->state = STANDBY_RUNNING;
    series->used++;
    series->refusals = series->setbacks = 0;
    series->failures = 0;
}

void pool_standby_gone(struct pool *pool, int standby, enum cause cause)
{
    struct standby *which = &pool->standbys[standby];
    struct series *series = &pool->series[which->series];
    enum standby_state state = which->state;
    which->state = STANDBY_FREE;
    if (state == STANDBY_RUNNING) {
        series->seen_at = pool->now;
        series->spares_from = 0;
        /* If the card was full, it may have been this run that filled it. */
        if (!series->trouble || series->trouble == CAUSE_CARD_FULL)
            series->paused_until = series->setbacks = 0;
    } else if (state == STANDBY_ENDING || cause == CAUSE_OUTDATED) {
        return;
    } else if (cause == CAUSE_CARD_FULL) {
        pause_series(pool, which->series, cause, 100);
    } else if (cause == CAUSE_TAKEOVER_FAILED) {
        replace_template(pool, which->series, cause);
    } else if (cause) {
        pause_series(pool, which->series, cause, 10000);
    } else {
        count_failure(pool, which->series);
    }
}

card_set pool_cards_named(const struct pool *pool, uint64_t id)
{
    card_set cards = id ? 0 : ~(card_set)0;
    for (int index = 0; index < MAX_CARDS; index++)
        cards |= pool->cards[index].id == id ? card_bit(index) : 0;
    return cards;
}

void pool_yield(struct pool *pool, card_set cards)
{
    for (int index = 0; index < MAX_CARDS; index++)
        pool->cards[index].yielded = cards & card_bit(index);
    for (int standby = 0; standby < MAX_STANDBYS; standby++)
        if (is_idle(&pool->standbys[standby]) && (pool->standbys[standby].cards & cards))
            end_standby(pool, standby);
}

static card_set claimed_cards(const struct pool *pool)
{
    card_set all = 0;
    for (const struct claim *claim = pool->claims; claim < pool->claims + MAX_CLAIMS; claim++)
        all |= claim->cards;
    return all;
}

/* If all places are taken, the program shares the first, and its claim ends with that one. */
void pool_claim_cards(struct pool *pool, int pid, card_set cards)
{
    struct claim *place = NULL;
    for (struct claim *claim = pool->claims; claim < pool->claims + MAX_CLAIMS; claim++)
        if (claim->pid == pid || (!claim->pid && !place))
            place = claim;
    if (place)
        place->pid = pid;
    (place ? place : pool->claims)->cards |= cards;
    pool_yield(pool, claimed_cards(pool));
}

void pool_claimant_gone(struct pool *pool, int claim)
{
    pool->claims[claim] = (struct claim){0};
    pool_yield(pool, claimed_cards(pool));
}

/* The budget is a share of what was free when the batch began, and other programs may have taken
 * the rest since. */
void pool_hear_memory_left(struct pool *pool, uint64_t bytes)
{
    if (bytes < (uint64_t)pool->limits.host_bytes / 4)
        pool_release(pool, CAUSE_HOST_FULL);
}

void pool_note_reason(struct pool *pool, int series, const struct reason *reason)
{
    if (reason->cause)
        memcpy(pool->series[series].detail, reason->detail, DETAIL_SIZE - 1);
}

void pool_want_sizes(struct pool *pool, card_set cards)
{
    for (int standby = 0; standby < MAX_STANDBYS; standby++) {
        const struct standby *which = &pool->standbys[standby];
        if (is_idle(which) && which->has_context && (which->cards & cards) &&
            !pool->series[which->series].request.asks_free_memory)
            end_standby(pool, standby);
    }
    for (struct series *series = pool->series; series < pool->series + MAX_SERIES; series++)
        if ((series->cards & cards) && !series->request.asks_free_memory) {
            series->request.asks_free_memory = true;
            /* The program is about to ask the driver what is free. A context that is half made then
             * would count neither as free nor as a standby's, so none is begun for a moment. */
            series->spares_from = pool->now + 200 * MS;
        }
}

void pool_standby_measured(struct pool *pool, int standby, int64_t context_bytes)
{
    pool->series[pool->standbys[standby].series].context_bytes = context_bytes;
}

void pool_release(struct pool *pool, enum cause cause)
{
    for (int index = 0; index < MAX_SERIES; index++) {
        end_template(pool, index, cause);
        struct series *series = &pool->series[index];
        series->wanted = series->made = series->used = 0;
        if (cause == CAUSE_RELEASED)
            series->paused_until = series->spares_from = 0;
    }
}

bool pool_is_awaited(const struct pool *pool, int series)
{
    return count_launches(pool, series) || count_launches(pool, -1) ||
           count_standbys(pool, series, STANDBY_OFFERED, STANDBY_OFFERED);
}

bool pool_is_releasing(const struct pool *pool, card_set cards)
{
    for (const struct standby *standby = pool->standbys; standby < pool->standbys + MAX_STANDBYS;
         standby++)
        if (standby->state == STANDBY_ENDING && (!~cards || (standby->cards & cards)))
            return true;
    return false;
}

int64_t pool_card_bytes(const struct pool *pool, card_set cards)
{
    int64_t bytes = 0;
    for (const struct standby *standby = pool->standbys; standby < pool->standbys + MAX_STANDBYS;
         standby++)
        if (standby->state == STANDBY_PARKED && standby->has_context)
            bytes += pool->series[standby->series].context_bytes *
                     __builtin_popcountll(standby->cards & cards);
    return bytes;
}

struct holdings pool_usage(const struct pool *pool, uint64_t program)
{
    const int64_t usual_context = (int64_t)500 << 20;
    struct holdings usage = {0};
    for (int index = 0; index < MAX_SERIES; index++) {
        const struct series *series = &pool->series[index];
        if (!series->exists || (program && series->request.program != program))
            continue;
        usage.is_importing |= has_template(series) && python_is_importing(pool, series);
        usage.host_bytes += series->template_state != NO_TEMPLATE ? series->template_bytes : 0;
        for (const struct standby *standby = pool->standbys;
             standby < pool->standbys + MAX_STANDBYS; standby++) {
            if (standby->series != index || standby->state != STANDBY_PARKED)
                continue;
            usage.standbys++;
            usage.host_bytes += series->standby_bytes + standby->copied_bytes;
            usage.card_bytes += (series->context_bytes ? series->context_bytes : usual_context) *
                                (standby->has_context ? __builtin_popcountll(standby->cards) : 0);
        }
    }
    return usage;
}
