#include "exit_policy.h"

static const char *obstacle_to_both(const struct exit_facts *facts)
{
    if (facts->mode == EXIT_DRIVER)
        return "GPUFAST_EXIT=driver";
    if (facts->tool)
        return "a debugger, profiler or sanitizer is attached";
    if (facts->mps)
        return "the program runs under MPS";
    if (facts->bypass)
        return facts->bypass;
    if (facts->busy)
        return "GPU work is outstanding, or has failed";
    return NULL;
}

static const char *obstacle_to_handoff(const struct exit_facts *facts)
{
    if (facts->shared)
        return "memory or events are shared with another process";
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
    if (facts->card_bytes > HANDOFF_CARD_LIMIT)
        return "over 4 GiB of a card are in use, which the next program may need at once";
    if (facts->pinned_bytes > HANDOFF_PINNED_LIMIT)
        return "over 256 MiB are pinned, so the card's memory would come back late";
    return NULL;
}

struct exit_choice exit_choose(const struct exit_facts *facts)
{
    const char *obstacle = obstacle_to_both(facts);
    if (obstacle)
        return (struct exit_choice){LEAVE_TO_DRIVER, obstacle};

    if (facts->mode == EXIT_RESET) {
        if (facts->host_visible)
            obstacle = "a reset would free pinned or managed memory that destructors may read";
        else if (facts->active_cards == 0)
            obstacle = "no primary context is active";
    } else {
        obstacle = obstacle_to_handoff(facts);
        if (!obstacle && facts->mode == EXIT_HANDOFF)
            return (struct exit_choice){HAND_OFF_ALL, "a helper took all of the teardown"};
        if (!obstacle)
            return (struct exit_choice){HAND_OFF_CARDS, "a helper took the cards' teardown"};
        if (facts->mode == EXIT_AUTO && facts->active_cards >= 2 && !facts->host_visible)
            obstacle = NULL;
    }
    return obstacle ? (struct exit_choice){LEAVE_TO_DRIVER, obstacle}
                    : (struct exit_choice){RESET_CARDS, "each card was reset on its own thread"};
}
