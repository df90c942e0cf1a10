/* Which of an interpreter's templates a Python launch gets. The launch can only guess what its
 * script will import, so it may come back, and then gets the next best. */
#include "common/policy/standby/tending.h"

enum {
    MOST_STRIKES = 2,
    HAND_ON_MS =
        20, /* a template counts as importing for so long after an import, as the next may follow */
    UNKNOWN_MS = 1000, /* the longest wait for imports, if no run of the script has timed its own */
    STANDBY_MS = 2000  /* the longest wait for a standby of a template that is ready */
};

/* Whether the series' template has the launch's interpreter and attributes. */
static bool is_kin(const struct series *series, const struct request *request)
{
    if (!series->exists || !is_python(series))
        return false;
    for (int attribute = 0; attribute < EQUAL_COUNT; attribute++)
        if (series->request.digests[attribute] != request->digests[attribute] &&
            !(attribute == EQUAL_session && request->python.has_no_terminal))
            return false;
    return true;
}

static struct strike *strike_of(struct series *series, uint64_t script)
{
    for (size_t i = 0; i < COUNT_OF(series->strikes); i++)
        if (series->strikes[i].script == script)
            return &series->strikes[i];
    return NULL;
}

static int count_strikes(struct series *series, const struct python_request *request)
{
    const struct strike *strike = strike_of(series, request->script);
    return !strike ? 0 : strike->launch == request->launch ? MOST_STRIKES : strike->count;
}

int python_series_with_id(const struct pool *pool, int id)
{
    for (int index = 0; id && index < MAX_SERIES; index++)
        if (has_template(&pool->series[index]) && pool->series[index].facts.id == id)
            return index;
    return -1;
}

int python_first_series(const struct pool *pool, const struct request *request)
{
    int found = -1;
    for (int index = 0; index < MAX_SERIES; index++)
        if (is_kin(&pool->series[index], request) && !pool->series[index].is_branch &&
            (found < 0 || has_template(&pool->series[index])))
            found = index;
    return found;
}

/* Notes how the launch's last template has suited it. A script that acts before its imports will do
 * so again, and that rules the template out at once. An input that differs may be this run's alone,
 * so that takes two runs in a row. */
static void hear_verdict(struct pool *pool, const struct python_request *request)
{
    int index = python_series_with_id(pool, request->last_template);
    if (index < 0 || request->setback == SETBACK_DRIVER)
        return;
    struct series *series = &pool->series[index];
    struct strike *strike = strike_of(series, request->script);
    if (request->setback == SETBACK_STALE) {
        end_template(pool, index, CAUSE_STALE);
    } else if (request->setback) {
        int count = request->setback == SETBACK_EFFECT ? MOST_STRIKES
                    : strike                           ? strike->count + 1
                                                       : 1;
        if (!strike)
            strike = &series->strikes[series->next_strike++ % COUNT_OF(series->strikes)];
        *strike = (struct strike){request->script, request->launch, count};
    } else if (strike) {
        *strike = (struct strike){0};
    }
}

static bool fits(const struct pool *pool, struct series *series, const struct request *request)
{
    const struct python_request *python = &request->python;
    return is_kin(series, request) && series->template_state == TEMPLATE_READY &&
           !why_none_can_start(pool, series) && !(series->facts.needs & ~python->libraries) &&
           ((series->facts.has & python->libraries) || python->start.driver == DRIVER_WANTED);
}

static bool may_serve(const struct pool *pool, struct series *series, const struct request *request)
{
    return fits(pool, series, request) && count_strikes(series, &request->python) < MOST_STRIKES;
}

enum cause python_why_no_better(struct pool *pool, const struct waiting_launch *launch)
{
    int modules = launch->series < 0 ? 0 : pool->series[launch->series].facts.needed_modules;
    for (struct series *series = pool->series; series < pool->series + MAX_SERIES; series++)
        if (fits(pool, series, &launch->request) && !may_serve(pool, series, &launch->request) &&
            series->facts.needed_modules > modules)
            return CAUSE_TAKEN_BACK_BEFORE;
    return CAUSE_NONE;
}

/* The template with more modules saves more. Among equals, prefer the one that has failed this
 * script less often, and then the one that was used last. */
static bool is_better(struct series *one, struct series *other, const struct python_request *python)
{
    if (one->facts.needed_modules != other->facts.needed_modules)
        return one->facts.needed_modules > other->facts.needed_modules;
    if (count_strikes(one, python) != count_strikes(other, python))
        return count_strikes(one, python) < count_strikes(other, python);
    return one->seen_turn > other->seen_turn;
}

static int best_series(struct pool *pool, const struct request *request)
{
    int best = -1;
    for (int index = 0; index < MAX_SERIES; index++)
        if (may_serve(pool, &pool->series[index], request) &&
            (best < 0 || is_better(&pool->series[index], &pool->series[best], &request->python)))
            best = index;
    return best;
}

