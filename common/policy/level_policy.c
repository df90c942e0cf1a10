#include "common/policy/level_policy.h"

#include "common/causes.h"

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
    uint64_t all =
        profile->streams_created + (profile->default_streams ? profile->default_streams : 1);
    all = all > profile->streams ? all : profile->streams;
    return all < DEFAULT_QUEUES ? (int)all : DEFAULT_QUEUES;
}

int queues_to_give(const struct profile *profile)
{
    int queues = queues_needed(profile) + SPARE_QUEUES;
    return queues < DEFAULT_QUEUES ? queues : DEFAULT_QUEUES;
}

static const char *first_of(const char *one, const char *other)
{
    return one ? one : other;
}

#define UNSEEN "it makes driver calls that the shim cannot see"

const char *why_streams_may_wait(const struct profile *profile)
{
    return profile->waits_on_memory
               ? "its streams wait for values in memory, or for another process"
           : profile->communicates ? "it loads NCCL, NVSHMEM or UCX, whose streams wait for others"
           : profile->unseen_calls ? UNSEEN
           : profile->graphs       ? "it launches graphs, whose branches may need any number"
                                   : NULL;
}

const char *why_no_fewer_queues(const struct profile *profile)
{
    return first_of(why_streams_may_wait(profile),
                    queues_to_give(profile) == DEFAULT_QUEUES ? "its streams need all 8" : NULL);
}

const char *why_no_fewer_copy_queues(const struct profile *profile)
{
    return first_of(why_streams_may_wait(profile),
                    profile->copy_streams > 1 ? "it copies on several streams" : NULL);
}

const char *why_start_must_wait(const struct profile *profile)
{
    if (profile->forks_first)
        return "it forks before its first CUDA call";
    if (profile->closes_descriptors)
        return "it closes descriptors that it has not opened, and would close the driver's";
    if (profile->changes_variables || profile->writes_variables == WRITES_ANY)
        return "it changes CUDA variables before its first CUDA call";
    if (profile->enters_namespaces)
        return "it enters a namespace or a sandbox before its first CUDA call";
    if (profile->own_driver)
        return "it loads another libcuda.so.1 than the one on the loader's search path";
    return profile->unseen_calls ? UNSEEN : NULL;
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

/* The driver reads CUDA_VISIBLE_DEVICES once. With one card, no later value can name another. */
static const char *why_choice_may_come(const struct start_facts *facts)
{
    if (facts->profile->partitioned || facts->cards.partitioned)
        return "on WSL2 and MIG the number of cards cannot be told before cuInit";
    if (facts->profile->visible_cards != 1 || facts->cards.device_files > 1 ||
        (facts->cards.chosen && facts->cards.device_files != 1))
        return "it could still choose another card with CUDA_VISIBLE_DEVICES";
    return facts->profile->writes_variables
               ? "it sets CUDA_MODULE_LOADING before its first CUDA call"
               : NULL;
}

#define UNFINISHED "no run of it is known to have ended"
#define OLD_PROFILE "its profile is from release 0.2.0, which observed less"

static const char *why_not_before_main(const struct start_facts *facts)
{
    if (facts->profile->distrust)
        return UNTRUSTED;
    if (!facts->profile->default_streams)
        return OLD_PROFILE;
    return first_of(why_start_must_wait(facts->profile),
                    facts->level < LEVEL_MAX ? why_choice_may_come(facts) : NULL);
}

static const char *why_no_limit(const struct start_facts *facts)
{
    const struct profile *profile = facts->profile;
    if (!facts->complete)
        return profile->default_streams ? UNFINISHED : OLD_PROFILE;
    if (facts->mps || profile->under_mps)
        return "under MPS the driver's own number is smaller";
    if (profile->long_runs)
        return "a run was too long for the start to matter";
    return profile->several_cards ? "it uses several cards" : NULL;
}

struct start_plan start_plan_for(const struct start_facts *facts)
{
    const struct profile *profile = facts->profile;
    const char *none = facts->level == LEVEL_DEFAULT ? "GPUFAST_LEVEL=default uses no profile"
                                                     : "it has no profile yet";
    if (facts->level == LEVEL_DEFAULT || !profile)
        return (struct start_plan){0, 0, 0, 0, false, none, none, none, none, none, none};

    struct start_plan plan = {
        .why_no_queues = first_of(why_no_limit(facts), why_no_fewer_queues(profile)),
        .why_no_copy_queues = first_of(why_no_limit(facts), why_no_fewer_copy_queues(profile)),
        .why_no_cards = why_no_cards(facts),
        .why_no_early =
            first_of(why_not_before_main(facts),
                     profile->works_first ? NULL : "it does no work before its first CUDA call"),
    };
    plan.why_no_template = facts->level < LEVEL_MAX     ? "it needs gpufast batch --level max"
                           : profile->needs_own_process ? cause_text(CAUSE_OWN_PROCESS)
                           : !profile->default_streams  ? OLD_PROFILE
                                                        : NULL;
    plan.why_no_standby = first_of(first_of(plan.why_no_template, why_not_before_main(facts)),
                                   !facts->complete        ? UNFINISHED
                                   : profile->own_contexts ? NULL
                                                           : plan.why_no_cards);
    plan.works_first = profile->works_first < 2 ? (int)profile->works_first : 2;
    plan.asks_free_memory = profile->asks_free_memory;
    plan.queues = plan.why_no_queues ? 0 : queues_to_give(profile);
    plan.copy_queues = !plan.why_no_copy_queues;
    plan.cards = plan.why_no_cards ? 0 : profile->cards;
    return plan;
}
