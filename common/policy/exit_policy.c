#include "common/policy/exit_policy.h"

static enum cause why_neither(const struct exit_facts *facts)
{
    if (facts->mode == EXIT_DRIVER)
        return CAUSE_EXIT_DRIVER;
    if (facts->debugger)
        return CAUSE_DEBUGGER;
    if (facts->mps)
        return CAUSE_UNDER_MPS;
    if (facts->unseen_calls)
        return facts->unseen_calls;
    if (facts->shared)
        return CAUSE_MEMORY_SHARED;
    if (facts->busy)
        return CAUSE_WORK_OUTSTANDING;
    return CAUSE_NONE;
}

static enum cause why_no_reset(const struct exit_facts *facts)
{
    if (facts->handlers_follow)
        return CAUSE_HANDLERS_FOLLOW;
    if (facts->host_visible)
        return CAUSE_HOST_MEMORY_IN_USE;
    return facts->active_cards ? CAUSE_NONE : CAUSE_NO_ACTIVE_CONTEXT;
}

static enum cause why_no_handoff(const struct exit_facts *facts)
{
    if (facts->no_descriptors)
        return CAUSE_NO_DEVICE_FILE;
    if (facts->exclusive)
        return CAUSE_EXCLUSIVE_MODE;
    if (facts->orphans_unsafe)
        return CAUSE_HELPER_NOT_REAPED;
    if (facts->no_helper)
        return CAUSE_NO_HELPER;
    /* What follows only costs somebody time or memory for a moment, so a user may overrule it. */
    if (facts->mode == EXIT_HANDOFF)
        return CAUSE_NONE;
    if (facts->slurm_step)
        return CAUSE_SLURM_WAITS;
    if (facts->fast) /* a next program that has the shim waits for the helper if it must */
        return CAUSE_NONE;
    if (facts->card_bytes > HANDOFF_CARD_LIMIT)
        return CAUSE_MUCH_CARD_MEMORY;
    if (facts->card_crowded)
        return CAUSE_CARD_CROWDED;
    if (facts->pinned_bytes > HANDOFF_PINNED_LIMIT)
        return CAUSE_MUCH_PINNED_MEMORY;
    return CAUSE_NONE;
}

struct exit_choice exit_choose(const struct exit_facts *facts)
{
    enum cause why_not = why_neither(facts);
    if (why_not)
        return (struct exit_choice){LEAVE_TO_DRIVER, why_not};

    if (facts->mode == EXIT_RESET) {
        why_not = why_no_reset(facts);
    } else {
        why_not = why_no_handoff(facts);
        if (!why_not && (facts->mode == EXIT_HANDOFF || facts->fast))
            return (struct exit_choice){HAND_OFF_ALL, CAUSE_HANDED_OFF_ALL};
        if (!why_not)
            return (struct exit_choice){HAND_OFF_CARDS, CAUSE_HANDED_OFF_CARDS};
        if (facts->mode == EXIT_AUTO && facts->active_cards >= 2 && !why_no_reset(facts))
            why_not = CAUSE_NONE;
    }
    return why_not ? (struct exit_choice){LEAVE_TO_DRIVER, why_not}
                   : (struct exit_choice){RESET_CARDS, CAUSE_CARDS_RESET};
}
