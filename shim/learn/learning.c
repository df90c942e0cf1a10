#include "shim/learn/learning.h"

#include "common/profile/profile.h"
#include "common/system/scheduler.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/signals.h"
#include "shim/guard/dispatch.h"
#include "shim/track/before_init.h"
#include "shim/track/record.h"
#include "shim/track/usage.h"

/* LOCK_PROFILE guards it. The key and the plan do not change once `loaded` is set. */
static struct {
    _Atomic bool loaded;
    bool has_key;
    bool has_profile;
    bool known_at_start;
    bool complete_at_start;
    bool has_used_card;
    bool saved;
    struct start_plan plan;
    struct profile profile;
    struct profile_key key;
    char path[PATH_MAX]; /* "": no profile is used */
    char shared_path[PATH_MAX];
} learning;

static struct start_plan plan_with(const struct profile *profile, enum queues_mode queues)
{
    struct start_facts facts = {settings()->level, profile, .has_rank = job_local_rank() >= 0,
                                .wants_all_queues = queues == QUEUES_ALL};
    if (profile) {
        facts.complete = profile_is_complete(profile);
        facts.mps = host_has_mps_daemon();
        facts.may_have_peers = profile->could_communicate && host_may_have_peers();
    }
    if (profile && facts.level == LEVEL_FAST) /* no other needs these 64 system calls */
        facts.cards = host_cards();
    return start_plan_for(&facts);
}

static struct start_plan plan_for(const struct profile *profile)
{
    return plan_with(profile, settings()->queues);
}

static void read_profile(void)
{
    learning.known_at_start = learning.has_profile =
        *learning.path && profile_read(learning.path, &learning.profile, NULL);
    learning.complete_at_start = learning.has_profile && profile_is_complete(&learning.profile);
    learning.plan = plan_for(learning.has_profile ? &learning.profile : NULL);
}

static void load(void)
{
    learning.has_key = profile_key_of_self(&learning.key);
    if (learning.has_key && settings()->level > LEVEL_DEFAULT && !learning.key.generated)
        profile_path(settings(), learning.key.hash, PROFILE_SUFFIX, learning.path);
    read_profile();
}

const struct start_plan *learning_plan(void)
{
    if (learning.loaded)
        return &learning.plan;
    settings();
    lock_take(LOCK_PROFILE);
    bool first = !learning.loaded;
    if (first)
        load();
    learning.loaded = true;
    lock_release(LOCK_PROFILE);

    /* The shim does not see these two calls. An interpreter has them for its child processes. */
    struct object program = object_main();
    if (first && !*learning.key.script &&
        (object_mentions(&program, "closefrom") || object_mentions(&program, "close_range")))
        before_init_note(&shown.closes_descriptors, 1);
    return &learning.plan;
}

void learning_read_again(void)
{
    read_profile();
}

void learning_follow(struct start_wish start)
{
    *learning.path = *learning.shared_path = '\0';
    learning.known_at_start = true;
    learning.plan =
        (struct start_plan){start.queues, start.copy_queues, start.cards,
                            .why_no_queues = start.queues ? CAUSE_NONE : CAUSE_SHARED_TEMPLATE};
}

void learning_begin_again(void)
{
    lock_take(LOCK_PROFILE);
    learning.key = (struct profile_key){0};
    learning.has_used_card = learning.saved = false;
    load();
    lock_release(LOCK_PROFILE);
}

struct start_plan learning_next_plan(void)
{
    return plan_for(learning.has_profile ? &learning.profile : NULL);
}

struct start_plan learning_plan_with_fewer_queues(void)
{
    return plan_with(learning.has_profile ? &learning.profile : NULL, QUEUES_LEARNED);
}

bool learning_has_used_driver(void)
{
    return learning.has_profile && learning.profile.default_streams;
}

