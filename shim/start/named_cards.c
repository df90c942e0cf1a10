#include "shim/start/named_cards.h"

#include "common/system/scheduler.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/log.h"
#include "shim/learn/learning.h"
#include "shim/start/early.h"
#include "shim/track/record.h"
#include "shim/track/usage.h"

/* FFmpeg refuses a primary context that is active before it has set its flags. */
static CUresult get_state(CUdevice card, unsigned *flags, int *active)
{
    __typeof__(get_state) *real = NEXT(get_state);
    CUresult result =
        early_admits_call(true) ? real(card, flags, active) : CUDA_ERROR_NOT_INITIALIZED;
    if (result == CUDA_SUCCESS && cards_started_ahead(card))
        *active = 0;
    return result;
}

static void before_own_context(const uintptr_t *arguments)
{
    (void)arguments;
    if (settings()->cards == CARDS_USED)
        cards_release_unclaimed();
}

const struct hook NAMED_CARD_HOOKS[] = {
    HOOK("cuDevicePrimaryCtxGetState", get_state), WATCH("cuCtxCreate", before_own_context), {0}};

static card_set likely_cards(bool early, int card_count)
{
    if (setting_follows_level(settings(), "GPUFAST_CARDS") && learning_knows_program()) {
        record_outcome(MECHANISM_CARDS, false, learning_plan()->why_no_cards);
        return learning_plan()->cards;
    }
    card_set shared =
        setting_follows_level(settings(), "GPUFAST_CARDS") ? learning_shared_cards() : 0;
    if (shared)
        return shared;
    if (early && usage_may_create_contexts())
        record_outcome(MECHANISM_CARDS, false, CAUSE_MAY_CREATE_CONTEXT);
    /* Without a word from the user, no rank but the first may put a context on the first card. */
    return early && !usage_may_create_contexts() && (job_local_rank() <= 0 || card_count == 1)
               ? card_bit(0)
               : 0;
}

static card_set card_of_rank(int card_count)
{
    if (job_local_rank() >= 0 || card_count == 1)
        return card_bit(card_count == 1 ? 0 : job_local_rank() % card_count);
    record_outcome(MECHANISM_CARDS, false, CAUSE_NO_LOCAL_RANK);
    return 0;
}

card_set named_cards_wanted(bool early)
{
    int card_count = driver_card_count();
    if (!card_count)
        return 0;
    card_set named = settings()->card_list;
    log_absent_cards("GPUFAST_CARDS", named, card_count);
    if (settings()->cards == CARDS_USED)
        named = likely_cards(early, card_count);
    else if (settings()->cards == CARDS_RANK)
        named = card_of_rank(card_count);
    /* The second rank is there whenever there are several, and speaks for all. */
    if (settings()->cards == CARDS_ALL && card_count > 1 && job_local_rank() == 1)
        log_warning("GPUFAST_CARDS=all gives each of this node's ranks a context on every card; "
                    "GPUFAST_CARDS=rank gives each its own");
    log_absent_cards("GPUFAST_SYNC", settings()->sync_named, card_count);
    card_set visible = card_bit(card_count) - 1;
    return settings()->cards == CARDS_ALL ? visible : named & visible;
}

void named_cards_start(card_set cards)
{
    for (; cards; cards &= cards - 1) {
        enum cause why_not = cards_why_not(__builtin_ctzll(cards));
        bool started = !why_not && cards_start_ahead(__builtin_ctzll(cards));
        record_outcome(MECHANISM_CARDS, started, started ? CAUSE_CONTEXTS_STARTED : why_not);
    }
}
