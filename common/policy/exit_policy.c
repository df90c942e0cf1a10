#include "common/policy/exit_policy.h"

#include "common/system/host.h"

static const char *why_neither(const struct exit_facts *facts)
{
    if (facts->mode == EXIT_DRIVER)
        return "GPUFAST_EXIT=driver";
    if (facts->debugger)
        return DEBUGGER_ATTACHED;
    if (facts->mps)
        return "the program runs under MPS";
    if (facts->unseen_calls)
        return facts->unseen_calls;
    if (facts->shared)
        return "memory or events are shared with another process or API";
    if (facts->busy)
        return "GPU work is outstanding, or has failed";
    return NULL;
}

static const char *why_no_reset(const struct exit_facts *facts)
{
    if (facts->handlers_follow)
        return "an exit handler or a destructor may still use a card after a reset";
    if (facts->host_visible)
        return "a reset would free pinned or managed memory that destructors may read";
    return facts->active_cards ? NULL : "no primary context is active";
}

static const char *why_no_handoff(const struct exit_facts *facts)
{
    if (facts->no_descriptors)
        return "the driver has no /dev/nvidia descriptor to hand off, as on WSL2";
    if (facts->exclusive)
        return "a card is in exclusive mode";
    if (facts->orphans_unsafe)
        return "no process would reap the helper";
    if (facts->no_helper)
        return "gpufast-helper is not beside the library";
    /* What follows only costs somebody time or memory for a moment, so a user may overrule it. */
    if (facts->mode == EXIT_HANDOFF)
        return NULL;
    if (facts->slurm_step)
        return "Slurm would wait for the helper";
    if (facts->fast) /* a next program that has the shim waits for the helper if it must */
        return NULL;
    if (facts->card_bytes > HANDOFF_CARD_LIMIT)
        return "over 4 GiB of a card are this program's, which the next one may need at once";
    if (facts->card_crowded)
        return "the card is so full that the next program would need this one's memory at once";
    if (facts->pinned_bytes > HANDOFF_PINNED_LIMIT)
        return "over 256 MiB are pinned, so the card's memory would come back late";
    return NULL;
}

struct exit_choice exit_choose(const struct exit_facts *facts)
{
    const char *why_not = why_neither(facts);
    if (why_not)
        return (struct exit_choice){LEAVE_TO_DRIVER, why_not};

    if (facts->mode == EXIT_RESET) {
        why_not = why_no_reset(facts);
    } else {
        why_not = why_no_handoff(facts);
        if (!why_not && (facts->mode == EXIT_HANDOFF || facts->fast))
            return (struct exit_choice){HAND_OFF_ALL, "a helper took all of the teardown"};
        if (!why_not)
            return (struct exit_choice){HAND_OFF_CARDS, "a helper took the cards' teardown"};
        if (facts->mode == EXIT_AUTO && facts->active_cards >= 2 && !why_no_reset(facts))
            why_not = NULL;
    }
    return why_not ? (struct exit_choice){LEAVE_TO_DRIVER, why_not}
                   : (struct exit_choice){RESET_CARDS, "each card was reset on its own thread"};
}