bool start_suits(struct start_wish has, struct start_wish wanted)
{
    if (has.driver != DRIVER_WANTED || wanted.driver == DRIVER_UNWANTED)
        return (has.driver == DRIVER_WANTED) == (wanted.driver == DRIVER_WANTED);
    if (wanted.driver == DRIVER_IF_SAFE)
        return has.sees_one_card && !has.queues && !has.copy_queues;
    return has.cards == wanted.cards && (!has.queues || has.queues == wanted.queues) &&
           (!has.copy_queues || has.copy_queues == wanted.copy_queues);
}

static struct start_wish with_all_queues(struct start_wish start)
{
    start.queues = start.copy_queues = 0;
    return start;
}

struct start_wish python_start_for(const struct series *series, const struct request *request)
{
    if (request->python.start.driver != DRIVER_IF_SAFE)
        return request->python.start;
    return series->start.sees_one_card ? with_all_queues(series->start)
                                       : (struct start_wish){.driver = DRIVER_UNWANTED};
}

/* Makes the series' spare standbys suit launches like this one. A limit on queues suits one script
 * alone, so they get it only from the third launch in a row of that script. */
static void expect_like(struct pool *pool, struct series *series, const struct request *request)
{
    struct start_wish start = python_start_for(series, request);
    series->streak = series->request.program == request->program ? series->streak + 1 : 0;
    series->start = series->streak >= 2 ? start : with_all_queues(start);
    series->request.program = request->program;
    series->request.asks_free_memory |= request->asks_free_memory;
    series->seen_at = pool->now;
    series->seen_turn = ++pool->turn;
}

/* Counts the launch as a use of the interpreter's first template too. All others are forked from
 * that one, so it must not exit as idle while any of them is in use. */
static void keep_first_template(struct pool *pool, const struct request *request)
{
    int first = python_first_series(pool, request);
    if (first >= 0) {
        pool->series[first].seen_at = pool->now;
        pool->series[first].seen_turn = ++pool->turn;
    }
}

void python_launch_asks(struct pool *pool, int launch, const struct request *request)
{
    hear_verdict(pool, &request->python);
    keep_first_template(pool, request);
    pool->launches[launch] = (struct waiting_launch){
        .exists = true, .series = -1, .since = pool->now, .request = *request};
}

void pool_python_ran(struct pool *pool, const struct request *request)
{
    hear_verdict(pool, &request->python);
    if (request->python.last_template && request->python.start.driver != DRIVER_WANTED)
        return;
    /* What this run has learned about the card holds for the templates that are still to come. */
    for (struct series *series = pool->series; series < pool->series + MAX_SERIES; series++)
        if (is_kin(series, request) && series->start.driver != DRIVER_WANTED)
            series->start = with_all_queues(request->python.start);
    int best = best_series(pool, request);
    if (best >= 0 && !pool->series[best].wanted) {
        pool->series[best].wanted = 1;
        pool->series[best].seen_at = pool->now;
    }
}

int pool_template_branched(struct pool *pool, int parent_id, int id)
{
    int parent = python_series_with_id(pool, parent_id);
    int index = parent < 0 ? -1 : oldest_unused(pool);
    if (index < 0 || !make_room_for_template(pool, parent))
        return -1;
    struct series *from = &pool->series[parent];
    pool->series[index] = (struct series){
        .request = from->request,
        .exists = true,
        .is_branch = true,
        .seen_at = pool->now,
        .seen_turn = ++pool->turn,
        .wanted = from->start.driver != DRIVER_IF_SAFE,
        .template_state = TEMPLATE_STARTING,
        .template_since = pool->now,
        .facts = {id, .needs = from->facts.needs, .importing = from->facts.importing},
        .start = from->start,
        .importing_since = from->importing_since,
        .imported_at = pool->now};
    if (!from->used) { /* no run has used the parent, so its standbys would be made in vain */
        from->wanted = 0;
        end_standbys_of(pool, parent, STANDBY_FORKED);
    }
    return index;
}

void pool_template_described(struct pool *pool, int index, struct template_facts facts)
{
    struct series *series = &pool->series[index];
    if (facts.importing && !python_is_importing(pool, series))
        series->importing_since = pool->now;
    if (series->facts.importing) {
        series->imported = series->facts.importing;
        series->imported_at = pool->now;
    }
    series->facts = facts;
}

bool python_is_importing(const struct pool *pool, const struct series *series)
{
    return is_python(series) &&
           (series->facts.importing || series->template_state == TEMPLATE_STARTING ||
            pool->now - series->imported_at < HAND_ON_MS * MS);
}

/* Whether the launch should go on waiting for a template that is importing its libraries. What that
 * has done so far would take the launch about as long, so it waits for half of that time at most.
 * It never waits for longer than the script's last run took to import them itself. */