struct start_wish learning_wish(bool for_next_run)
{
    struct start_plan plan = for_next_run ? learning_next_plan() : *learning_plan();
    if (!learning_has_used_driver() || plan.why_no_standby == CAUSE_NO_RUN_ENDED)
        return (struct start_wish){.driver = DRIVER_IF_SAFE};
    if (plan.why_no_standby)
        return (struct start_wish){.driver = DRIVER_UNWANTED};
    return (struct start_wish){DRIVER_WANTED, plan.queues, plan.copy_queues, plan.cards,
                               learning.profile.visible_cards == 1};
}

const struct profile_key *learning_key(void)
{
    learning_plan();
    return learning.has_key ? &learning.key : NULL;
}

bool learning_knows_program(void)
{
    learning_plan();
    return learning.known_at_start;
}

card_set learning_shared_cards(void)
{
    if (learning_knows_program() || !learning.has_key)
        return 0;
    struct profile shared = {0};
    lock_take(LOCK_PROFILE);
    uint64_t hash = profile_shared_hash(&learning.key);
    bool exists = hash && profile_path(settings(), hash, SHARED_SUFFIX, learning.shared_path) &&
                  profile_read(learning.shared_path, &shared, NULL);
    lock_release(LOCK_PROFILE);
    return exists ? plan_for(&shared).cards : 0;
}

/* A first run names itself, so that others get no queue limit while it may make more streams. */
static uint64_t learner_after(const struct profile *known, const struct profile *run)
{
    if (learning.complete_at_start)
        return 0;
    bool takes_over = !known->default_streams ||
                      (known->learner && known->learner >> 32 != profile_learner() >> 32);
    return takes_over && run->default_streams ? profile_learner() : known->learner;
}

/* The file is read again first: other runs may have taught it something meanwhile. */
static struct profile update(char *path, struct profile run, bool ended, bool first_card_use)
{
    struct profile known;
    bool exists = profile_read(path, &known, NULL);
    if (!exists)
        known = (struct profile){0};
    struct profile now = profile_widen(known, run);
    now.learner = learner_after(&known, &run);
    now.runs_until_next_early_start -= now.runs_until_next_early_start && first_card_use;
    if (ended)
        now = profile_count_run(now, run);
    learning.saved = (exists && memcmp(&known, &now, sizeof now) == 0) ||
                     profile_write(path, &now, &learning.key);
    if (!exists && learning.saved)
        profile_bound_folder(path);
    return now;
}

static void save(bool ended)
{
    if (settings()->level == LEVEL_DEFAULT || !learning.loaded)
        return;
    KEEP_ERRNO();
    DISABLE_CANCELLATION();
    PAUSE_DISPATCH();
    lock_take(LOCK_PROFILE);
    struct profile run = usage_now();
    struct profile wider = profile_widen(learning.profile, run);
    bool first_card_use = run.cards && !learning.has_used_card;
    learning.has_used_card |= first_card_use;
    if (*learning.path &&
        (ended || (first_card_use && wider.runs_until_next_early_start) || !learning.has_profile ||
         memcmp(&wider, &learning.profile, sizeof wider) != 0)) {
        learning.profile = update(learning.path, run, ended, first_card_use);
        learning.has_profile = true;
    }
    if (*learning.shared_path && (ended || first_card_use))
        update(learning.shared_path,
               (struct profile){.cards = run.cards,
                                .several_cards = run.several_cards,
                                .visible_cards = run.visible_cards,
                                .default_streams = 1},
               ended, first_card_use);
    lock_release(LOCK_PROFILE);
}

void learning_save(void)
{
    save(false);
}

void learning_finish(void)
{
    if (settings()->level == LEVEL_DEFAULT)
        return;
    save(true);
    record_outcome(MECHANISM_PROFILE, learning.known_at_start,
                   learning.known_at_start  ? CAUSE_PROFILE_USED
                   : learning.key.generated ? CAUSE_GENERATED_SCRIPT
                   : learning.saved         ? CAUSE_FIRST_RUN
                                            : CAUSE_PROFILE_UNWRITABLE);
}
