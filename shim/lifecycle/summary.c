#include "shim/lifecycle/summary.h"

#include "shim/core/state/log.h"
#include "shim/track/record.h"

#include <errno.h>

void summary_print(const struct timing *timing)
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
        if (outcome.reason)
            log_summary("%s: %s: %s", MECHANISM_NAMES[i], outcome.applied ? "applied" : "skipped",
                        outcome.reason);
    }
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
