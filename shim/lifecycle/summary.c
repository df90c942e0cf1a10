#include "shim/lifecycle/summary.h"

#include "common/batch/batch.h"
#include "common/profile/key.h"
#include "shim/core/cards.h"
#include "shim/core/state/log.h"
#include "shim/learn/learning.h"
#include "shim/learn/queues.h"
#include "shim/memory/pinned.h"
#include "shim/python/python.h"
#include "shim/standby/standby.h"
#include "shim/start/keeper_client.h"
#include "shim/track/contexts.h"
#include "shim/track/record.h"

#include <errno.h>
#include <stdio.h>

struct savings summary_savings(const struct timing *timing, enum exit_action exit)
{
    struct savings_facts facts = {
        .init_ns = timing_init_ns(),
        .cold_start_ns = keeper_cold_start_ns(),
        .waited_ns = timing->waited_first_ns + timing->driver_start_ns + timing->waited_ns,
        .pinning_ns = pinned_time_ns(),
        .pinned_bytes = pinned_total_bytes(),
        .imports_ns = python_saved_ns(),
        .queues = queues_in_force(),
        .copy_queues = copy_queues_in_force(),
        .exit = exit,
        /* Where the exit is left to the driver, it may be unsafe to call it. */
        .ended_its_contexts = exit != LEAVE_TO_DRIVER && !contexts_active_cards() &&
                              !contexts_own((CUcontext[MAX_OWN_CONTEXTS]){0}),
    };
    for (int card = 0; card < MAX_CARDS; card++)
        if (!cards_started_ahead(card) && timing->cards[card].creation_ns > facts.context_ns)
            facts.context_ns = timing->cards[card].creation_ns;
    if (outcome_of(MECHANISM_STANDBY).applied)
        template_least_times(&facts.init_ns, &facts.context_ns);
    return timing->driver_start_ns ? savings_of(&facts)
                                   : (struct savings){0}; /* it never called CUDA */
}

void summary_print(const struct timing *timing, struct savings saved)
{
    if (timing->driver_start_ns)
        log_summary("%s: waited %.1f ms for the driver to start", program_invocation_short_name,
                    to_ms(timing->driver_start_ns));
    int64_t longest_ns = 0;
    for (int card = 0; card < MAX_CARDS; card++) {
        const struct card_timing *made = &timing->cards[card];
        if (made->error)
            log_summary("card %d: the context failed with driver error %d", card, made->error);
        else if (made->creation_ns)
            log_summary("card %d: context made in %.1f ms, %s", card, to_ms(made->creation_ns),
                        made->background ? "in the background" : "while the program waited");
        if (made->background && made->creation_ns > longest_ns)
            longest_ns = made->creation_ns;
    }
    for (int i = 0; i < MECHANISM_COUNT; i++) {
        struct outcome outcome = outcome_of(i);
        if (outcome.cause)
            log_summary("%s: %s: %s", MECHANISM_NAMES[i], outcome.applied ? "applied" : "skipped",
                        outcome_text(outcome));
    }
    if (saved.estimated_ns >= 1000000)
        log_summary("in all: saved about %.0f ms, of which %.0f are an estimate",
                    to_ms(saved.measured_ns + saved.estimated_ns), to_ms(saved.estimated_ns));
    /* The cards' times overlap, so only the longest is certain to have been in the way. */
    double waited_ms = to_ms(timing->waited_first_ns + timing->waited_ns);
    double saved_ms = to_ms(longest_ns) - waited_ms;
    if (saved_ms >= 1)
        log_summary("start: saved at least %.0f ms; the program waited %.1f ms for contexts",
                    saved_ms, waited_ms);
    else if (outcome_of(MECHANISM_DEFER).applied)
        log_summary("start: nothing saved: the program had no host work to overlap, and waited "
                    "%.1f ms for contexts",
                    waited_ms);
    else
        log_summary("start: nothing saved; the program waited %.1f ms for contexts", waited_ms);
}

void summary_tell_batch(struct savings saved)
{
    static struct tally tally;
    if (!batch_pid())
        return;
    struct outcome standby = outcome_of(MECHANISM_STANDBY);
    const struct profile_key *key = learning_key();
    const char *script = key ? profile_script_name(key) : NULL;
    tally = (struct tally){saved.measured_ns + saved.estimated_ns, key ? key->hash : 0,
                           .cause = standby.cause};
    snprintf(tally.detail, sizeof tally.detail, "%s", standby.detail);
    snprintf(tally.name, sizeof tally.name, "%s", script ? script : program_invocation_short_name);
    batch_count(&tally);
}
