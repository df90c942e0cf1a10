#include "shim/lifecycle/summary.h"

#include "common/batch/batch.h"
#include "shim/core/cards.h"
#include "shim/core/state/log.h"
#include "shim/learn/learning.h"
#include "shim/python/python.h"
#include "shim/track/contexts.h"
#include "shim/track/record.h"

#include <stdio.h>

/* A standby starts beside other runs, and waits for the driver's lock, which the program alone
 * would not have. So it counts the least times that the program has had in this batch. */
static void discount_waiting(struct savings_facts *facts)
{
    double share = context_share(facts);
    struct start_times own = {facts->init_ns, (int64_t)((double)facts->context_ns / share)};
    struct start_times least = batch_least_times(learning_key()->hash, own);
    if (outcome_of(MECHANISM_STANDBY).applied) {
        facts->init_ns = own.init_ns ? least.init_ns : 0;
        facts->context_ns = own.context_ns ? (int64_t)((double)least.context_ns * share) : 0;
    }
}

struct savings summary_savings(const struct timing *timing, enum exit_action exit)
{
    struct savings_facts facts = {
        .init_ns = timing_init_ns(),
        .cold_start_ns = gains.cold_start_ns,
        .waited_ns = timing->waited_first_ns + timing->driver_start_ns + timing->waited_ns,
        .pinning_ns = gains.pinning_ns,
        .pinned_bytes = gains.pinned_bytes,
        .imports_ns = python_totals().saved_ns,
        .queues = gains.queues,
        .copy_queues = gains.copy_queues,
        .exit = exit,
        /* Where the exit is left to the driver, it may be unsafe to call it. */
        .ended_its_contexts = exit != LEAVE_TO_DRIVER && !contexts_active_cards() &&
                              !contexts_own((CUcontext[MAX_OWN_CONTEXTS]){0}),
    };
    for (int card = 0; card < MAX_CARDS; card++)
        if (!cards_started_ahead(card))
            facts.context_ns = MAX(facts.context_ns, timing->cards[card].creation_ns);
    if (settings()->level == LEVEL_MAX && learning_key())
        discount_waiting(&facts);
    bool called_cuda = timing->driver_start_ns;
    return called_cuda ? savings_of(&facts) : (struct savings){.estimated_ns = facts.imports_ns};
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
        if (made->background)
            longest_ns = MAX(longest_ns, made->creation_ns);
    }
    for (int i = 0; i < MECHANISM_COUNT; i++) {
        struct outcome outcome = outcome_of(i);
        if (outcome.cause)
            log_summary("%s: %s: %s", MECHANISM_NAMES[i], outcome.applied ? "applied" : "skipped",
                        outcome_text(outcome));
    }
    if (first_attempt().cause)
        log_summary("before that standby: %s", outcome_text(first_attempt()));
    if (saved.estimated_ns >= 1000000)
        log_summary("in all: saved about %.0f ms, of which %.0f are an estimate",
                    to_ms(saved.measured_ns + saved.estimated_ns), to_ms(saved.estimated_ns));
    /* The cards' times overlap, so only the longest counts. */
    double waited_ms = to_ms(timing->waited_first_ns + timing->waited_ns);
    double saved_ms = to_ms(longest_ns) - waited_ms;
    if (saved_ms >= 1)
        log_summary("start: saved about %.0f ms; the program waited %.1f ms for contexts", saved_ms,
                    waited_ms);
    else if (outcome_of(MECHANISM_DEFER).applied)
        log_summary("start: nothing saved: the program had no host work to overlap, and waited "
                    "%.1f ms for contexts",
                    waited_ms);
    else
        log_summary("start: nothing saved; the program waited %.1f ms for contexts", waited_ms);
}

/* A Python run that had a standby and imported its libraries itself has gained little. */
static struct outcome outcome_for_tally(void)
{
    struct outcome standby = outcome_of(MECHANISM_STANDBY);
    if (!standby.applied || !python_totals().missed)
        return standby;
    return first_attempt().cause
               ? first_attempt()
               : (struct outcome){false, CAUSE_IMPORTS_STOPPED, python_totals().missed};
}

static int64_t time_in_spare_queues(const struct timing *timing)
{
    if (settings()->queues == QUEUES_LEARNED || !learning_knows_program())
        return 0;
    int64_t context_ns = 0;
    for (int card = 0; card < MAX_CARDS; card++)
        context_ns += timing->cards[card].creation_ns;
    struct start_plan fewer = learning_plan_with_fewer_queues();
    return savings_of_queues(context_ns, fewer.queues, fewer.copy_queues);
}

void summary_tell_batch(const struct timing *timing, struct savings saved)
{
    static struct tally tally;
    if (!batch_pid())
        return;
    struct outcome standby = outcome_for_tally();
    const struct profile_key *key = learning_key();
    const char *script = key ? profile_script_name(key) : NULL;
    tally = (struct tally){saved.measured_ns + saved.estimated_ns, key ? key->hash : 0,
                           .cause = standby.cause};
    snprintf(tally.detail, sizeof tally.detail, "%s", standby.detail);
    snprintf(tally.name, sizeof tally.name, "%s", script ? script : program_invocation_short_name);
    tally.queues_ns = time_in_spare_queues(timing);
    tally.import_ns = python_totals().spent_ns;
    snprintf(tally.imports, sizeof tally.imports, "%s", outcome_of(MECHANISM_IMPORTS).detail);
    batch_count(&tally);
}
