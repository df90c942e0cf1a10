#include "common/policy/level_policy.h"

int64_t keeper_time_ms(const struct settings *settings, bool in_job)
{
    if (setting_is_given(settings, "GPUFAST_KEEP"))
        return settings->keep_ms;
    /* A scheduler would wait for the keeper at the job's end. gpufast batch holds one there. */
    return in_job ? 0 : settings->level == LEVEL_DEFAULT ? BRIEF_KEEPER_MS : 60000;
}

/* The driver deals queues out as streams are created, so idle ones count once two have work. */
int queues_needed(const struct profile *profile)
{
    uint64_t most =
        profile->streams > profile->streams_created ? profile->streams : profile->streams_created;
    return profile->streams <= 1 ? 1 : most < DEFAULT_QUEUES ? (int)most : DEFAULT_QUEUES;
}

#define GRAPHS "it launches graphs, whose branches may need any number"

const char *why_no_fewer_queues(const struct profile *profile)
{
    return profile->graphs                            ? GRAPHS
           : queues_needed(profile) == DEFAULT_QUEUES ? "its streams need all 8"
                                                      : NULL;
}

const char *why_no_fewer_copy_queues(const struct profile *profile)
{
    return profile->graphs             ? GRAPHS
           : profile->copy_streams > 1 ? "it copies on several streams"
                                       : NULL;
}

const char *why_start_must_wait(const struct profile *profile)
{
    if (profile->forks_first)
        return "it forks before its first CUDA call";
    if (profile->closes_descriptors)
        return "it closes descriptors that it has not opened, and would close the driver's";
    if (profile->changes_variables)
        return "it changes CUDA variables before its first CUDA call";
    return NULL;
}

#define UNTRUSTED "a recent run needed no context"

static const char *why_no_cards(const struct start_facts *facts)
{
    const struct profile *profile = facts->profile;
    if (profile->distrust)
        return UNTRUSTED;
    if (!profile->cards)
        return "it retains no primary context";
    if (profile->cards_vary || (facts->has_rank && profile->visible_cards > 1))
        return "its runs or its ranks use different cards";
    return NULL;
}

static const char *why_not_before_main(const struct start_facts *facts)
{
    if (facts->profile->distrust)
        return UNTRUSTED;
    if (facts->level < LEVEL_MAX && (facts->profile->visible_cards != 1 || facts->device_files > 1))
        return "it could still choose another card with CUDA_VISIBLE_DEVICES";
    return why_start_must_wait(facts->profile);
}

static const char *first_of(const char *one, const char *other)
{
    return one ? one : other;
}

struct start_plan start_plan_for(const struct start_facts *facts)
{
    const struct profile *profile = facts->profile;
    const char *none = facts->level == LEVEL_DEFAULT ? "GPUFAST_LEVEL=default uses no profile"
                                                     : "it has no profile yet";
    if (facts->level == LEVEL_DEFAULT || !profile)
        return (struct start_plan){0, 0, 0, false, none, none, none, none, none};

    const char *why_no_limit = profile->long_runs ? "a run was too long for the start to matter"
                               : profile->several_cards ? "it uses several cards"
                                                        : NULL;
    struct start_plan plan = {
        .why_no_queues = first_of(why_no_limit, why_no_fewer_queues(profile)),
        .why_no_copy_queues = first_of(why_no_limit, why_no_fewer_copy_queues(profile)),
        .why_no_cards = why_no_cards(facts),
        .why_no_early =
            first_of(why_not_before_main(facts),
                     profile->works_first ? NULL : "it does no work before its first CUDA call"),
    };
    plan.why_no_standby = facts->level < LEVEL_MAX ? "it needs gpufast batch --level max"
                          : profile->asks_free_memory
                              ? "it asks how much of the card is free, which standbys would lessen"
                              : first_of(why_not_before_main(facts), plan.why_no_cards);
    plan.awaits_standby = profile->works_first < 2;
    plan.queues = plan.why_no_queues ? 0 : queues_needed(profile);
    plan.copy_queues = !plan.why_no_copy_queues;
    plan.cards = plan.why_no_cards ? 0 : profile->cards;
    return plan;
}