static bool awaits_imports(const struct pool *pool, const struct waiting_launch *launch)
{
    const struct python_request *python = &launch->request.python;
    int64_t longest = (python->import_ms ? python->import_ms : UNKNOWN_MS) * MS;
    int64_t waited = pool->now - launch->since;
    int64_t worth_waiting = 0;
    for (const struct series *series = pool->series; series < pool->series + MAX_SERIES; series++) {
        library_set coming = series->facts.importing ? series->facts.importing : series->imported;
        if (is_kin(series, &launch->request) && has_template(series) &&
            python_is_importing(pool, series) && (coming & python->libraries) &&
            !(series->facts.needs & ~python->libraries))
            worth_waiting = MAX(worth_waiting, (launch->since - series->importing_since) / 2);
    }
    return waited < MIN(longest, worth_waiting);
}

static void attach(struct pool *pool, struct waiting_launch *launch, int index)
{
    struct series *series = &pool->series[index];
    launch->series = index;
    note_launch(pool, index);
    expect_like(pool, series, &launch->request);
    want_standbys(pool, index);
}

/* Returns the series of the interpreter's first template, which need not exist yet, or -1. */
static int first_series_for(struct pool *pool, const struct request *request)
{
    int index = python_first_series(pool, request);
    if (index >= 0 || (index = oldest_unused(pool)) < 0)
        return index;
    pool->series[index] = (struct series){
        .request = *request, .exists = true, .seen_at = pool->now, .seen_turn = ++pool->turn};
    return index;
}

static void miss(struct pool *pool, int index)
{
    struct waiting_launch *launch = &pool->launches[index];
    int first = first_series_for(pool, &launch->request);
    struct pool_action action = {ACTION_MISS, index, MAX(first, 0),
                                 .cause = CAUSE_TOO_MANY_PROGRAMS, .detail = ""};
    if (first >= 0) {
        struct series *series = &pool->series[first];
        enum cause trouble = why_none_can_start(pool, series);
        bool forks = launch->request.python.forks_first_template && !trouble &&
                     series->template_state == NO_TEMPLATE && fork_template(pool, first);
        action.kind = forks ? ACTION_MISS_AND_FORK : ACTION_MISS;
        action.cause = trouble                                               ? trouble
                       : series->trouble && (forks || !has_template(series)) ? series->trouble
                       : launch->series >= 0                                 ? CAUSE_NOT_READY
                       : python_why_no_better(pool, launch) ? CAUSE_TAKEN_BACK_BEFORE
                                                            : CAUSE_NO_TEMPLATE;
        action.detail = miss_detail(series, action.cause, EQUAL_COUNT);
        if (forks) {
            series->trouble = CAUSE_NONE;
            series->facts = (struct template_facts){0};
            series->request = launch->request;
            series->start = with_all_queues(launch->request.python.start);
            series->wanted = series->start.driver == DRIVER_WANTED;
            memset(series->strikes, 0, sizeof series->strikes);
        }
    }
    launch->exists = false;
    act(pool, action);
}

/* Whether a moment's wait will settle the first template: one that is exiting makes room for this
 * launch's, and one that is starting is ready at once, since it imports nothing. */
static bool awaits_first_template(const struct pool *pool, const struct request *request)
{
    int first = python_first_series(pool, request);
    enum template_state state = first < 0 ? NO_TEMPLATE : pool->series[first].template_state;
    return (state == TEMPLATE_ENDING && request->python.forks_first_template) ||
           (state == TEMPLATE_STARTING && request->python.start.driver == DRIVER_WANTED);
}

void python_answer(struct pool *pool, int index, int ahead)
{
    struct waiting_launch *launch = &pool->launches[index];
    const struct python_request *python = &launch->request.python;
    int patience_ms = STANDBY_MS + (python->import_ms ? python->import_ms : UNKNOWN_MS);
    if (launch->series < 0 && awaits_imports(pool, launch)) {
        launch->ready_since = pool->now;
        tell_to_wait(pool, index, patience_ms);
        return;
    }
    if (launch->series < 0 || pool->series[launch->series].template_state != TEMPLATE_READY) {
        int best = best_series(pool, &launch->request);
        launch->series = -1;
        if (best >= 0)
            attach(pool, launch, best);
    }
    if (launch->series >= 0 && offer_parked(pool, index))
        return;
    bool has_time = pool->now - MAX(launch->since, launch->ready_since) < STANDBY_MS * MS;
    if (has_time && (launch->series >= 0 ? provide_standby(pool, launch, ahead)
                                         : awaits_first_template(pool, &launch->request)))
        tell_to_wait(pool, index, patience_ms);
    else
        miss(pool, index);
}

void python_end_kin(struct pool *pool, int of, enum cause cause)
{
    struct request request = pool->series[of].request;
    request.python.has_no_terminal = false;
    for (int index = 0; index < MAX_SERIES; index++)
        if (is_kin(&pool->series[index], &request))
            end_template(pool, index, cause);
}
