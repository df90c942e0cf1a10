#include "shim/start/named_cards.h"

#include "common/system/scheduler.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/log.h"
#include "shim/track/record.h"

static card_set card_of_rank(int card_count)
{
    if (job_local_rank() >= 0 || card_count == 1)
        return card_bit(card_count == 1 ? 0 : job_local_rank() % card_count);
    record_outcome(MECHANISM_CARDS, false, "no launcher gave a local rank");
    return 0;
}

void named_cards_start(bool early)
{
    int card_count = 0;
    if (driver.cuDeviceGetCount(&card_count) != CUDA_SUCCESS)
        return;
    card_set named = settings()->card_list;
    /* Without a word from the user, no rank but the first may put a context on the first card. */
    if (settings()->cards == CARDS_USED && early)
        named = job_local_rank() <= 0 || card_count == 1 ? card_bit(0) : 0;
    else if (settings()->cards == CARDS_RANK && card_count > 0)
        named = card_of_rank(card_count);
    /* The second rank is there whenever there are several, and speaks for all. */
    if (settings()->cards == CARDS_ALL && card_count > 1 && job_local_rank() == 1)
        log_warning("GPUFAST_CARDS=all gives each of this node's ranks a context on every card; "
                    "GPUFAST_CARDS=rank gives each its own");
    log_absent_cards("GPUFAST_SYNC", settings()->sync_named, card_count);
    log_absent_cards("GPUFAST_CARDS", named, card_count);
    for (int card = 0; card < card_count && card < MAX_CARDS; card++) {
        if (settings()->cards == CARDS_ALL || (named & card_bit(card))) {
            const char *why_not = cards_why_not(card);
            bool started = !why_not && cards_start(card, NULL);
            record_outcome(MECHANISM_CARDS, started,
                           started ? "contexts were started with the driver" : why_not);
        }
    }
}
