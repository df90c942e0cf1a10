#include "common/policy/level_policy.h"

int64_t keeper_time_ms(const struct settings *settings, bool in_job)
{
    if (setting_is_given(settings, "GPUFAST_KEEP"))
        return settings->keep_ms;
    /* A scheduler would wait for the keeper at the job's end. gpufast batch holds one there. */
    return in_job ? 0 : settings->level == LEVEL_DEFAULT ? BRIEF_KEEPER_MS : 60000;
}

/* The driver deals queues out as streams are created, so idle ones count too. */
int queues_needed(const struct profile *profile)
{
    uint64_t all = profile->streams_created + MAX(profile->default_streams, 1);
    return (int)MIN(MAX(all, profile->streams), DEFAULT_QUEUES);
}

static int queues_to_give(const struct profile *profile)
{
    return MIN(queues_needed(profile) + SPARE_QUEUES, DEFAULT_QUEUES);
}

static enum cause first_of(enum cause one, enum cause other)
{
    return one ? one : other;
}

enum cause why_streams_may_wait(const struct profile *profile)
{
    return profile->waits_on_memory ? CAUSE_WAITS_ON_MEMORY
           : profile->communicates  ? CAUSE_COMMUNICATES
           : profile->unseen_calls  ? CAUSE_MAKES_UNSEEN_CALLS
           : profile->graphs        ? CAUSE_GRAPHS
                                    : CAUSE_NONE;
}

static enum cause why_no_fewer_queues(const struct profile *profile)
{
    return first_of(why_streams_may_wait(profile), queues_to_give(profile) == DEFAULT_QUEUES
                                                       ? CAUSE_ALL_QUEUES_NEEDED
                                                       : CAUSE_NONE);
}

enum cause why_no_fewer_copy_queues(const struct profile *profile)
{
    return first_of(why_streams_may_wait(profile),
                    profile->copy_streams > 1 ? CAUSE_COPY_STREAMS : CAUSE_NONE);
}

static enum cause why_start_must_wait(const struct profile *profile)
{
    if (profile->forks_first)
        return CAUSE_FORKS_FIRST;
    if (profile->closes_descriptors)
        return CAUSE_CLOSES_DESCRIPTORS;
    if (profile->changes_variables || profile->writes_variables == WRITES_ANY)
        return CAUSE_CHANGES_VARIABLES;
    if (profile->enters_namespaces)
        return CAUSE_ENTERS_NAMESPACE;
    if (profile->own_driver)
        return CAUSE_OWN_DRIVER;
    return profile->unseen_calls ? CAUSE_MAKES_UNSEEN_CALLS : CAUSE_NONE;
}

static enum cause why_no_cards(const struct start_facts *facts)
{
    const struct profile *profile = facts->profile;
    if (profile->runs_until_next_early_start)
        return CAUSE_CONTEXT_UNNEEDED;
    if (!profile->cards)
        return CAUSE_NO_PRIMARY_CONTEXT;
    if (profile->cards_vary || (facts->has_rank && profile->visible_cards > 1))
        return CAUSE_CARDS_VARY;
    return CAUSE_NONE;
}

/* The driver reads CUDA_VISIBLE_DEVICES once. With one card, no later value can name another. */
static enum cause why_choice_may_come(const struct start_facts *facts)
{
    if (facts->profile->partitioned || facts->cards.partitioned)
        return CAUSE_PARTITIONED;
    if (facts->profile->visible_cards != 1 || facts->cards.device_files > 1 ||
        (facts->cards.chosen && facts->cards.device_files != 1))
        return CAUSE_MAY_CHOOSE_CARD;
    return facts->profile->writes_variables ? CAUSE_SETS_MODULE_LOADING : CAUSE_NONE;
}

static enum cause why_not_before_main(const struct start_facts *facts)
{
    if (facts->profile->runs_until_next_early_start)
        return CAUSE_CONTEXT_UNNEEDED;
    if (!facts->profile->default_streams)
        return CAUSE_NO_RUN_ENDED;
    return first_of(why_start_must_wait(facts->profile),
                    facts->level < LEVEL_MAX ? why_choice_may_come(facts) : CAUSE_NONE);
}

static enum cause why_no_limit(const struct start_facts *facts)
{
    const struct profile *profile = facts->profile;
    if (facts->wants_all_queues)
        return CAUSE_QUEUES_ALL;
    if (!facts->complete)
        return CAUSE_NO_RUN_ENDED;
    if (facts->mps || profile->under_mps)
        return CAUSE_MPS_QUEUES;
    if (profile->could_communicate && facts->may_have_peers)
        return CAUSE_COMMUNICATES;
    if (profile->long_runs)
        return CAUSE_LONG_RUN;
    return profile->several_cards ? CAUSE_SEVERAL_CARDS : CAUSE_NONE;
}

struct start_plan start_plan_for(const struct start_facts *facts)
{
    const struct profile *profile = facts->profile;
    enum cause none = facts->level == LEVEL_DEFAULT ? CAUSE_LEVEL_DEFAULT : CAUSE_NO_PROFILE;
    if (facts->level == LEVEL_DEFAULT || !profile)
        return (struct start_plan){0, 0, 0, 0, false, none, none, none, none, none, none};

    struct start_plan plan = {
        .why_no_queues = first_of(why_no_limit(facts), why_no_fewer_queues(profile)),
        .why_no_copy_queues = first_of(why_no_limit(facts), why_no_fewer_copy_queues(profile)),
        .why_no_cards = why_no_cards(facts),
        .why_no_early = first_of(why_not_before_main(facts),
                                 profile->works_first ? CAUSE_NONE : CAUSE_NO_WORK_FIRST),
    };
    plan.why_no_template = facts->level < LEVEL_MAX     ? CAUSE_NEEDS_MAX
                           : profile->needs_own_process ? CAUSE_OWN_PROCESS
                                                        : CAUSE_NONE;
    plan.why_no_standby = first_of(first_of(plan.why_no_template, why_not_before_main(facts)),
                                   !facts->complete        ? CAUSE_NO_RUN_ENDED
                                   : profile->own_contexts ? CAUSE_NONE
                                                           : plan.why_no_cards);
    plan.works_first = (int)MIN(profile->works_first, 2);
    plan.asks_free_memory = profile->asks_free_memory;
    plan.queues = plan.why_no_queues ? 0 : queues_to_give(profile);
    plan.copy_queues = !plan.why_no_copy_queues;
    plan.cards = plan.why_no_cards ? 0 : profile->cards;
    return plan;
}
